"""The table of a subject file that says how the tool is offered to a coding agent."""

from pydantic import Field

from thrice.checks.parts import SubjectTable
from thrice.images.fields import Command, InnerPath
from thrice.results.support.userfiles import TomlTable, Trimmed


class AgentFiles(TomlTable):
    """Where the tool's commands write for one kind of agent."""

    mcp: InnerPath
    rules: InnerPath | None = None
    hooks: InnerPath | None = None
    hook_event: Trimmed = "SessionStart"
    also_reads: tuple[InnerPath, ...] = ()
    """Other files that the agent takes rules from."""


class Offer(TomlTable):
    """Each command attaches the MCP server. `{agent}` in it is a key of `agents`."""

    mcp: Command
    rules: Command | None = None
    hooks: Command | None = None
    instruction: Trimmed | None = None
    used_when: tuple[Trimmed, ...] = Field(min_length=1)
    pip: tuple[Trimmed, ...] = ()
    agents: dict[str, AgentFiles] = Field(min_length=1)


OFFER = SubjectTable("offer", Offer)
