"""The table of a subject file that says how the tool is offered to a coding agent."""

from pydantic import Field

from thrice.images.fields import Command, InnerPath
from thrice.results.userfiles import Table, Trimmed


class AgentFiles(Table):
    """Where the tool's commands write for one kind of agent."""

    mcp: InnerPath
    rules: InnerPath | None = None
    hooks: InnerPath | None = None
    hook_event: Trimmed = "SessionStart"


class Offer(Table):
    """Each command attaches the MCP server. `{agent}` in it is a key of `agents`."""

    mcp: Command
    rules: Command | None = None
    hooks: Command | None = None
    instruction: Trimmed | None = None
    used_when: tuple[Trimmed, ...] = Field(min_length=1)
    pip: tuple[Trimmed, ...] = ()
    agents: dict[str, AgentFiles] = Field(min_length=1)
