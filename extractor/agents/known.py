"""Where each coding agent looks for rules, servers and hooks."""

from typing import Final

from msgspec import Struct


class Hooks(Struct, frozen=True, kw_only=True):
    file: str
    start: str = "SessionStart"
    stop: str = "Stop"
    # An event before the first edit that the agent waits for, if it does not wait for `start`.
    prompt: str = ""
    # A first index of a large repository outlasts the agents' own limits.
    timeout: int = 300
    # Cursor lists commands without groups, and has its own words for a hook's answer.
    flat: bool = False
    # Shell text for the repository, where the agent gives it.
    repo: str = ""

    def moments(self) -> dict[str, str]:
        """The event for each argument of `hook`."""
        events = {"stop": self.stop, "prompt": self.prompt, "start": self.start}
        return {moment: event for moment, event in events.items() if event}


class Agent(Struct, frozen=True, kw_only=True):
    signs: tuple[str, ...]
    rules: str
    # What a rules file that we make begins with.
    rules_head: str = ""
    # Where the rules go if making the usual file would stop the agent from reading `AGENTS.md`.
    rules_aside: str | None = None
    servers: str | None = None
    server_repo: str = "."
    hooks: Hooks | None = None


PLAIN: Final = "agents-md"

AGENTS: Final = {
    "claude": Agent(
        signs=("CLAUDE.md", ".claude", ".mcp.json"),
        rules="CLAUDE.md",
        rules_aside=".claude/rules/thrice-graph.md",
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
        hooks=Hooks(
            file=".cursor/hooks.json",
            start="sessionStart",
            prompt="beforeSubmitPrompt",
            stop="stop",
            flat=True,
        ),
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
