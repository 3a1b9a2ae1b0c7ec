"""The built-in agent: a tool loop against an OpenAI-compatible endpoint.

It is copied into a trial's sandbox and run like any command-line agent, in whatever image the
subject has. So it needs nothing but Python 3.9 and its standard library.
"""


class AgentError(Exception):
    """The conversation cannot go on."""
