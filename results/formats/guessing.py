"""Finding the format of an output that no table describes yet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from thrice.results.formats.documents import (
    JSON_START,
    XML_START,
    document_in,
    lists_in,
    require_shallow,
)
from thrice.results.formats.fact_lines import Lines, NoFactsError
from thrice.results.formats.places import Places
from thrice.results.formats.reading import Reading
from thrice.results.formats.remarks import Remarks, ToolFailedError
from thrice.results.formats.tables import DiagnosticsTable, FactsTable, Format, Table
from thrice.results.formats.text import usual_start

EXAMPLES = 5
_MOST_LISTS = 10
_FINDINGS = re.compile("result|diagnostic|issue|finding|violation|message|comment|fact", re.I)


@dataclass(frozen=True, kw_only=True)
class Guess:
    keys: dict[str, str]
    """Those of the table that reads the output, apart from `file`."""
    count: int
    examples: tuple[bytes, ...]
    """The first entries, as parsed."""


def guess(lines: Lines, given: Table, places: Places) -> Guess:
    """The reading that finds most. If none fits, raises the NoFactsError of the likeliest."""
    fitting, errors = [], []
    for keys in _candidates(lines, places):
        try:
            fitting.append(_read(lines, given, keys, places))
        except ToolFailedError:
            raise
        except NoFactsError as error:
            errors.append(error)
            continue
        if "key" not in keys and (fitting[-1].count or keys["format"] == Format.SARIF):
            break
    if not fitting and isinstance(given, FactsTable):
        # Then each line is a fact.
        return _tried(lines, given, {}, places)
    if not fitting:
        raise errors[-1]
    return max(fitting, key=lambda it: (it.count, bool(_FINDINGS.search(it.keys.get("key", "")))))


def _candidates(lines: Lines, places: Places) -> Iterator[dict[str, str]]:
    for line in lines():
        if XML_START.match(line[:1000]):
            yield {"format": Format.CHECKSTYLE}
            return
        if JSON_START.match(line[:1000]):
            yield {"format": Format.SARIF}
            yield {"format": Format.JSON_LINES}
            keys = _lists(lines, places)
            yield from ({"format": Format.JSON, "key": key} for key in keys)
            return
        if usual_start(line.rstrip(), places) or line.lstrip().startswith("--> "):
            break
    yield {"format": Format.TEXT}


def _lists(lines: Lines, places: Places) -> list[str]:
    """Inner lists come first, so that the error of an outer one is the one that is shown."""
    try:
        if not (document := document_in(lines, JSON_START, Remarks(places, ""))):
            return []
        require_shallow(document)
        return lists_in(document)[:_MOST_LISTS][::-1]
    except NoFactsError:
        return []


def _read(lines: Lines, given: Table, keys: dict[str, str], places: Places) -> Guess:
    keys = {key: str(value) for key, value in keys.items() if value}
    if keys["format"] in (Format.JSON, Format.JSON_LINES):
        keys |= given.paths
    if isinstance(given, DiagnosticsTable):
        return _tried(lines, given, keys, places)
    # The names of a fact's fields are found as those of a diagnostic's are.
    try:
        keys = _tried(lines, DiagnosticsTable(file=given.file), keys, places).keys
    except NoFactsError:
        if keys["format"] not in (Format.JSON, Format.JSON_LINES):
            raise
    if keys["format"] == Format.JSON_LINES:
        keys = {key: it for key, it in keys.items() if it != FactsTable.model_fields[key].default}
    return _tried(lines, given, keys, places)


def _tried(lines: Lines, given: Table, keys: dict[str, str], places: Places) -> Guess:
    reading = Reading(lines, type(given).model_validate({"file": given.file, **keys}), places)
    entries = reading.encoded()
    examples = tuple(islice(entries, EXAMPLES))
    count = len(examples) + sum(1 for _ in entries)
    return Guess(keys=keys | reading.entries.used, count=count, examples=examples)
