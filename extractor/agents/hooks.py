"""Our commands among an agent's hooks."""

import re
import shlex
from collections.abc import Iterator

from thrice.extractor.agents import jsonc
from thrice.extractor.agents.known import Hooks
from thrice.extractor.agents.rules import NAME

_OURS = re.compile(r"(?=.*thrice).* hook (?:start|prompt|stop) --agent ")


def with_hooks(text: str | None, hooks: Hooks, agent: str, command: str) -> str | None:
    for moment, event in hooks.moments().items():
        options = f" --repo {hooks.repo}" if hooks.repo else ""
        if moment == "start" and command != NAME:
            options += f" --command {shlex.quote(command)}"
        # To an agent, exit code 2 means "go on working", so a broken command would loop.
        line = f"{command} hook {moment} --agent {agent}{options} || exit 1"
        line += "" if _OURS.match(line) else f" # {NAME}"
        handler = {"command": line, "timeout": hooks.timeout}
        if text is not None and (path := next(_ours(text, event), None)):
            text = jsonc.replaced(text, (*path, "command"), line)
        else:
            item = handler if hooks.flat else {"hooks": [{"type": "command", **handler}]}
            text = jsonc.added(text, ("hooks", event, 0), item, _seed(hooks))
    return text


def without_hooks(text: str, hooks: Hooks) -> str | None:
    for event in reversed(hooks.moments().values()):
        while path := next(_ours(text, event), None):
            # A group goes whole, unless the user has put a hook of their own in it.
            alone = len(path) > 3 and len(jsonc.get(text, path[:-1])) == 1
            rest = jsonc.removed(text, path[:3] if alone else path, _seed(hooks))
            if rest is None:
                return None
            text = rest
    return text


def _seed(hooks: Hooks) -> dict[str, int]:
    return {"version": 1} if hooks.flat else {}


def _ours(text: str, event: str) -> Iterator[jsonc.Path]:
    def within(items: object, path: jsonc.Path) -> Iterator[jsonc.Path]:
        for number, item in enumerate(items if isinstance(items, list) else ()):
            match item:
                case {"command": str(line)} if _OURS.match(line):
                    yield (*path, number)
                case {"hooks": group}:
                    yield from within(group, (*path, number, "hooks"))

    return within(jsonc.get(text, ("hooks", event)), ("hooks", event))
