"""Reading a subject's facts, one JSON object per line, without holding them in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

import msgspec

from thrice.results.text import MIB, printable
from thrice.results.userfiles import Table, Trimmed

UNLABELLED = "(none)"
UNREADABLE = "(not JSON)"
OTHERS = "(others)"
LONGEST_LINE = 16 * MIB
# A kind that turns out to be unique per fact must not make a record as large as the output.
MOST_LABELS = 5000

_decode = msgspec.json.Decoder().decode


class FactLayout(Table):
    """The `[facts]` table of a subject file: which output, and dotted paths into one line."""

    file: Trimmed
    kind: Trimmed = "kind"
    language: Trimmed = "language"
    path: Trimmed = "file"
    line: Trimmed = "line"
    name: Trimmed = "name"


class Fact(msgspec.Struct, frozen=True, gc=False):
    kind: str
    language: str
    path: str | None
    line: int | None
    name: str | None


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Lines with their ends. One past LONGEST_LINE comes in pieces, to keep memory bounded."""
    return iter(lambda: stream.readline(LONGEST_LINE), b"")


def parse_fields(line: bytes) -> dict[str, Any] | None:
    try:
        try:
            fields = _decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            fields = _decode(line.decode("utf-8-sig", errors="replace"))
    except (msgspec.DecodeError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def lookup(fields: object, dotted: str) -> object:
    if isinstance(fields, dict) and dotted in fields:
        return fields[dotted]
    for key in dotted.split("."):
        if not isinstance(fields, dict):
            return None
        fields = fields.get(key)
    return fields


def describe(fields: dict[str, Any] | None, layout: FactLayout) -> Fact:
    if fields is None:
        return Fact(UNREADABLE, UNLABELLED, None, None, None)
    path, line = lookup(fields, layout.path), lookup(fields, layout.line)
    name = lookup(fields, layout.name)
    return Fact(
        kind=_label(lookup(fields, layout.kind)),
        language=_label(lookup(fields, layout.language)),
        path=path if isinstance(path, str) else None,
        line=line if isinstance(line, int) else None,
        name=None if name is None else str(name)[:200],
    )


def relative_path(path: str, repo: str) -> str:
    """A fact's path inside its repository, also if the tool wrote it as the sandbox saw it."""
    if path.startswith("/"):
        return path.partition(f"/src/{repo}/")[2] or path
    return path.removeprefix("./")


def count_facts(lines: Iterable[bytes], layout: FactLayout) -> dict[str, dict[str, int]]:
    """Facts by language, then kind. Blank lines are no facts."""
    counts: Counter[tuple[str, str]] = Counter()
    for line in lines:
        if line.isspace():
            continue
        fields = parse_fields(line)
        if fields is None:
            labels = (UNLABELLED, UNREADABLE)
        else:
            labels = (_label(lookup(fields, layout.language)), _label(lookup(fields, layout.kind)))
        counts[labels if labels in counts or len(counts) < MOST_LABELS else (OTHERS, OTHERS)] += 1
    nested: dict[str, dict[str, int]] = {}
    for (language, kind), count in sorted(counts.items()):
        nested.setdefault(language, {})[kind] = count
    return nested


def _label(value: object) -> str:
    if value is None or value == "":
        return UNLABELLED
    text = str(value)[:80]
    return text if text.isprintable() else printable(text)
