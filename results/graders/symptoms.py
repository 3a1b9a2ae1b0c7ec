"""What `bisect` looks for in each revision's sweep."""

from collections.abc import Iterator
from dataclasses import dataclass

from thrice.results.errors import ThriceError, suggestion
from thrice.results.graders.ceilings_file import Ceilings
from thrice.results.graders.ceilings_grade import grade
from thrice.results.graders.compare import changed_counts
from thrice.results.graders.verdict import NotComparableError, Verdict
from thrice.results.records import JobRecord, RunKind, Status
from thrice.results.sweep import Sweep
from thrice.results.text import format_size


class CannotTellError(ThriceError):
    """The revision is broken in some other way, which hides the symptom."""


@dataclass(frozen=True, kw_only=True)
class Symptom:
    """Any of those that are set. With none set, any failure of the subject."""

    drift: bool = False
    loses: str | None = None
    heap_above: int | None = None
    allocations_above: int | None = None
    ceilings: Ceilings | None = None

    def find(self, sweep: Sweep, baseline: Sweep) -> str | None:
        """Where the sweep shows the symptom, or None if it is free of it."""
        earlier = baseline.by_name()
        for record in sweep.records:
            if record.status.is_our_failure:
                raise ThriceError(f"{record.name}: {record.status}: {record.reason}")
        self._require_known_kind(baseline)
        found = [
            f"{record.name}: {sign}"
            for record in sweep.records
            for sign in self._signs(record, earlier[record.name])
        ]
        if found := found or list(self._above_ceilings(sweep)):
            return found[0]
        for record in sweep.records:
            if record.status not in (Status.OK, Status.DRIFT):
                raise CannotTellError(f"{record.name}: {record.status}: {record.reason}")
        return None

    def _signs(self, record: JobRecord, earlier: JobRecord) -> Iterator[str]:
        about_memory = self.heap_above or self.ceilings
        if (
            (self == Symptom() and record.status.is_subject_failure)
            or (self.drift and record.status is Status.DRIFT)
            or (about_memory and record.status is Status.OUT_OF_MEMORY)
        ):
            yield f"{record.status}: {record.reason}"
        if record.status not in (Status.OK, Status.DRIFT):
            return
        for count in changed_counts(earlier, record):
            if count.drop and self.loses in (count.kind, "*"):
                yield f"{count.language} {count.kind} fell from {count.before:,} to {count.after:,}"
        heap, allocations = record.peak_heap_bytes, record.allocations(RunKind.COLD)
        if (self.heap_above and heap is None) or (self.allocations_above and allocations is None):
            raise CannotTellError(f"{record.name}: the heap probe gave no figure")
        if self.heap_above and heap and heap > self.heap_above:
            yield f"peak heap is {format_size(heap)}"
        if self.allocations_above and allocations and allocations > self.allocations_above:
            yield f"the cold run makes {allocations:,} allocations"

    def _above_ceilings(self, sweep: Sweep) -> Iterator[str]:
        if not self.ceilings:
            return
        grading = grade(sweep, self.ceilings)
        for repo in grading.repos:
            if repo.verdict is Verdict.NOT_COMPARABLE:
                listed = "".join(f"\n  {difference}" for difference in grading.differences[:12])
                raise NotComparableError(f"The ceilings are for another shape:{listed}")
            if repo.verdict is Verdict.FAIL and repo.readings:
                yield f"{repo.name}: {repo.reason}"

    def _require_known_kind(self, baseline: Sweep) -> None:
        kinds = {k for r in baseline.records for kinds in r.fact_counts.values() for k in kinds}
        ran = all(record.runs[0].outputs for record in baseline.records)
        if self.loses and ran and (not kinds or self.loses not in (*kinds, "*")):
            raise ThriceError(
                f'The good revision has no facts of kind "{self.loses}" to lose. '
                + suggestion(self.loses, kinds)
            )
