"""Diagnostics that are JSON objects, on lines of their own or in a document's list."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec

from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.facts import parse_fields
from thrice.results.formats.places import Places
from thrice.results.formats.remarks import Remarks, shows
from thrice.results.formats.tables import FIELDS, SYNONYMS
from thrice.results.formats.text import Fields
from thrice.results.support.text import LONGEST_LINE, excerpt, format_size

ABSENT = object()
OBJECT = re.compile(r'\s*\{\s*["}]')

# For each field, the names that tools give it, the least ambiguous first.
_USUAL = {
    "kind": "rule ruleId rule_id test_id check_id check_name kind code symbol code.code rule.id "
    "message.code.code check id",
    "name": "message msg issue_text description text message.text message.message extra.message "
    "name",
    "path": "file path filename filePath file_path fileName location.path location.file "
    "spans.0.file_name message.spans.0.file_name",
    "line": "line line_number lineNumber lineno row location.row location.line start.line "
    "location.start.line location.lines.begin location.positions.begin.line range.start.line "
    "spans.0.line_start message.spans.0.line_start",
    "column": "column col col_offset column_number location.column start.col start.column "
    "location.start.column location.positions.begin.column range.start.character "
    "spans.0.column_start message.spans.0.column_start",
    "severity": "severity level issue_severity extra.severity message.level type",
    "language": "language",
    "notes": "notes hint help children message.children",
    "fix": "fix fixes suggestion suggestions replacement extra.fix",
}
_COMPOUND = ("notes", "fix")
_ABOUT_THE_RUN = re.compile(
    r"summary|stat(?:istic)?s|total|count|duration|elapsed|time|start|finish|done|version|progress"
    r"|\b(?:end|ts)\b",
    re.IGNORECASE,
)
_WORDS = {key: word for word, key in SYNONYMS.items()}
_encode = msgspec.json.Encoder(order="sorted", decimal_format="number").encode


def found_at(value: object, dotted: str) -> object:
    """ABSENT if there is no such key. A number picks an entry of a list."""
    if isinstance(value, dict) and dotted in value:
        return value[dotted]
    for step in dotted.split("."):
        if isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            return None if value is None else ABSENT
    return value


def as_json(value: object) -> bytes:
    """With its keys sorted, so that their order makes no difference."""
    try:
        return _encode(value)
    except UnicodeEncodeError:
        return _encode(_whole_characters(msgspec.to_builtins(value)))


def _whole_characters(value: object) -> object:
    """JSON can spell half a character, which UTF-8 cannot hold."""
    match value:
        case str():
            return value.encode(errors="backslashreplace").decode()
        case dict():
            return {_whole_characters(key): _whole_characters(it) for key, it in value.items()}
        case list() | tuple():
            return list(map(_whole_characters, value))
    return value


class Entries:
    """Reads the objects of one output."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self._paths = paths
        # The other fields are ones that a whole output can do without.
        self._unseen = {key: paths[key] for key in ("kind", "path", "line") if key in paths}
        self._first: dict[str, Any] | None = None
        self._candidates = lru_cache(256)(self._candidates_among)
        self.used: dict[str, str] = {}
        """The path at which each field was first found."""

    def _candidates_among(self, keys: tuple[str, ...]) -> list[tuple[str, list[str]]]:
        def usual(key: str) -> list[str]:
            free = (it for it in _USUAL[key].split() if it not in self._paths.values())
            return [it for it in free if it.partition(".")[0] in keys]

        listed = ((key, [self._paths[key]] if key in self._paths else usual(key)) for key in FIELDS)
        return [(key, paths) for key, paths in listed if paths]

    def fields(self, entry: dict[str, Any]) -> Fields:
        fields = {}
        for key, paths in self._candidates(tuple(entry)):
            for path in paths:
                value = entry[path] if path in entry else found_at(entry, path)
                if value is ABSENT or value is None:
                    continue
                if isinstance(value, str | int | float | Decimal):
                    fields[key] = str(value)
                elif key in _COMPOUND or key in self._paths:
                    fields[key] = _notes(value) if key == "notes" else _spelled_out(value)
                else:
                    continue
                self.used.setdefault(key, path)
                break
        return fields

    def accept(self, entry: dict[str, Any], fields: Fields, where: str) -> None:
        """For an entry that is a diagnostic. Its message must not go unread."""
        self._first = self._first or entry
        for key, path in list(self._unseen.items()):
            if found_at(entry, path) is not ABSENT:
                del self._unseen[key]
        if "name" in fields:
            return
        texts = {key for key, value in entry.items() if value and isinstance(value, str)}
        if "name" in self._paths or "kind" not in fields or texts - set(self.used.values()):
            raise NoFactsError(f"has no message {where}: {_lacking('name', entry)}")

    def finish(self) -> None:
        if self._first and self._unseen:
            key, path = next(iter(self._unseen.items()))
            raise NoFactsError(
                f'has "{path}" in none of its entries. The first is {_lacking(key, self._first)}'
            )


def _lacking(key: str, entry: object) -> str:
    word = _WORDS.get(key, key)
    return f'{excerpt(as_json(entry), 200)}. Give the dotted path to it, as in {word} = "a.b"'


def _spelled_out(value: object) -> str:
    return as_json(value).decode() if value else ""


def _notes(value: object) -> str:
    def said(note: object) -> str:
        text = note.get("message", note) if isinstance(note, dict) else note
        return text if isinstance(text, str) else _spelled_out(note)

    return "\n".join(map(said, value if isinstance(value, list) else [value]))


def read_list(listed: Iterable[dict[str, Any]], entries: Entries) -> Iterator[Fields]:
    for number, entry in enumerate(listed, 1):
        fields = entries.fields(entry)
        entries.accept(entry, fields, f"in entry {number}")
        yield fields
    entries.finish()


def read_json_lines(
    lines: Iterable[str], entries: Entries, places: Places, remarks: Remarks
) -> Iterator[Fields]:
    for number, line in enumerate(lines, 1):
        if not OBJECT.match(line) and line.strip() != "{":
            remarks.take(number, line)
        elif (entry := parse_fields(line)) is None:
            raise _not_whole(number, line)
        elif _is_diagnostic(fields := entries.fields(entry)):
            entries.accept(entry, fields, f"in line {number}")
            yield fields
        elif any(isinstance(it, str) and places.is_source(it) for it in entry.values()):
            if "name" in fields or "kind" in fields:
                raise NoFactsError(f"has no path in line {number}: {_lacking('path', entry)}")
            remarks.take(number, line, may_be_summary=False)
        elif any(isinstance(found_at(it, "0"), dict) for it in entry.values()):
            remarks.take(number, line, may_be_summary=False)
        else:
            remarks.take(number, line, is_about_the_run=bool(_ABOUT_THE_RUN.search(line[:300])))
    entries.finish()


def _is_diagnostic(fields: Fields) -> bool:
    if fields.get("path"):
        return not fields.keys().isdisjoint(("kind", "name", "line"))
    return "name" in fields and "kind" in fields and not _ABOUT_THE_RUN.fullmatch(fields["kind"])


def _not_whole(number: int, line: str) -> NoFactsError:
    if len(line) >= LONGEST_LINE:
        what = f"has over {format_size(LONGEST_LINE)} in line {number}"
    else:
        what = f"has no whole JSON object {shows(number, line)}"
    return NoFactsError(
        f'{what}. If the output is one document, set format = "json" or "sarif". If it is cut '
        "off, the tool did not finish"
    )
