"""The table of a subject file that says how the tool is offered to a coding agent."""

from pydantic import Field

from thrice.checks.parts import SubjectTable
from thrice.images.fields import Command, InnerPath
from thrice.results.support.userfiles import TomlTable, Trimmed


class AgentFiles(TomlTable):
    """Where the tool's commands write for one kind of agent."""

    mcp: InnerPath
    """The JSON or TOML file that lists the MCP servers, with a `command` for each."""
    rules: InnerPath | None = None
    """The file of rules."""
    hooks: InnerPath | None = None
    """The JSON file of hooks, with commands below `hooks.EVENT`."""
    hook_event: Trimmed = "SessionStart"
    """The EVENT at which a session starts."""
    also_reads: tuple[InnerPath, ...] = ()
    """Other files that the agent takes rules from. They are left out of a trial, in any folder."""


class Offer(TomlTable):
    """Each command attaches the MCP server. `{agent}` in it is a key of `agents`."""

    mcp: Command
    """The command that attaches the tool's MCP server. `{agent}` in it is a key of `agents`."""
    rules: Command | None = None
    """The command that attaches the server and writes a rules file."""
    hooks: Command | None = None
    """The command that attaches the server and installs hooks."""
    instruction: Trimmed | None = None
    """The sentence that the `instruction` arm adds to the question."""
    used_when: tuple[Trimmed, ...] = Field(min_length=1)
    """A tool call counts as a use of the graph if its name or arguments hold one of these."""
    pip: tuple[Trimmed, ...] = ()
    """Packages that only these jobs need."""
    agents: dict[str, AgentFiles] = Field(min_length=1)
    """For each kind of agent, the files that those commands write."""


OFFER = SubjectTable("offer", Offer, "How `thrice variance` offers the tool to a coding agent.")
