"""Streaming the list out of a JSON document, which may stand between a banner and a summary."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import ijson

from thrice.results.formats.entries import as_json, found_at
from thrice.results.formats.fact_lines import Lines, NoFactsError
from thrice.results.formats.remarks import (
    Remarks,
    ToolFailedError,
    failure,
    is_crash,
    is_error,
    is_summary,
    shows,
)
from thrice.results.support.text import KIB, excerpt

JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{\["]|\]\s*$|$))')
XML_START = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|checkstyle)")
_PIECE = 64 * KIB
_DEEPEST = 200


def document_in(lines: Lines, start: re.Pattern[str], remarks: Remarks) -> Lines | None:
    """The document alone, with blank lines in place of the others. None if it never starts."""
    for first, line in enumerate(lines(), 1):
        if start.match(line[:1000]):
            return lambda: _from_line(first, lines())
        remarks.take(first, line)
    return None


def _from_line(first: int, lines: Iterable[str]) -> Iterator[str]:
    is_whole = True
    for number, line in enumerate(lines, 1):
        is_prose = is_whole and line[:1].isalpha()
        if is_prose and (is_crash(line) or is_error(line)):
            raise failure(number, line)
        yield "\n" if number < first or (is_prose and is_summary(line)) else line
        is_whole = line.endswith(("\n", "\r"))


class _Stream:
    """Lines as the file of UTF-8 that the parser asks for."""

    def __init__(self, lines: Iterable[str], least: int = _PIECE) -> None:
        self._pieces, self._least = self._cut(lines), least
        self.number, self.last = 0, ""

    def _cut(self, lines: Iterable[str]) -> Iterator[str]:
        number = 1
        for line in lines:
            if not line.isspace():
                self.number = number
                for start in range(0, len(line), _PIECE):
                    self.last = line[start : start + _PIECE]
                    yield self.last
            else:
                yield "\n" if line.endswith(("\n", "\r")) else line
            number += line.endswith(("\n", "\r"))

    def read(self, size: int = -1) -> bytes:
        if not size:
            return b""
        taken, length = [], 0
        for piece in self._pieces:
            taken.append(piece)
            length += len(piece)
            if length >= self._least:
                break
        return "".join(taken).encode()


@contextmanager
def _explained(lines: Lines) -> Iterator[None]:
    try:
        yield
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        # The parser does not say where it was, so it is fed again, a line at a time.
        stream = _Stream(lines(), least=1)
        with suppress(ijson.JSONError, ValueError, ArithmeticError):
            for _ in ijson.basic_parse(stream):
                pass
        said = error.args[0] if error.args else ""
        cause = excerpt(said, 1000).partition("\\n")[0] if isinstance(said, str | bytes) else ""
        raise NoFactsError(
            f"is not one whole JSON document ({cause.rstrip('.')}) "
            f"{shows(stream.number, stream.last)}. If it is cut off, the tool did not finish. "
            'If each line is an object, set format = "json-lines"'
        ) from None


def events_of(lines: Lines) -> Iterator[tuple[str, str, Any]]:
    """The parser's events, each after the path at which it happens."""
    with _explained(lines):
        yield from ijson.parse(_Stream(lines()))


def require_shallow(lines: Lines) -> None:
    """The paths of events take memory by the square of their depth."""
    depth = 0
    with _explained(lines):
        for event, _ in ijson.basic_parse(_Stream(lines())):
            if event in ("start_map", "start_array"):
                depth += 1
                if depth > _DEEPEST:
                    raise NoFactsError(
                        f"is nested over {_DEEPEST} deep, which is too deep for a report"
                    )
            elif event in ("end_map", "end_array"):
                depth -= 1


def items_at(lines: Lines, prefix: str) -> Iterator[Any]:
    with _explained(lines):
        yield from ijson.items(_Stream(lines()), prefix)


def listed(lines: Lines, key: str | None) -> Iterator[dict[str, Any]]:
    """The objects of the list at `key`. In `files[].messages`, each gets its file's fields too."""
    outer, *inner = (part.strip(".") for part in (key or "").removesuffix("[]").split("[]"))
    require_shallow(lines)
    found = next((event for prefix, event, _ in events_of(lines) if prefix == outer), None)
    if found != "start_array":
        lists = " or ".join(f'key = "{excerpt(it, 60)}"' for it in lists_in(lines)[:5] if it)
        place = f'at "{outer}"' if outer else "at its top"
        start = next(shows(*it) for it in enumerate(lines(), 1) if not it[1].isspace())
        raise NoFactsError(
            f"has no list {place}. The document starts {start}. "
            + (f"Write {lists}" if lists else "Set key to the list's path, or remove it")
        )
    item = None
    for item in items_at(lines, f"{outer}.item" if outer else "item"):
        yield from _below(item, inner)
    if item is None and (error := next(items_at(lines, "errors.item"), None)):
        raise ToolFailedError(
            f'has an empty list, and under "errors": {excerpt(as_json(error), 200)}. Fix the '
            "tool's command, or have it leave out what it cannot read"
        )


def _below(item: object, keys: list[str]) -> Iterator[dict[str, Any]]:
    inner = found_at(item, keys[0]) if keys else None
    if not isinstance(item, dict) or (keys and not isinstance(inner, list)):
        wanted = f'object with a list at "{keys[0]}"' if keys else "object"
        raise NoFactsError(
            f"has an entry that is not an {wanted}: {excerpt(as_json(item), 200)}. Set key to "
            "the path of a list of objects"
        )
    if not isinstance(inner, list):
        yield item
        return
    shared = {key: it for key, it in item.items() if isinstance(it, str)}
    for entry in inner:
        yield from (shared | it for it in _below(entry, keys[1:]))


def lists_in(lines: Lines) -> list[str]:
    """The values that `key` could have, in the order of the document."""
    found: dict[str, None] = {}
    for prefix, event, _ in events_of(lines):
        if event == "start_array" and len(found) < 100:
            found[re.sub(r"(?:^|\.)item(?=\.|$)", "[]", prefix)] = None
    return [key for key in found if key.count("[]") < 2 and not key.endswith("[]")]
