"""Make sure that an agent can start the subject's MCP server, and learn whether it did."""

import json
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from thrice.results.formats.facts import parse_fields

ATTACH = Path(__file__).with_name("attach.py")
_CODEX_SETTINGS = ".codex/config.toml"


def attach_command(script: str, marker: str, variables: Mapping[str, str]) -> list[str]:
    return ["python3", "-IB", script, marker, json.dumps(variables)]


def with_prefix(file: str, content: bytes, prefix: Sequence[str]) -> bytes | None:
    """The settings with these words before each server's command. None if there is no server."""
    is_toml = file.endswith(".toml")
    try:
        settings = tomlkit.parse(content).unwrap() if is_toml else parse_fields(content)
    except (TOMLKitError, UnicodeDecodeError):
        return None
    servers = list(_servers(settings))
    for server in servers:
        command = server["command"]
        if isinstance(command, list):
            server["command"] = [*prefix, *command]
        else:
            server.update(command=prefix[0], args=[*prefix[1:], command, *server.get("args", ())])
    if not settings or not servers:
        return None
    return (tomlkit.dumps(settings) if is_toml else json.dumps(settings, indent=2)).encode()


def _servers(table: object) -> Iterator[MutableMapping[str, Any]]:
    if isinstance(table, dict) and isinstance(table.get("command"), str | list):
        yield table
    elif isinstance(table, dict):
        for key, inner in table.items():
            yield from _servers(inner) if key != "hooks" else ()


def trusting(settings_file: str, repo: str) -> dict[str, str]:
    """The files of a home folder without which an agent ignores a repository's settings."""
    if settings_file != _CODEX_SETTINGS:
        return {}
    return {_CODEX_SETTINGS: tomlkit.dumps({"projects": {repo: {"trust_level": "trusted"}}})}
