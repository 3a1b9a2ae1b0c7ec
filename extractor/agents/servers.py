"""Our entry among an agent's MCP servers, in JSON or in TOML."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from thrice.extractor.agents import jsonc
from thrice.extractor.agents.rules import NAME
from thrice.extractor.agents.text import UnreadableError, appended, cut

_PATH = ("mcpServers", NAME)
_TABLE = "mcp_servers"
_HEADER = rf"""[ \t]*\[{_TABLE}\.["']?{NAME}["']?"""
# Our table and those below it, to the last line that is neither blank nor a comment.
_SECTION = re.compile(
    rf"^{_HEADER}\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*(?:{_HEADER}\..*|[ \t]*[^\s#\[].*)\n?)*",
    re.MULTILINE,
)

Entry = Mapping[str, object]


def entry_for(command: list[str], repo: str) -> Entry:
    return {"command": command[0], "args": [*command[1:], "serve", "--repo", repo]}


def _is_ours(entry: object) -> bool:
    match entry:
        case {"command": str(), "args": [*_, "serve", "--repo", "." | "${workspaceFolder}"]}:
            return True
    return False


def _refuse_another(entry: object) -> None:
    if entry is not None and not _is_ours(entry):
        raise UnreadableError(
            f'has a server "{NAME}" of your own. Keep it with --no-mcp, or remove it.'
        )


def with_json_server(text: str | None, entry: Entry) -> str:
    servers = jsonc.get(text, _PATH[:1])
    if text is None or not isinstance(servers, dict) or NAME not in servers:
        return jsonc.added(text, _PATH, entry)
    _refuse_another(servers[NAME] or {})
    # Key by key, so that settings which the user has added stay.
    for key, value in entry.items():
        text = jsonc.replaced(text, (*_PATH, key), value)
    return text


def without_json_server(text: str) -> str | None:
    return jsonc.removed(text, _PATH) if _is_ours(jsonc.get(text, _PATH)) else text


def with_toml_server(text: str | None, entry: Entry) -> str:
    rest, old = _split(text)
    _refuse_another(old)
    lines = {key: f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in entry.items()}
    if text is None or old is None:
        new = appended(text, "\n".join([f"[{_TABLE}.{NAME}]", *lines.values(), ""]))
    else:
        stale = "|".join(key for key in entry if old[key] != entry[key])
        setting = re.compile(rf"^({stale}) *=[^\r\n]*", re.MULTILINE)
        new = _SECTION.sub(lambda it: setting.sub(lambda key: lines[key[1]], it[0]), text)
    _verify(new, rest, {**(old or {}), **entry})
    return new


def without_toml_server(text: str) -> str | None:
    rest, old = _split(text)
    if not _is_ours(old):
        return text
    new: str | None = text
    if section := _SECTION.search(text):
        comments = "".join(re.findall(r"^[ \t]*#.*\n", section[0], re.MULTILINE))
        new = cut(text, *section.span(), comments)
    _verify(new, rest, None)
    return new


def _split(text: str | None) -> tuple[dict[str, Any], Any]:
    """All that a file sets but our entry, and our entry."""
    try:
        document = tomllib.loads((text or "").removeprefix("\ufeff"), parse_float=str)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UnreadableError(f"{error}. Fix this TOML file, or move it away.") from error
    servers = document.setdefault(_TABLE, {})
    return document, servers.pop(NAME, None) if isinstance(servers, dict) else None


def _verify(text: str | None, rest: dict[str, Any], entry: Entry | None) -> None:
    try:
        if _split(text) == (rest, entry):
            return
    except UnreadableError:
        pass
    raise UnreadableError(
        f"`{_TABLE}` is written in a way that cannot be edited safely."
        f" Give each server a [{_TABLE}.NAME] table with one line for each setting."
    )
