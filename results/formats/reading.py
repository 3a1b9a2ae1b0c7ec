"""From a tool's output, in any format, to lines of JSON in thrice's own form."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import msgspec

from thrice.results.formats.checkstyle import read_checkstyle
from thrice.results.formats.diagnostics import Diagnostic
from thrice.results.formats.documents import JSON_START, XML_START, document_in, listed
from thrice.results.formats.entries import (
    ABSENT,
    OBJECT,
    Entries,
    as_json,
    found_at,
    read_json_lines,
    read_list,
)
from thrice.results.formats.fact_lines import (
    FactCounts,
    Lines,
    NoFactsError,
    bounded,
    count_facts,
    fact_lines,
    nested,
)
from thrice.results.formats.facts import FACT_KEYS, FactLayout, labels_of, parse_fields
from thrice.results.formats.patterns import Matcher
from thrice.results.formats.places import Places
from thrice.results.formats.remarks import Remarks, failure, is_crash, is_error, shows
from thrice.results.formats.sarif import read_sarif
from thrice.results.formats.tables import (
    FIELDS,
    DiagnosticsTable,
    FactsTable,
    Format,
    Table,
    field_named,
)
from thrice.results.formats.text import Fields, read_text, usual_start
from thrice.results.support.text import LONGEST_LINE, excerpt, format_size

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_OWN = FactLayout(file="parsed")
_MENDS = {
    Format.TEXT: "Text is read as path:line[:column]: message. For another form, set format, or a "
    "pattern with named groups",
    Format.JSON_LINES: "Each diagnostic should be a JSON object on a line of its own. Give the "
    "dotted paths to its path, line, rule and message, or set another format",
    Format.JSON: "Have the tool print one JSON document, or set another format",
    Format.SARIF: "Have the tool print SARIF, or set another format",
    Format.CHECKSTYLE: "Have the tool print Checkstyle's XML, or set another format",
}
_PATTERN_MEND = "Change pattern so that it matches"
_decode_diagnostic = msgspec.json.Decoder(Diagnostic).decode
_encode_diagnostic = msgspec.json.Encoder().encode


class Reading:
    """One output, as its table describes it. Whatever does not fit raises NoFactsError."""

    def __init__(self, lines: Lines, table: Table, places: Places) -> None:
        self._raw, self._table, self._places = lines, table, places
        self._ignored = {field_named(word) for word in table.ignore}
        self._counts = Counter[tuple[str, str]]()
        self.entries = Entries(table.paths)
        self.remarks = Remarks(places, "")

    @property
    def counts(self) -> FactCounts:
        """Of what `encoded` has given."""
        return nested(self._counts)

    def encoded(self) -> Iterator[bytes]:
        """One line for each diagnostic or fact, in the tool's order."""
        try:
            for labelled, line in self._encoded():
                if len(line) >= LONGEST_LINE:
                    raise NoFactsError(
                        f"has an entry of over {format_size(LONGEST_LINE)}: {excerpt(line, 100)}. "
                        "Leave its largest field out with ignore"
                    )
                self._counts[bounded(labels_of(labelled, _OWN), self._counts)] += 1
                yield line + b"\n"
        except RecursionError:
            raise NoFactsError("has an entry that is nested too deeply to be read") from None

    def sort_key(self, line: bytes) -> tuple[Any, ...]:
        if isinstance(self._table, DiagnosticsTable):
            return msgspec.structs.astuple(_decode_diagnostic(line))
        fact = parse_fields(line) or {}
        path, number = fact.get("file"), fact.get("line")
        return path if isinstance(path, str) else "", number if isinstance(number, int) else 0, line

    def diagnostics(self) -> Iterator[Diagnostic]:
        text = self._places.text
        for fields in self._fields():
            for key in self._ignored:
                fields.pop(key, None)
            notes = fields.get("notes")
            yield Diagnostic(
                file=self._places.path(fields.get("path", "")),
                line=_number(fields.get("line")),
                column=_number(fields.get("column")),
                kind=text(fields.get("kind", "")),
                name=text(fields.get("name", "")),
                severity=fields.get("severity", "").lower(),
                language=fields.get("language", ""),
                notes=tuple(text(notes).split("\n")) if notes else (),
                fix=text(fields.get("fix", "")),
            )

    def _encoded(self) -> Iterator[tuple[dict[str, Any], bytes]]:
        if isinstance(self._table, FactsTable):
            yield from ((fact, as_json(fact)) for fact in self._facts(self._table))
            return
        for it in self.diagnostics():
            try:
                line = _encode_diagnostic(it)
            except UnicodeEncodeError:
                line = _encode_diagnostic(it := _decode_diagnostic(as_json(it)))
            yield {"kind": it.kind, "language": it.language}, line

    def _lines(self) -> Iterator[str]:
        """Without colours, and with a blank line for each that is skipped."""
        skip = Matcher("skip", self._table.skip) if self._table.skip else None
        for number, line in enumerate(self._raw(), 1):
            plain = (_COLOUR.sub("", line) or "\n") if "\x1b" in line else line
            is_skipped = skip and skip.groups(number, plain.rstrip("\r\n")) is not None
            yield "\n" if is_skipped else plain

    def _fields(self) -> Iterator[Fields]:
        table, places = self._table, self._places
        chosen = table.chosen_format or self._lines_or_text()
        self.remarks.mend = _PATTERN_MEND if table.pattern else _MENDS[chosen]
        found: Iterator[Fields] = iter(())
        if chosen is Format.TEXT:
            found = read_text(self._lines(), table.pattern, places, self.remarks)
        elif chosen is Format.JSON_LINES:
            found = read_json_lines(self._lines(), self.entries, places, self.remarks)
        elif document := self._document(chosen):
            if chosen is Format.JSON:
                yield from read_list(listed(document, table.key), self.entries)
            elif chosen is Format.SARIF:
                yield from read_sarif(document, places)
            else:
                yield from read_checkstyle(document())
            return
        if (first := next(found, None)) is None:
            self.remarks.require_clean()
        else:
            yield first
            yield from found

    def _document(self, chosen: Format) -> Lines | None:
        self.remarks.mend = _MENDS[chosen]
        start = XML_START if chosen is Format.CHECKSTYLE else JSON_START
        return document_in(self._lines, start, self.remarks)

    def _lines_or_text(self) -> Format:
        """The first line that is plainly one or the other decides."""
        for number, line in enumerate(self._lines(), 1):
            if OBJECT.match(line):
                return Format.JSON_LINES
            if usual_start(line.rstrip(), self._places) or line.lstrip().startswith("--> "):
                break
            if JSON_START.match(line[:1000]) or XML_START.match(line[:1000]):
                formats = '"checkstyle"' if line.lstrip()[0] == "<" else '"json" or "sarif"'
                raise NoFactsError(
                    f"starts a document {shows(number, line)}. Set format = {formats}"
                )
        return Format.TEXT

    def _facts(self, table: FactsTable) -> Iterator[dict[str, Any]]:
        chosen = table.chosen_format
        paths = {key: getattr(table, key) or key for key in FIELDS}
        if chosen in (Format.TEXT, Format.SARIF, Format.CHECKSTYLE):
            paths = {key: key for key in FIELDS}
            entries: Iterator[dict[str, Any]] = map(_as_entry, self._fields())
        elif chosen is Format.JSON:
            entries = self._listed_facts(table)
        else:
            entries = self._fact_lines(table)
        return (self._fact(entry, paths, table.ignore) for entry in entries)

    def _listed_facts(self, table: FactsTable) -> Iterator[dict[str, Any]]:
        if not (document := self._document(Format.JSON)):
            self.remarks.require_clean()
            return
        paths = [getattr(table, key) for key in FACT_KEYS]
        first, has_any = None, False
        for entry in listed(document, table.key):
            first = first or excerpt(as_json(entry), 200)
            has_any = has_any or any(found_at(entry, path) is not ABSENT for path in paths)
            yield entry
        if first and not has_any:
            raise NoFactsError(
                f"has no entry with a field that [facts] names ({', '.join(paths)}). The first is "
                f"{first}. Give the dotted paths to its kind, path, line and name"
            )

    def _fact_lines(self, table: FactsTable) -> Iterator[dict[str, Any]]:
        declared: Collection[str] = [key for key in table.paths if key in FACT_KEYS]
        for number, line in enumerate(self._lines(), 1):
            if is_crash(line):
                raise failure(number, line)
        count_facts(self._lines, table.layout, declared)
        lines = fact_lines(self._lines, table.layout)
        first = next(iter(lines()), None)
        if first is None or not OBJECT.match(first):
            written = ((n, line) for n, line in enumerate(self._lines(), 1) if not line.isspace())
            for number, line in islice(written, 1):
                if table.format or is_error(line):
                    self.remarks.mend = _MENDS[Format.JSON_LINES].replace("diagnostic", "fact")
                    raise self.remarks.misfit(number, line)
        return (parse_fields(line) or {table.name: line} for line in lines())

    def _fact(
        self, entry: dict[str, Any], paths: dict[str, str], ignore: Collection[str]
    ) -> dict[str, Any]:
        """Its named fields go under the default keys, and the others stay as they are."""
        for path in (*ignore, *(paths[key] for key in self._ignored if key in paths)):
            _remove(entry, path)
        values = {key: found_at(entry, path) for key, path in paths.items()}
        if isinstance(file := values["path"], str):
            values["path"] = self._places.path(file)
        for key in ("path", "line"):
            _remove(entry, paths[key])
        for key, value in values.items():
            own = "file" if key == "path" else key
            if own != paths[key] and own in entry:
                entry[f"own_{own}"] = entry.pop(own)
            if value is not ABSENT:
                entry[own] = value
        return {key: self._without_places(value) for key, value in entry.items()}

    def _without_places(self, value: object) -> object:
        match value:
            case str():
                return self._places.text(value)
            case dict():
                return {self._places.text(k): self._without_places(v) for k, v in value.items()}
            case list():
                return list(map(self._without_places, value))
        return value


def _number(text: str | None) -> int:
    whole = text.removesuffix(".0") if text else ""
    return int(whole) if whole.isdecimal() and len(whole) < 16 else 0


def _as_entry(fields: Fields) -> dict[str, Any]:
    numbers = ("line", "column")
    return {key: _number(it) if key in numbers else it for key, it in fields.items() if it}


def _remove(value: object, dotted: str) -> None:
    """Lists on the way are gone through, so `calls.time` reaches the time of every call."""
    if isinstance(value, list):
        for entry in value:
            _remove(entry, dotted)
    elif isinstance(value, dict) and value.pop(dotted, ABSENT) is ABSENT:
        first, _, rest = dotted.partition(".")
        if rest:
            _remove(value.get(first.removesuffix("[]")), rest)
