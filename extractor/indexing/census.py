"""Account for every file in the receipt: parsed, parsed with errors, or skipped and why."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from thrice.extractor.model.receipt import CensusEntry, FileCounts, FrameworkFailure, Status
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.inventory import Inventory


def take_census(
    inventory: Inventory,
    files: Mapping[str, Reading | None],
    failures: Iterable[FrameworkFailure] = (),
) -> tuple[CensusEntry, ...]:
    entries = [
        CensusEntry(file=path, status="skipped", reason=reason)
        for path, reason in inventory.skipped.items()
    ]
    failed = {it.file: "framework_error" for it in failures}
    for source in inventory.sources:
        reading = files[source.path] or Reading()
        problem = reading.problem or failed.get(source.path)
        status: Status = "parsed_with_errors" if problem else "parsed"
        language = reading.dialect or source.language.name
        entries.append(
            CensusEntry(
                file=source.path,
                status="skipped" if reading.skipped else status,
                language=None if reading.skipped == "no_language" else language,
                reason=reading.skipped or problem,
                line=reading.problem_line,
            )
        )
    return tuple(sorted(entries, key=lambda entry: entry.file))


def count_files(census: tuple[CensusEntry, ...]) -> FileCounts:
    statuses = [entry.status for entry in census]
    return FileCounts(
        parsed=statuses.count("parsed"),
        parsed_with_errors=statuses.count("parsed_with_errors"),
        skipped=statuses.count("skipped"),
    )
