"""Parsing a run's output, and making sure that a tool which failed does not pass as clean."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from thrice.results.formats.documents import JSON_START, XML_START
from thrice.results.formats.fact_lines import FactCounts, NoFactsError
from thrice.results.formats.patterns import Matcher
from thrice.results.formats.places import Places
from thrice.results.formats.reading import Reading
from thrice.results.formats.remarks import failure, is_crash, is_error, shows
from thrice.results.formats.sorting import sorted_lines
from thrice.results.formats.tables import Table
from thrice.results.formats.text import usual_start
from thrice.results.records.blobs import BlobFolder, lines_of
from thrice.results.records.job import Blob


@dataclass(frozen=True, kw_only=True)
class Parsed:
    lines: Blob
    in_order: Blob | None
    counts: FactCounts
    note: str | None


def parse(output: Blob, table: Table, places: Places, blobs: BlobFolder) -> Parsed:
    """Raises NoFactsError."""
    reading = Reading(partial(lines_of, blobs.open, output), table, places)
    in_order = blobs.add(reading.encoded()) if table.ordered else None
    unsorted = map(str.encode, lines_of(blobs.open, in_order)) if in_order else reading.encoded()
    lines = blobs.add(sorted_lines(unsorted, reading.sort_key))
    return Parsed(
        lines=lines, in_order=in_order, counts=reading.counts, note=reading.remarks.note()
    )


def trouble_in(
    logs: Mapping[str, bytes], skip: str | None, places: Places, *, found_nothing: bool
) -> tuple[str, NoFactsError] | None:
    """The first of the logs that speaks against the run's result, and what it says."""
    for name, log in logs.items():
        try:
            _check_log(name, log, skip, places, found_nothing)
        except NoFactsError as error:
            return name, error
    return None


def _check_log(
    name: str, log: bytes, skip: str | None, places: Places, found_nothing: bool
) -> None:
    skipped = Matcher("skip", skip) if skip else None
    for number, line in enumerate(log.decode(errors="replace").splitlines(), 1):
        if skipped and skipped.groups(number, line) is not None:
            continue
        if is_crash(line):
            raise failure(number, line)
        if found_nothing and _is_a_report(line, places):
            raise NoFactsError(
                f'seems to hold the diagnostics, {shows(number, line)}. Make "{name}" an output '
                "and the table's file. If such a line is harmless, match it with skip"
            )
        if found_nothing and is_error(line):
            raise failure(number, line)


def _is_a_report(line: str, places: Places) -> bool:
    if JSON_START.match(line) or XML_START.match(line) or line.lstrip().startswith("--> "):
        return any(places.is_source(it) for it in line.replace('"', " ").replace(":", " ").split())
    start = usual_start(line, places)
    # Python warns in the same form about a file that it parses.
    return bool(start and places.is_source(start["path"]) and "Warning: " not in start["name"])
