"""receipt.json: what a run saw, what it made of each file, and what it wrote."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from thrice.extractor.language import language_of
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources import Inventory

Status = Literal["parsed", "parsed_with_errors", "skipped"]

_UNREAD = ("too_large", "parse_budget", "unreadable", "internal_error")


class CensusEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    file: str
    status: Status
    language: str | None = None
    reason: str | None = None
    line: int | None = None


class FileCounts(Struct, frozen=True, kw_only=True):
    parsed: int
    parsed_with_errors: int
    skipped: int


class Resolutions(Struct, frozen=True, kw_only=True):
    resolved: int = 0
    external: int = 0
    unresolved: int = 0


class CacheCounts(Struct, frozen=True, kw_only=True):
    reused: int
    read: int


class Mistake(Struct, frozen=True, kw_only=True):
    """Something wrong in the config or an intent page."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class ProviderRun(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    command: tuple[str, ...]
    status: Literal["ok", "failed", "not_allowed"]
    facts: int
    error: str | None = None


class Receipt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    schema_version: int
    snapshot_id: str
    extractor_version: str
    source_digest: str
    # The SHA-256 of each output, by file name.
    outputs: dict[str, str]
    facts: int
    findings: int
    files: FileCounts
    imports: Resolutions
    references: Resolutions
    cache: CacheCounts
    census: tuple[CensusEntry, ...]
    architectures: tuple[str, ...] = ()
    config_file_digest: str | None = None
    mistakes: tuple[Mistake, ...] = ()
    providers: tuple[ProviderRun, ...] = ()

    def unread_sources(self) -> list[CensusEntry]:
        """What may be somebody's code, and was skipped though nothing asked for that."""
        return [
            it
            for it in self.census
            if it.reason in _UNREAD
            or (it.reason == "name_not_utf8" and (it.file[-1] == "/" or language_of(it.file)))
        ]

    def errors(self) -> list[str]:
        """Why the outputs lack something that the repository or the user asked for."""
        failed = (it for it in self.providers if it.status == "failed")
        return [
            *map(str, self.mistakes),
            *(f'provider "{it.name}" added nothing: {it.error}' for it in failed),
        ]


def take_census(
    inventory: Inventory, files: Mapping[str, Reading | None]
) -> tuple[CensusEntry, ...]:
    entries = [
        CensusEntry(file=path, status="skipped", reason=reason)
        for path, reason in inventory.skipped.items()
    ]
    for source in inventory.sources:
        reading = files[source.path] or Reading()
        status: Status = "parsed_with_errors" if reading.problem else "parsed"
        language = reading.dialect or source.language.name
        entries.append(
            CensusEntry(
                file=source.path,
                status="skipped" if reading.skipped else status,
                language=None if reading.skipped == "no_language" else language,
                reason=reading.skipped or reading.problem,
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
