"""What fails a comparison, and the file of the intended changes that do not."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.records.base import Record
from thrice.results.records.changes import Trigger
from thrice.results.records.costs import Cost
from thrice.results.support.userfiles import TomlTable, Trimmed, read_file


class Acceptance(TomlTable):
    reason: Trimmed
    """Why the change is intended."""
    repo: Trimmed | None = None
    """A pattern for the repository, such as `django*`. An entry needs at least one of `repo`,
    `language` and `kind`."""
    language: Trimmed | None = None
    """A pattern for the language."""
    kind: Trimmed | None = None
    """A pattern for a diagnostic's rule or a fact's kind. A formatter's changes have the kind
    `formatting`, and lines of text have `(not JSON)`."""
    change: Literal["came", "went", "changed"] | None = None
    """Limits the entry to one kind of change."""
    at_most: PositiveInt | None = None
    """If more failing changes than this match the entry, it accepts none of them."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.repo or self.language or self.kind):
            raise ValueError("would accept every change. Give a repo, a language or a kind")
        return self

    def matches(self, repo: str, language: str, kind: str, trigger: Trigger) -> bool:
        pairs = ((repo, self.repo), (language, self.language), (kind, self.kind))
        fits = all(fnmatchcase(value, pattern or "*") for value, pattern in pairs)
        return fits and self.change in (None, trigger)


class Rules(Record):
    accepted: tuple[Acceptance, ...] = ()
    fail_on: tuple[Trigger, ...] | None = None
    """None is the default of the subject's kind of output."""
    only_new_failures: bool = False
    """Whether the new build may drift or crash where the old one did too."""
    fail_above: dict[Cost, float | None] = {}  # noqa: RUF012 - pydantic copies defaults
    """The rise in percent past which each fails. With None, it never does."""
    judges_costs: bool = False
    """Whether the costs that `fail_above` leaves out fail, past their default thresholds."""

    def judges(self, cost: Cost) -> bool:
        if cost in self.fail_above:
            return self.fail_above[cost] is not None
        return self.judges_costs and self.fail_on != ()

    def failing(self, kind: OutputKind) -> Collection[Trigger]:
        if self.fail_on is not None:
            return self.fail_on
        return (
            (Trigger.WENT, Trigger.DRIFT, Trigger.CRASH)
            if kind is OutputKind.FACTS
            else tuple(Trigger)
        )


class AcceptedFile(TomlTable):
    accept: tuple[Acceptance, ...] = ()
    """One table for each intended change."""


def read_accepted(path: Path) -> Sequence[Acceptance]:
    return read_file(path, AcceptedFile).accept
