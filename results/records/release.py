"""A release check as it is stored: its steps, and the one verdict that they add up to."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum

from thrice.results.records.accepted import Acceptance
from thrice.results.records.base import Document, Record
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import Verdict

NOT_RUN = Verdict.NOT_GRADED


class StepName(StrEnum):
    """In the order of a release. Each check adds a step after these, named by its kind."""

    FIRST_SWEEP = "first_sweep"
    SECOND_SWEEP = "second_sweep"
    DRIFT = "drift"
    CEILINGS = "ceilings"
    COMPARISON = "comparison"


class Row(Record):
    name: str
    verdict: Verdict
    reason: str | None = None


class Step(Record):
    name: str
    """A StepName, or the kind of a check."""
    verdict: Verdict
    summary: str
    sweeps: tuple[str, ...] = ()
    """Of two that were compared, the earlier comes first."""
    counts: dict[Verdict, int] = {}  # noqa: RUF012 - pydantic copies defaults
    rows: tuple[Row, ...] = ()
    """Everything that did not plainly pass."""


class Release(Document):
    id: str
    subject: str
    """NAME or NAME@VERSION."""
    started_at: datetime
    finished_at: datetime | None = None
    steps: tuple[Step, ...] = ()
    ceilings: Ceilings | None = None
    accepted: tuple[Acceptance, ...] = ()
    """Both whole, as the files were, so that a report shows what the release saw."""

    @property
    def complete(self) -> bool:
        return self.finished_at is not None

    @property
    def verdict(self) -> Verdict:
        verdict = overall(self.steps)
        return verdict if self.complete or verdict is Verdict.FAIL else Verdict.ERROR

    @property
    def exit_code(self) -> ExitCode:
        return exit_code_for(self.verdict)

    @property
    def sweeps(self) -> list[str]:
        """Those that it ran, without the earlier one that it was compared with."""
        own = (step for step in self.steps if step.name != StepName.COMPARISON)
        return list(dict.fromkeys(sweep_id for step in own for sweep_id in step.sweeps))

    def step(self, name: str) -> Step | None:
        return next((step for step in self.steps if step.name == name), None)


def overall(steps: Iterable[Step]) -> Verdict:
    """Pass, partial (nothing is wrong, but there are gaps), fail, error or not comparable.

    A step that was not run is work not done. One that cannot apply holds nothing up.
    """
    seen = {step.verdict for step in steps} - {Verdict.NOT_APPLICABLE}
    if Verdict.FAIL in seen:
        return Verdict.FAIL
    if seen & {Verdict.ERROR, NOT_RUN} or seen <= {Verdict.UNSUPPORTED}:
        return Verdict.ERROR
    if Verdict.NOT_COMPARABLE in seen:
        return Verdict.NOT_COMPARABLE
    return Verdict.PASS if seen <= {Verdict.PASS, Verdict.GAP_CLOSED} else Verdict.PARTIAL


def exit_code_for(verdict: Verdict) -> ExitCode:
    return ExitCode.of(
        failed=verdict is Verdict.FAIL,
        error=verdict is Verdict.ERROR,
        not_comparable=verdict is Verdict.NOT_COMPARABLE,
    )
