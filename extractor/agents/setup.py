"""What `install` and `uninstall` change."""

import os
import shlex
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from thrice.extractor.agents import servers
from thrice.extractor.agents.changes import Draft
from thrice.extractor.agents.hooks import with_hooks, without_hooks
from thrice.extractor.agents.instructions import would_hide_instructions
from thrice.extractor.agents.known import AGENTS, PLAIN, Agent
from thrice.extractor.agents.markdown import with_rules, without_rules
from thrice.extractor.agents.rules import NAME, rules


class Parts(Struct, frozen=True, kw_only=True):
    rules: bool
    mcp: bool
    hooks: bool


def agents_in(repo: str) -> list[str]:
    """Those that the repository shows signs of, or else the file that most agents read."""
    return [
        name
        for name, agent in AGENTS.items()
        if any(os.path.lexists(os.path.join(repo, sign)) for sign in agent.signs)
    ] or [PLAIN]


def draft_install(repo: str, agents: Sequence[str], parts: Parts, command: str) -> Draft:
    draft = Draft(repo)
    for name in agents:
        agent = AGENTS[name]
        if parts.rules:
            file = _rules_file(draft, repo, agent)
            draft.edit(file, partial(with_rules, rules=rules(command), head=agent.rules_head))
        if parts.mcp and agent.servers:
            toml = agent.servers.endswith(".toml")
            add = servers.with_toml_server if toml else servers.with_json_server
            entry = servers.entry_for(shlex.split(command), agent.server_repo)
            draft.edit(agent.servers, partial(add, entry=entry))
        if parts.hooks and (hooks := agent.hooks):
            draft.edit(hooks.file, partial(with_hooks, hooks=hooks, agent=name, command=command))
    return draft


def _rules_file(draft: Draft, repo: str, agent: Agent) -> str:
    aside = agent.rules_aside
    if aside and draft.holds(aside, NAME):
        return aside
    if aside and would_hide_instructions(repo, agent.rules):
        # A file that holds only our rules hides them just the same.
        _take_out(draft, agent.rules, partial(without_rules, head=agent.rules_head))
        return aside
    return agent.rules


def draft_uninstall(repo: str, agents: Sequence[str]) -> Draft:
    draft = Draft(repo)
    for agent in (AGENTS[name] for name in agents):
        for file in filter(None, (agent.rules, agent.rules_aside)):
            _take_out(draft, file, partial(without_rules, head=agent.rules_head))
        if agent.hooks:
            _take_out(draft, agent.hooks.file, partial(without_hooks, hooks=agent.hooks))
        if agent.servers:
            toml = agent.servers.endswith(".toml")
            remove = servers.without_toml_server if toml else servers.without_json_server
            _take_out(draft, agent.servers, remove)
    return draft


def _take_out(draft: Draft, file: str, remove: Callable[[str], str | None]) -> None:
    # A file that we never wrote to is not ours to complain of.
    if draft.holds(file, "thrice"):
        draft.edit(file, lambda text: None if text is None else remove(text))
