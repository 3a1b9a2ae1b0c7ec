"""Account for every file in the receipt: parsed, parsed with errors, or skipped and why."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import attrgetter

from msgspec.structs import replace

from thrice.extractor.model.receipt import CensusEntry, FileCounts, FrameworkFailure, Status
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.inventory import Source

_FILE = attrgetter("file")


def entry_of(source: Source, reading: Reading | None) -> CensusEntry:
    reading = reading or Reading()
    status: Status = "parsed_with_errors" if reading.problem else "parsed"
    language = reading.dialect or source.language.name
    return CensusEntry(
        file=source.path,
        status="skipped" if reading.skipped else status,
        language=None if reading.skipped == "no_language" else language,
        reason=reading.skipped or reading.problem,
        line=reading.problem_line,
        abridged=reading.abridged,
    )


def take_census(
    skipped: Mapping[str, str],
    sources: Mapping[str, CensusEntry],
    failures: Iterable[FrameworkFailure],
) -> tuple[CensusEntry, ...]:
    entries = {
        path: CensusEntry(file=path, status="skipped", reason=reason)
        for path, reason in skipped.items()
    }
    failed = {
        it.file: replace(entry, status="parsed_with_errors", reason="framework_error")
        for it in failures
        if it.file and (entry := sources.get(it.file)) and entry.status == "parsed"
    }
    return tuple(sorted([*entries.values(), *{**sources, **failed}.values()], key=_FILE))


def count_files(census: tuple[CensusEntry, ...]) -> FileCounts:
    statuses = [entry.status for entry in census]
    return FileCounts(
        parsed=statuses.count("parsed"),
        parsed_with_errors=statuses.count("parsed_with_errors"),
        skipped=statuses.count("skipped"),
    )
