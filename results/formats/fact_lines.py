"""Which lines of an output are facts, and whether it holds lines of facts at all.

An output is JSON lines, among which any other line is a banner, or else it is text, of which
every line counts. Nothing here holds more than one line in memory.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

from thrice.results.formats.facts import (
    FACT_KEYS,
    FactLayout,
    labels_of,
    lookup,
    parse_fields,
    parse_json,
)
from thrice.results.support.text import LONGEST_LINE, excerpt, format_size

OTHERS = "(others)"
# A kind that turns out to be unique per fact must not make a record as large as the output.
MOST_LABELS = 5000
# A document is looked for behind this many lines of banner.
_BANNER_LINES = 20

_OBJECT = re.compile(r'\s*\{\s*["}]')
_UNFINISHED = re.compile(r'(\[\s*)*\{\s*"|<\?xml\b')
_BRACKETS = re.compile(r"[\[{][\[{\s]*")
_ERROR = re.compile(r"\W*([\w./-]+: )?\w*(error|fatal|panic|traceback|usage)\b", re.IGNORECASE)
_ONE_A_LINE = "Have the tool print each fact on a line of its own"

Lines = Callable[[], Iterable[str]]
FactCounts = dict[str, dict[str, int]]


class NoFactsError(Exception):
    """The output is not what the subject file says. The message follows the output's name."""


def fact_lines(lines: Lines, layout: FactLayout) -> Lines:
    """The lines that are facts, stripped. Raises NoFactsError for a document."""
    if _is_json_lines(lines, layout):
        return lambda: filter(_OBJECT.match, map(str.strip, lines()))
    return lambda: filter(None, map(str.strip, lines()))


def count_facts(lines: Lines, layout: FactLayout, declared: Collection[str] = ()) -> FactCounts:
    """Facts by language, then kind. `declared` are the keys that the subject file spells out."""
    is_json, counts = _is_json_lines(lines, layout), Counter[tuple[str, str]]()
    _require_declared(lines, layout, declared, is_json=is_json)
    for number, line in enumerate(lines(), 1):
        is_object = _OBJECT.match(line)
        if is_object or not (is_json or line.isspace()):
            fields = parse_fields(line) if is_object else None
            if fields is None and is_json:
                raise NoFactsError(_not_whole(number, line))
            counts[bounded(labels_of(fields, layout), counts)] += 1
    return nested(counts)


def nested(counts: Counter[tuple[str, str]]) -> FactCounts:
    by_language: FactCounts = {}
    for (language, kind), count in sorted(counts.items()):
        by_language.setdefault(language, {})[kind] = count
    return by_language


def bounded(labels: tuple[str, str], seen: Collection[tuple[str, str]]) -> tuple[str, str]:
    return labels if labels in seen or len(seen) < MOST_LABELS else (OTHERS, OTHERS)


def _written(lines: Lines) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(lines(), 1) if not line.isspace())


def _is_json_lines(lines: Lines, layout: FactLayout) -> bool:
    _refuse_document(lines, layout)
    lead = 0
    for _, line in _written(lines):
        fields = parse_fields(line) if _OBJECT.match(line) else None
        # An indented object may be a line of source that a linter quotes.
        if fields and line.startswith("{") and _is_plainly_a_fact(fields, layout):
            return True
        lead += -1 if fields is None else 1
    return lead >= 0


def _refuse_document(lines: Lines, layout: FactLayout) -> None:
    values: list[object] = []
    start = islice(_written(lines), _BANNER_LINES)
    seen = 0
    for (number, line), (_, following) in pairwise(chain(start, [(0, "")])):
        seen += 1
        if line.startswith(("{", "[")) and (value := parse_json(line)) is not None:
            values.append(value)
            if len(values) > 1:
                return
        elif values:
            continue
        elif _UNFINISHED.match(line):
            is_xml = line.startswith("<")
            raise NoFactsError(_document(number, "XML") if is_xml else _not_whole(number, line))
        elif _BRACKETS.fullmatch(line) and following.lstrip()[:1] in tuple('"{[]}'):
            raise NoFactsError(_document(number, "JSON"))
    if values and seen < _BANNER_LINES and _holds_the_facts(values[0], layout):
        raise NoFactsError(f"is one JSON document, and not lines of facts. {_ONE_A_LINE}")


def _holds_the_facts(value: object, layout: FactLayout) -> bool:
    """Whether the only JSON value of an output is a document around facts, and not one of them."""
    if not isinstance(value, dict):
        return isinstance(value, list) and all(isinstance(it, dict | str) for it in value[:1])
    own = len(_keys_in(value, layout))
    if any(len(_keys_in(entry, layout)) > own for entry in _first_entries(value)):
        return True
    parts = value.values()
    is_container = any(isinstance(it, list) for it in parts) or (
        bool(value) and all(isinstance(it, dict) for it in parts)
    )
    return is_container and not _is_plainly_a_fact(value, layout)


def _first_entries(fields: dict[str, Any]) -> Iterator[object]:
    """The first entry of each list that it holds."""
    waiting = list(fields.values())
    while waiting:
        match waiting.pop():
            case dict(inner):
                waiting += inner.values()
            case [first, *_]:
                yield first


def _keys_in(fields: object, layout: FactLayout) -> list[str]:
    return [key for key in FACT_KEYS if lookup(fields, getattr(layout, key)) is not None]


def _is_plainly_a_fact(fields: dict[str, Any], layout: FactLayout) -> bool:
    keys = _keys_in(fields, layout)
    return "kind" in keys or len(keys) > 1


def _require_declared(
    lines: Lines, layout: FactLayout, declared: Collection[str], *, is_json: bool
) -> None:
    first = next((line for _, line in _written(lines)), None)
    if not declared or first is None:
        return
    if is_json and any(_keys_in(parse_fields(line), layout) for line in lines()):
        return
    # A table that spells out every default is a template, which text tools have too.
    is_template = len(declared) == len(FACT_KEYS) and layout == FactLayout(file=layout.file)
    if not is_template or _ERROR.match(first):
        paths = ", ".join(getattr(layout, key) for key in declared)
        raise NoFactsError(
            f"has no line of JSON with a field that [facts] names ({paths}). It starts: "
            f'"{excerpt(first, 200)}". If it is meant to be text, keep only file under [facts]'
        )


def _document(number: int, syntax: str) -> str:
    return f"is one {syntax} document from line {number} on, and not lines of facts. {_ONE_A_LINE}"


def _not_whole(number: int, line: str) -> str:
    if len(line) >= LONGEST_LINE:
        return f"has over {format_size(LONGEST_LINE)} in line {number}. {_ONE_A_LINE}"
    return (
        f'has part of a JSON document in line {number}, and no whole fact: "{excerpt(line, 100)}". '
        + _ONE_A_LINE
    )
