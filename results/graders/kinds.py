"""For each kind of job, the grader of one record."""

from collections.abc import Callable, Mapping

from thrice.results.graders.architecture import grade_architecture
from thrice.results.graders.contracts import grade_contracts
from thrice.results.graders.coverage import grade_coverage
from thrice.results.graders.ratchet import grade_ratchet
from thrice.results.graders.tokens import grade_tokens
from thrice.results.graders.variance import grade_trial
from thrice.results.graders.verdict import Graded, Verdict, trouble_with
from thrice.results.records import JobRecord
from thrice.results.sweep import JobKind, Plan

GRADERS: Mapping[JobKind, Callable[[JobRecord, Plan], Graded]] = {
    JobKind.RATCHET: lambda record, _: grade_ratchet(record),
    JobKind.ARCH: grade_architecture,
    JobKind.COVERAGE: grade_coverage,
    JobKind.TOKENS: lambda record, _: grade_tokens(record),
    JobKind.CONTRACTS: grade_contracts,
    JobKind.VARIANCE: grade_trial,
}


def grade_job(record: JobRecord | None, plan: Plan) -> Graded:
    """Of any kind. None is a job that has not run."""
    kind = plan.checks.kind
    if record and kind in GRADERS:
        return GRADERS[kind](record, plan)
    if trouble := trouble_with(record):
        return Graded(verdict=trouble[0], reason=trouble[1])
    if kind is JobKind.THREE_RUNS:
        return Graded(verdict=Verdict.PASS)
    return Graded(verdict=Verdict.ERROR, reason=f"`thrice {kind.command}` gives no verdict")
