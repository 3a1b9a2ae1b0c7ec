"""What `bisect` looks for in each revision's sweep."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from thrice.results.errors import ThriceError, suggestion
from thrice.results.graders.ceilings_grade import grade
from thrice.results.graders.compare import compare
from thrice.results.records.blobs import BlobOpener
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.job import JobRecord, RunKind, Status
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import NOT_COUNTED, NotComparableError, Verdict
from thrice.results.support.text import format_size


class CannotTellError(ThriceError):
    """The revision is broken in some other way, which hides the symptom."""


@dataclass(frozen=True, kw_only=True)
class Symptom:
    """Any of those that are set. With none set, any failure of the subject."""

    drift: bool = False
    loses: str | None = None
    gains: str | None = None
    """Each is a kind of fact or a rule, or `*` for any."""
    heap_above: int | None = None
    allocations_above: int | None = None
    instructions_above: int | None = None
    ceilings: Ceilings | None = None

    def find(self, sweep: Sweep, baseline: Sweep, open_blob: BlobOpener) -> str | None:
        """Where the sweep shows the symptom, or None if it is free of it."""
        for record in sweep.records:
            if record.status.is_our_failure:
                raise ThriceError(f"{record.name}: {record.status}: {record.reason}")
        self._require_known_kind(baseline)
        signs = chain(
            self._changes(sweep, baseline, open_blob),
            (f"{record.name}: {it}" for record in sweep.records for it in self._signs(record)),
            self._above_ceilings(sweep),
        )
        if found := next(signs, None):
            return found
        for record in sweep.records:
            if not record.status.ran_to_the_end:
                raise CannotTellError(f"{record.name}: {record.status}: {record.reason}")
        return None

    def _changes(self, sweep: Sweep, baseline: Sweep, open_blob: BlobOpener) -> Iterator[str]:
        if not (self.loses or self.gains):
            return
        if not sweep.plan.subject.facts:
            raise CannotTellError("its subject file has no [facts] or [diagnostics]")
        if (kind := sweep.plan.subject.output_kind) is not baseline.plan.subject.output_kind:
            raise CannotTellError(f"its output is read as {kind}, unlike the good revision's")
        for count in compare(baseline, sweep, open_blob, examples=0).counts:
            if count.went and self.loses in (count.kind, "*"):
                yield f"{count.repo}: lost {count.loss}"
            if count.came and self.gains in (count.kind, "*"):
                yield f"{count.repo}: gained {count.came:,} {count.kind}"

    def _signs(self, record: JobRecord) -> Iterator[str]:
        about_memory = self.heap_above or self.ceilings
        if (
            (self == Symptom() and record.status.is_subject_failure)
            or (self.drift and record.status is Status.DRIFT)
            or (about_memory and record.status is Status.OUT_OF_MEMORY)
        ):
            yield f"{record.status}: {record.reason}"
        if not record.status.ran_to_the_end:
            return
        heap, allocations = record.peak_heap_bytes, record.allocations(RunKind.COLD)
        if (self.heap_above and heap is None) or (self.allocations_above and allocations is None):
            raise CannotTellError(f"{record.name}: the heap probe gave no figure")
        if self.heap_above and heap and heap > self.heap_above:
            yield f"peak heap is {format_size(heap)}"
        if self.allocations_above and allocations and allocations > self.allocations_above:
            yield f"the cold run makes {allocations:,} allocations"
        if self.instructions_above:
            if (count := record.instructions(RunKind.COLD)) is None:
                raise CannotTellError(f"{record.name}: {NOT_COUNTED}")
            if count > self.instructions_above:
                yield f"the cold run executes {count:,} instructions"

    def _above_ceilings(self, sweep: Sweep) -> Iterator[str]:
        if not self.ceilings:
            return
        grading = grade(sweep, self.ceilings)
        for repo in grading.repos:
            if repo.verdict is Verdict.NOT_COMPARABLE and repo.section is None:
                listed = "".join(f"\n  {difference}" for difference in grading.differences[:12])
                raise NotComparableError(f"The ceilings are for another shape:{listed}")
            if repo.verdict is Verdict.FAIL and repo.readings:
                yield f"{repo.name}: {repo.reason}"
        for repo in grading.repos:
            if repo.verdict in (Verdict.ERROR, Verdict.NOT_COMPARABLE):
                raise CannotTellError(f"{repo.name}: {repo.reason}")

    def _require_known_kind(self, baseline: Sweep) -> None:
        kinds = {k for r in baseline.records for kinds in r.fact_counts.values() for k in kinds}
        ran = all(record.status.ran_to_the_end for record in baseline.records)
        if self.loses and ran and (not kinds or self.loses not in (*kinds, "*")):
            raise ThriceError(
                f'The good revision has nothing of the kind "{self.loses}" to lose. '
                + suggestion(self.loses, kinds)
            )
