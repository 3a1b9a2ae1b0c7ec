"""A provider as the config declares it."""

from __future__ import annotations

from typing import Final

from msgspec import Struct

from thrice.extractor.constraints.tables import Table

DEFAULT_SECONDS: Final = 60
MOST_SECONDS: Final = 3600


class Provider(Struct, frozen=True, kw_only=True):
    name: str
    command: tuple[str, ...]
    timeout: float


def read_provider(table: Table) -> Provider:
    table.allow_keys("name", "command", "timeout")
    name, given = table.text("name"), table.values.get("command")
    words = [it.content for it in given.content] if given and type(given.content) is list else []
    command = tuple(it for it in words if isinstance(it, str) and "\0" not in it)
    if not command or not command[0] or len(command) < len(words):
        table.refuse(
            given.line if given else table.line,
            '`command` should be a list of words, as in ["python3", "tools/facts.py"].',
        )
    timeout: float = DEFAULT_SECONDS
    if given := table.values.get("timeout"):
        seconds = given.content
        if (type(seconds) is int or type(seconds) is float) and 0 < seconds <= MOST_SECONDS:
            timeout = seconds
        else:
            table.refuse(
                given.line, f"`timeout` should be a number of seconds, {MOST_SECONDS} at most."
            )
    return Provider(name=name, command=command, timeout=timeout)
