"""From sweeps to the steps of a release, for `thrice release` and for the report alike."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Protocol, Self, TypeVar

from thrice.results.errors import ThriceError
from thrice.results.graders.ceilings_grade import GradedRepo, grade
from thrice.results.graders.compare import compare
from thrice.results.records.accepted import Acceptance
from thrice.results.records.blobs import BlobOpener
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.changes import ChangeSink
from thrice.results.records.comparison import ComparedRepo, Comparison
from thrice.results.records.job import JobRecord, Status
from thrice.results.records.release import NOT_RUN, Row, Step, StepName
from thrice.results.records.sweep import THREE_RUNS, CheckChoice, ExitCode, Plan, Sweep
from thrice.results.records.verdict import Graded, Verdict, plain_grade

WORST_FIRST = (
    Verdict.FAIL,
    Verdict.ERROR,
    Verdict.NOT_COMPARABLE,
    NOT_RUN,
    Verdict.UNSUPPORTED,
    Verdict.PARTIAL,
    Verdict.KNOWN_GAP,
    Verdict.GAP_CLOSED,
    Verdict.PASS,
    Verdict.NOT_APPLICABLE,
)
_VERDICT_OF = {
    ExitCode.PASS: Verdict.PASS,
    ExitCode.FAILED: Verdict.FAIL,
    ExitCode.ERROR: Verdict.ERROR,
    ExitCode.NOT_COMPARABLE: Verdict.NOT_COMPARABLE,
}


class GradedCheck(Protocol):
    """As much of a check as steps and reports need to know."""

    title: ClassVar[str]
    is_stored: ClassVar[bool]
    in_release: ClassVar[bool]

    @classmethod
    def of(cls, choice: CheckChoice) -> Self: ...

    @classmethod
    def command(cls) -> str: ...

    @classmethod
    def counted(cls, jobs: int) -> str: ...

    def grade(self, record: JobRecord, plan: Plan) -> Graded: ...

    def flags(self) -> list[str]: ...


KnownChecks = Mapping[str, type[GradedCheck]]
"""By kind, in the order of a release's steps."""

C = TypeVar("C", bound=GradedCheck)


def known_check(kind: str, known: Mapping[str, type[C]]) -> type[C]:
    if kind not in known:
        raise ThriceError(f'This thrice has no check called "{kind}". Upgrade thrice.')
    return known[kind]


def chosen_check(choice: CheckChoice, known: Mapping[str, type[C]]) -> C:
    return known_check(choice.kind, known).of(choice)


def steps_of(
    open_blob: BlobOpener,
    known: KnownChecks,
    *,
    first: Sweep | None = None,
    second: Sweep | None = None,
    earlier: Sweep | None = None,
    later: Sweep | None = None,
    checks: Iterable[Sweep] = (),
    ceilings: Ceilings | None = None,
    accepted: Sequence[Acceptance] = (),
    only: Sequence[str] = (),
    sink: ChangeSink | None = None,
) -> tuple[Step, ...]:
    """Every step, in order. One that lacks its sweeps or its ceilings is NOT_RUN.

    `earlier` is a sweep of the last release. Without one the comparison does not apply, and the
    release can still pass. It is compared with `later`, or else with the newer of the two sweeps.
    `only` names the repositories to compare, and `sink` gets their changes. Of `checks`, the last
    of each kind counts.
    """
    measured = [sweep for sweep in (first, second) if sweep]
    by_kind = {sweep.plan.checks.kind: sweep for sweep in checks}
    return (
        sweep_step(StepName.FIRST_SWEEP, first, known),
        sweep_step(StepName.SECOND_SWEEP, second, known),
        _drift(first, second, open_blob),
        _ceilings(measured, ceilings),
        _comparison(earlier, later or second or first, open_blob, accepted, only, sink),
        *(sweep_step(kind, by_kind.get(kind), known) for kind in known if known[kind].in_release),
    )


def diff_step(diff: Comparison | None) -> Step:
    """The one step of a diff. It has the command's verdict, which no ungraded row holds up."""
    if not diff:
        summary = "the other side of the diff is not in this store"
        return Step(name=StepName.COMPARISON, verdict=Verdict.ERROR, summary=summary)
    step = _step(StepName.COMPARISON, _rows(diff.repos), [])
    verdict = _VERDICT_OF[diff.exit_code]
    return step.model_copy(update={"verdict": verdict, "sweeps": (diff.before, diff.after)})


def sweep_step(name: str, sweep: Sweep | None, known: KnownChecks) -> Step:
    """The step that one sweep, of any kind, makes alone."""
    if not sweep:
        runs_it = known.get(name) or known[THREE_RUNS]
        # Only a release keeps the result of a check whose sweeps are not stored.
        command = runs_it.command() if runs_it.is_stored else "release"
        return _not_run(name, f"`thrice {command}` runs it")
    check, records = chosen_check(sweep.plan.checks, known), sweep.by_name()
    grades = {
        repo: check.grade(records[repo], sweep.plan) if repo in records else plain_grade(None)
        for repo in sweep.plan.conditions.repos
    }
    rows = [Row(name=repo, verdict=it.verdict, reason=it.reason) for repo, it in grades.items()]
    step = _step(name, rows, [sweep])
    if sweep.complete or step.verdict is Verdict.FAIL:
        return step
    summary = f"{step.summary}; the sweep is incomplete"
    return step.model_copy(update={"verdict": Verdict.ERROR, "summary": summary})


def _drift(first: Sweep | None, second: Sweep | None, open_blob: BlobOpener) -> Step:
    if not (first and second):
        return _not_run(StepName.DRIFT, "it takes two sweeps of one build")
    if not first.plan.runs_the_same_as(second.plan):
        return Step(
            name=StepName.DRIFT,
            verdict=Verdict.NOT_COMPARABLE,
            summary="the two sweeps are of different builds",
            sweeps=(first.id, second.id),
        )
    # Drift inside a job fails its sweep. If it repeats to the byte, the sweeps still agree.
    olds, news = _drifting(first), _drifting(second)
    alike = {name for name in olds if olds[name] == news.get(name)}
    rows = [
        Row(name=row.name, verdict=Verdict.PASS) if row.name in alike else row
        for row in _rows(compare(first, second, open_blob, examples=0).repos)
    ]
    return _step(StepName.DRIFT, rows, [first, second])


def _drifting(sweep: Sweep) -> dict[str, object]:
    """What each run wrote, in the jobs whose runs differ from each other."""
    return {
        record.name: [run.result for run in record.runs]
        for record in sweep.records
        if record.status is Status.DRIFT
    }


def _ceilings(sweeps: Sequence[Sweep], ceilings: Ceilings | None) -> Step:
    if not sweeps:
        return _not_run(StepName.CEILINGS, "it takes a sweep")
    if ceilings is None:
        return _not_run(StepName.CEILINGS, "no ceilings file was given")
    gradings = [grade(sweep, ceilings) for sweep in sweeps]
    rows = _worst_first(row for grading in gradings for row in _rows(grading.repos))
    worst = {row.name: row for row in reversed(rows)}
    step = _step(StepName.CEILINGS, [worst[name] for name in sorted(worst)], sweeps)
    apart = next((found for grading in gradings for found in grading.differences), None)
    advice = f"`thrice ceilings grade {sweeps[-1].id}` says what to do"
    summary = f"{step.summary} ({apart}; {advice})" if apart else step.summary
    return step.model_copy(update={"summary": summary})


def _comparison(
    earlier: Sweep | None,
    now: Sweep | None,
    open_blob: BlobOpener,
    accepted: Sequence[Acceptance],
    only: Sequence[str],
    sink: ChangeSink | None,
) -> Step:
    if not now:
        return _not_run(StepName.COMPARISON, "it takes a sweep")
    if not earlier:
        summary = "there is nothing earlier to compare with"
        return Step(name=StepName.COMPARISON, verdict=Verdict.NOT_APPLICABLE, summary=summary)
    comparison = compare(earlier, now, open_blob, accepted, only=only, examples=0, sink=sink)
    step = _step(StepName.COMPARISON, _rows(comparison.repos), [earlier, now])
    if step.verdict is Verdict.NOT_APPLICABLE:  # every repository is new
        return step.model_copy(update={"verdict": Verdict.NOT_COMPARABLE})
    return step


def _rows(repos: Iterable[ComparedRepo | GradedRepo]) -> list[Row]:
    return [Row(name=repo.name, verdict=repo.verdict, reason=repo.reason) for repo in repos]


def _worst_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: WORST_FIRST.index(row.verdict))


def _step(name: str, rows: Sequence[Row], sweeps: Sequence[Sweep]) -> Step:
    rows = _worst_first(rows)
    counts = Counter(row.verdict for row in rows)
    verdict = rows[0].verdict if rows else Verdict.ERROR
    if verdict is Verdict.UNSUPPORTED and counts.keys() - {verdict, Verdict.NOT_APPLICABLE}:
        verdict = Verdict.PARTIAL
    tally = ", ".join(f"{number} {it.replace('_', ' ')}" for it, number in counts.items())
    return Step(
        name=name,
        verdict=verdict,
        summary=tally or "it had nothing to check",
        sweeps=tuple(sweep.id for sweep in sweeps),
        counts=counts,
        rows=tuple(row for row in rows if row.verdict is not Verdict.PASS),
    )


def _not_run(name: str, why: str) -> Step:
    return Step(name=name, verdict=NOT_RUN, summary=f"not run: {why}")
