"""receipt.json: what a run saw, what it made of each file, and what it wrote."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from thrice.extractor.model.language import language_of

Status = Literal["parsed", "parsed_with_errors", "skipped"]

_UNREAD = ("too_large", "parse_budget", "unreadable", "internal_error")


class CensusEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    file: str
    status: Status
    language: str | None = None
    reason: str | None = None
    line: int | None = None
    # Why its long function bodies were left out.
    abridged: str | None = None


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

    def complaint(self) -> str:
        if self.status == "not_allowed":
            return f'provider "{self.name}" was not run. {self.error}'
        return f'provider "{self.name}" added nothing: {self.error}'


class FrameworkFailure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A defect of the extractor, which cost what one framework's reader would have found."""

    framework: str
    stage: Literal["read", "link"]
    file: str | None = None
    error: str

    def __str__(self) -> str:
        where = f"{self.file}: the reader" if self.file else "the linking"
        return (
            f"{where} of {self.framework} failed with {self.error}, so routes, calls or tables"
            " may be missing. Please report it."
        )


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
    framework_failures: tuple[FrameworkFailure, ...] = ()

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
        return [*map(str, self.mistakes), *(it.complaint() for it in failed)]
