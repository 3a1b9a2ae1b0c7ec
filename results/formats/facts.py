"""One fact: its fields, and what it is known by."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from thrice.results.support.text import printable
from thrice.results.support.userfiles import TomlTable, Trimmed

UNLABELLED = "(none)"
TEXT = "(not JSON)"

_decode = msgspec.json.Decoder().decode
_POSITION = re.compile("line|row|col|offset|start|begin|end|pos|byte|char", re.IGNORECASE)


class FactLayout(TomlTable):
    """The `[facts]` table of a subject file: which output, and dotted paths into one line."""

    file: Trimmed
    """Which of `index.outputs` to read."""
    kind: Trimmed = "kind"
    """The dotted path to a fact's kind."""
    language: Trimmed = "language"
    """The dotted path to a fact's language."""
    path: Trimmed = "file"
    """The dotted path to the name of a fact's source file."""
    line: Trimmed = "line"
    """The dotted path to a fact's line number."""
    name: Trimmed = "name"
    """The dotted path to a fact's name."""


FACT_KEYS = tuple(key for key in FactLayout.model_fields if key != "file")


class Fact(msgspec.Struct, frozen=True, gc=False):
    kind: str
    language: str
    path: str | None
    line: int | None
    name: str | None


def parse_json(text: bytes | str) -> object:
    """None if it is not JSON."""
    try:
        try:
            return _decode(text)
        except ValueError:
            # Slower, but it reads all that Python writes, such as NaN and half a surrogate pair.
            return json.loads(
                text if isinstance(text, str) else text.decode("utf-8-sig", "replace")
            )
    except (ValueError, RecursionError):
        return None


def parse_fields(line: bytes | str) -> dict[str, Any] | None:
    fields = parse_json(line)
    return fields if isinstance(fields, dict) else None


def lookup(fields: object, dotted: str) -> object:
    if isinstance(fields, dict) and dotted in fields:
        return fields[dotted]
    for key in dotted.split("."):
        if not isinstance(fields, dict):
            return None
        fields = fields.get(key)
    return fields


def labels_of(fields: dict[str, Any] | None, layout: FactLayout) -> tuple[str, str]:
    """The language and the kind that a fact is counted under."""
    if fields is None:
        return UNLABELLED, TEXT
    return _label(lookup(fields, layout.language)), _label(lookup(fields, layout.kind))


def describe(fields: dict[str, Any] | None, layout: FactLayout) -> Fact:
    language, kind = labels_of(fields, layout)
    path, line = lookup(fields, layout.path), lookup(fields, layout.line)
    name = lookup(fields, layout.name)
    return Fact(
        kind=kind,
        language=language,
        path=path if isinstance(path, str) else None,
        line=line if isinstance(line, int) else None,
        name=None if name is None else str(name)[:200],
    )


def identity(line: str, fields: dict[str, Any] | None, layout: FactLayout, repo: str) -> str:
    """What stays the same when a fact moves or changes, in whichever sandbox it was written.

    That is its kind, language, file and name. Without a name, it is all that the fact says apart
    from its position. A line of text is known by its text.
    """
    if fields is None:
        known_by = line
    else:
        path, name = lookup(fields, layout.path), lookup(fields, layout.name)
        parts = (
            lookup(fields, layout.kind),
            lookup(fields, layout.language),
            relative_path(path, repo) if isinstance(path, str) else path,
            sorted(_contents(fields, layout)) if name in (None, "") else name,
        )
        known_by = "\0".join(map(str, parts))
    if f"/src/{repo}/" in known_by:
        return re.sub(rf"/(?:[\w.-]+/){{1,8}}?src/{re.escape(repo)}/", "", known_by)
    return known_by


def relative_path(path: str, repo: str) -> str:
    """A fact's path inside its repository, also if the tool wrote it as the sandbox saw it."""
    if path.startswith("/"):
        return path.partition(f"/src/{repo}/")[2] or path
    return path.removeprefix("./")


def _contents(fields: dict[str, Any], layout: FactLayout) -> Iterator[str]:
    """Its texts at any depth, and those of its own whole numbers that are no positions."""
    for key, value in fields.items():
        if key in (layout.path, layout.line):
            continue
        if type(value) is int and not _POSITION.search(key):
            yield f"{key} {value}"
        waiting = [value]
        while waiting:
            match waiting.pop():
                case str(text):
                    yield f"{key} {text}"
                case dict(inner):
                    waiting += inner.values()
                case list(items):
                    waiting += items


def _label(value: object) -> str:
    if value is None or value == "":
        return UNLABELLED
    text = str(value)
    return (text if text.isprintable() and "/" not in text else printable(text))[:80]
