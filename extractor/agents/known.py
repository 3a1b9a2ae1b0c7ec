"""Where each coding agent looks for rules, servers and hooks."""

from typing import Final

from msgspec import Struct


class Hooks(Struct, frozen=True, kw_only=True):
    file: str
    start: str = "SessionStart"
    stop: str = "Stop"
    # A first index of a large repository outlasts the agents' own limits.
    timeout: int = 300
    # Cursor lists commands without groups, and has its own words for a hook's answer.
    flat: bool = False
    # Shell text for the repository, where the agent gives it.
    repo: str = ""


class Agent(Struct, frozen=True, kw_only=True):
    signs: tuple[str, ...]
    rules: str
    # What a rules file that we make begins with.
    rules_head: str = ""
    servers: str | None = None
    server_repo: str = "."
    hooks: Hooks | None = None


PLAIN: Final = "agents-md"

AGENTS: Final = {
    "claude": Agent(
        signs=("CLAUDE.md", ".claude", ".mcp.json"),
        rules="CLAUDE.md",
        servers=".mcp.json",
        hooks=Hooks(file=".claude/settings.json", repo='"${CLAUDE_PROJECT_DIR:-.}"'),
    ),
    "codex": Agent(
        signs=(".codex",),
        rules="AGENTS.md",
        servers=".codex/config.toml",
        hooks=Hooks(file=".codex/hooks.json"),
    ),
    "cursor": Agent(
        signs=(".cursor", ".cursorrules"),
        rules=".cursor/rules/thrice-graph.mdc",
        rules_head="---\nalwaysApply: true\n---\n",
        servers=".cursor/mcp.json",
        server_repo="${workspaceFolder}",
        hooks=Hooks(file=".cursor/hooks.json", start="sessionStart", stop="stop", flat=True),
    ),
    "gemini": Agent(
        signs=("GEMINI.md", ".gemini"),
        rules="GEMINI.md",
        servers=".gemini/settings.json",
        # Gemini counts in milliseconds.
        hooks=Hooks(file=".gemini/settings.json", stop="AfterAgent", timeout=300_000),
    ),
    PLAIN: Agent(signs=("AGENTS.md",), rules="AGENTS.md"),
}
