"""The failure that a user can mend."""


class GraphError(Exception):
    """Work that could not be done. The message names the thing, the cause and the next step."""
