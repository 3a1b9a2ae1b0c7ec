"""For each failure: what differed or was lost, the ends of its logs, and how to repeat it."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.graders.ceilings_grade import Reading, grade
from thrice.results.graders.compare import compare
from thrice.results.records.changes import Change
from thrice.results.records.comparison import Count, Group
from thrice.results.records.job import Blob, Drift, JobRecord
from thrice.results.records.release import Row, Step, StepName
from thrice.results.records.sweep import Plan
from thrice.results.records.verdict import Verdict
from thrice.results.report.site.contents import Contents
from thrice.results.store.sweeps import Store
from thrice.results.support.text import MIB

LOG_END = 1500
MOST_RUNS = 6
MOST_GROUPS = 8
EXAMPLES = 5


@dataclass(frozen=True)
class Log:
    title: str
    text: str


@dataclass(kw_only=True)
class Failure:
    row: Row
    steps: list[str]
    """One crash fails every step that needs its record, and is shown once."""
    drift: list[Drift] = field(default_factory=list)
    losses: list[Count] = field(default_factory=list)
    lost: list[Group] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    logs: list[Log] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)
    unreadable: ThriceError | None = None


def failures_of(contents: Contents, store: Store) -> list[Failure]:
    found: dict[Row, Failure] = {}
    for step in contents.steps:
        for row in step.rows:
            if row in found:
                found[row].steps.append(step.name)
            elif row.verdict in (Verdict.FAIL, Verdict.ERROR):
                found[row] = failure = Failure(row=row, steps=[step.name])
                try:
                    _explain(failure, step, contents, store)
                except StoreUnavailableError:
                    raise
                except ThriceError as error:
                    failure.unreadable = error
    return sorted(found.values(), key=lambda it: it.row.verdict is not Verdict.FAIL)


def repeating(plan: Plan, command: str, flags: Sequence[str] = (), name: str | None = None) -> str:
    """Every condition is spelled out, since a settings file could change the defaults."""
    asked = plan.invocation
    words = [
        *("thrice", command, "--subject", asked.subject, "--corpus", asked.corpus),
        *(("--repos", name) if name else ()),
        *("--memory", _size(asked.memory_bytes)),
        *("--cpus", str(asked.cpus), "--timeout", f"{asked.timeout_s:g}"),
        *("--disk", _size(asked.disk_bytes), "--sandbox", asked.sandbox),
        *(() if asked.probe else ("--no-probe",)),
    ]
    return shlex.join([*words, *flags])


def _size(size: int) -> str:
    return str(size) if size % MIB else f"{size // MIB}MiB"


def _explain(failure: Failure, step: Step, contents: Contents, store: Store) -> None:
    name, where = failure.row.name, f"--store {shlex.quote(store.location)}"
    if (kind := contents.checks.get(step.name)) and not kind.is_stored:
        # No store keeps its records, and a job of it need not be a repository.
        failure.commands["Run them again"] = repeating(contents.sweep.plan, kind.command())
        return
    if not step.sweeps or not contents.sweeps.keys() >= set(step.sweeps):
        raise ThriceError("Its sweep is not in this store.")
    sweeps = [contents.sweeps[it] for it in step.sweeps]
    sweep = sweeps[-1]
    check = contents.check_of(sweep.plan)
    failure.commands["Run it again"] = repeating(sweep.plan, check.command(), check.flags(), name)
    if step.name == StepName.CEILINGS and contents.ceilings:
        for candidate in sweeps:
            graded = grade(candidate, contents.ceilings).repos
            if it := next((r for r in graded if r.name == name and r.reason), None):
                sweep, failure.readings = candidate, list(it.readings)
        # A sweep of one repository has another shape, so it cannot be graded in this one's place.
        failure.commands["Grade it again"] = f"thrice ceilings grade {sweep.id} {where}"
    elif len(sweeps) == 2:
        failure.commands["Compare again"] = f"thrice compare {' '.join(step.sweeps)} {where}"
        before, after = sweeps
        # Only facts are lost. What became of other outputs is on the page of changes.
        has_facts = after.plan.subject.output_kind is OutputKind.FACTS
        if has_facts or before.plan.runs_the_same_as(after.plan):
            comparison = compare(before, after, store.open_blob, only=[name], examples=EXAMPLES)
            failure.drift += [drift for repo in comparison.repos for drift in repo.drift]
        if has_facts:
            failure.losses = [it for it in comparison.counts if it.went]
            gone = (Change.FILES_LOST, Change.REMOVED)
            failure.lost = [it for it in comparison.groups if it.change in gone][:MOST_GROUPS]
    if record := sweep.by_name().get(name):
        failure.drift += record.drift
        failure.commands["Whole logs"] = f"thrice logs {sweep.id} {shlex.quote(name)} {where}"
        failure.logs += _logs(record, store)


def _logs(record: JobRecord, store: Store) -> Iterator[Log]:
    for run in (*record.runs, *record.trials)[-MOST_RUNS:]:
        for stream, blob in (("stdout", run.stdout), ("stderr", run.stderr)):
            if blob and blob.size:
                title = f"{run.label} run, exit code {run.exit_code}, {stream}"
                yield Log(title, _end_of(blob, store))


def _end_of(blob: Blob, store: Store) -> str:
    with store.open_blob(blob) as stream:
        text = stream.read().decode(errors="replace").rstrip()
    if len(text) <= LOG_END:
        return text
    torn, _, whole_lines = text[-LOG_END:].partition("\n")
    return f"...\n{whole_lines or torn}"
