"""Two sweeps, fact by fact. No gain can hide a loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thrice.results.errors import ThriceError, suggestion
from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.facts import TEXT, UNLABELLED
from thrice.results.graders.drift import drift_between
from thrice.results.graders.fact_changes import Facts, Group, Grouper, Tally
from thrice.results.records.accepted import Acceptance
from thrice.results.records.base import Record
from thrice.results.records.blobs import BlobOpener
from thrice.results.records.changes import ChangeSink
from thrice.results.records.job import Cause, Drift, JobRecord, Run, Status
from thrice.results.records.shape import Difference, HeapProbe, condition_differences, differences
from thrice.results.records.sweep import ExitCode, Sweep
from thrice.results.records.verdict import Verdict, exit_code_of, trouble_with
from thrice.results.support.text import plural


class Count(Record):
    repo: str
    language: str
    kind: str
    before: int
    after: int
    went: int = 0
    """Facts that are no longer there, however many others came."""
    accepted: str | None = None
    """The reason, for a loss that was intended."""

    @property
    def loss(self) -> str:
        if self.kind == TEXT:
            return f"{plural(self.went, 'line')} of text"
        labels = [it for it in (self.language, self.kind) if it != UNLABELLED]
        return " ".join([f"{self.went:,}", *labels]) if labels else plural(self.went, "fact")


class ComparedRepo(Record):
    name: str
    verdict: Verdict
    reason: str | None = None
    facts_before: int | None = None
    facts_after: int | None = None
    added: int = 0
    removed: int = 0
    changed: int = 0
    outputs_differing: tuple[str, ...] = ()
    drift: tuple[Drift, ...] = ()
    """Between two sweeps of one build."""
    time_ratio: float | None = None
    """Only from the paired rounds of an A/B. One run says little about time."""
    heap_ratio: float | None = None
    """From such rounds, or counted at malloc under equal shapes."""


class Comparison(Record):
    before: str
    after: str
    same_build: bool
    shape_differences: tuple[Difference, ...]
    repos: tuple[ComparedRepo, ...]
    counts: tuple[Count, ...]
    """Each one that changed or has facts that went, losses first."""
    groups: tuple[Group, ...]
    unused_acceptances: tuple[Acceptance, ...]

    @property
    def exit_code(self) -> ExitCode:
        verdicts = {repo.verdict for repo in self.repos} - {Verdict.NOT_APPLICABLE}
        return exit_code_of(verdicts or [Verdict.NOT_COMPARABLE])


@dataclass(frozen=True, kw_only=True)
class _Pair:
    """A repository whose two jobs can be held against each other."""

    old: JobRecord
    new: JobRecord
    tally: Tally | None
    """None if a side has no [facts]."""


def compare(
    before: Sweep,
    after: Sweep,
    open_blob: BlobOpener,
    accepted: Sequence[Acceptance] = (),
    *,
    only: Sequence[str] = (),
    examples: int = 10,
    sink: ChangeSink | None = None,
) -> Comparison:
    """`only` names the repositories to compare, by default all. `sink` gets every change."""
    old_shape, new_shape = before.shape, after.shape
    apart = condition_differences(old_shape, new_shape)
    same_build = before.plan.runs_the_same_as(after.plan)
    grouper = Grouper(examples)
    found = {
        name: _pair(name, before, after, open_blob, grouper) for name in _names(before, after, only)
    }
    pairs = [pair for pair in found.values() if isinstance(pair, _Pair)]
    counts, unused = _accept([count for pair in pairs for count in _counts(pair)], accepted)
    is_counted = not apart and old_shape.heap_probe is HeapProbe.MALLOC
    rows = []
    for name, pair in found.items():
        if not isinstance(pair, _Pair):
            rows.append(ComparedRepo(name=name, verdict=pair[0], reason=pair[1]))
            continue
        old, new, tally = pair.old, pair.new, pair.tally or Tally()
        drift = (
            drift_between(old.runs[0], new.runs[0], Cause.SWEEPS, open_blob) if same_build else []
        )
        losses = [it for it in counts if it.repo == name and it.went and not it.accepted]
        verdict, reason = _judge(pair, drift, losses, before.id)
        rows.append(
            ComparedRepo(
                name=name,
                verdict=verdict,
                reason=reason,
                facts_before=old.facts,
                facts_after=new.facts,
                added=tally.came,
                removed=tally.went.total(),
                changed=tally.changed,
                outputs_differing=_outputs_differing(old.runs[0], new.runs[0]),
                drift=tuple(drift),
                heap_ratio=_heap_ratio(old, new) if is_counted else None,
            )
        )
    if old_shape.node and new_shape.node:
        apart += differences(old_shape.node, new_shape.node, "node")
    return Comparison(
        before=before.id,
        after=after.id,
        same_build=same_build,
        shape_differences=tuple(apart),
        repos=tuple(rows),
        counts=tuple(sorted(counts, key=lambda c: (bool(c.accepted), -c.went, c.before - c.after))),
        groups=tuple(grouper.groups()),
        unused_acceptances=tuple(unused),
    )


def _names(before: Sweep, after: Sweep, only: Sequence[str]) -> list[str]:
    names = list({**before.plan.conditions.repos, **after.plan.conditions.repos})
    for name in only:
        if name not in names:
            raise ThriceError(f'Neither sweep has a repository "{name}". {suggestion(name, names)}')
    return [name for name in names if not only or name in only]


def _pair(
    name: str, before: Sweep, after: Sweep, open_blob: BlobOpener, grouper: Grouper
) -> _Pair | tuple[Verdict, str]:
    """Or the verdict on a repository that cannot be compared. A new failure always counts."""
    if name not in after.plan.conditions.repos:
        return Verdict.NOT_COMPARABLE, f"not in {after.id}"
    old, new = before.record(name), after.record(name)
    failure = trouble_with(new)
    if not (new and _wrote(new)):
        return failure or (Verdict.ERROR, "its record has no outputs")
    try:
        theirs = Facts.of(after, new, open_blob)
    except NoFactsError as error:
        return failure or (Verdict.FAIL, f"{Status.NO_OUTPUT}: its output {error}")
    if obstacle := _obstacle(name, before, after, new):
        return failure or obstacle
    assert old
    try:
        ours = Facts.of(before, old, open_blob)
    except NoFactsError as error:
        return failure or (Verdict.NOT_COMPARABLE, f"in {before.id}, its output {error}")
    return _Pair(old=old, new=new, tally=grouper.add(ours, theirs) if ours and theirs else None)


def _obstacle(name: str, before: Sweep, after: Sweep, new: JobRecord) -> tuple[Verdict, str] | None:
    tools = [sweep.plan.subject.name for sweep in (before, after)]
    if tools[0] != tools[1]:
        return Verdict.NOT_COMPARABLE, f"the sweeps are of two tools, {' and '.join(tools)}"
    if name not in before.plan.conditions.repos:
        return Verdict.NOT_APPLICABLE, f"not in {before.id}, so it has nothing to lose"
    old = before.record(name)
    if old and old.runs and old.pin != new.pin:
        return Verdict.NOT_COMPARABLE, "pinned to other content"
    if old and _wrote(old):
        return None
    verdict, reason = trouble_with(old) or (Verdict.ERROR, "its record has no outputs")
    verdict = Verdict.ERROR if verdict is Verdict.ERROR else Verdict.NOT_COMPARABLE
    return verdict, f"in {before.id}, {reason}"


def _wrote(record: JobRecord) -> bool:
    return bool(record.runs and record.runs[0].outputs)


def _counts(pair: _Pair) -> Iterator[Count]:
    if not pair.tally:
        return
    was, now = (
        {(language, kind): n for language, kinds in counts.items() for kind, n in kinds.items()}
        for counts in (pair.old.fact_counts, pair.new.fact_counts)
    )
    for labels in sorted({*was, *now, *pair.tally.went}):
        before, after, went = was.get(labels, 0), now.get(labels, 0), pair.tally.went[labels]
        if went or before != after:
            language, kind = labels
            yield Count(
                repo=pair.new.name,
                language=language,
                kind=kind,
                before=before,
                after=after,
                went=went,
            )


def _accept(
    counts: list[Count], accepted: Sequence[Acceptance]
) -> tuple[list[Count], list[Acceptance]]:
    unused = []
    for entry in accepted:
        matched = {
            index: count
            for index, count in enumerate(counts)
            if count.went
            and not count.accepted
            and entry.matches(count.repo, count.language, count.kind)
        }
        total = sum(count.went for count in matched.values())
        if not matched or total > (entry.at_most or total):
            unused.append(entry)
            continue
        for index, count in matched.items():
            counts[index] = count.model_copy(update={"accepted": entry.reason})
    return counts, unused


def _outputs_differing(old: Run, new: Run) -> tuple[str, ...]:
    was, now = ({output.name: output.sha256 for output in run.outputs} for run in (old, new))
    return tuple(name for name in {**was, **now} if was.get(name) != now.get(name))


def _judge(
    pair: _Pair, drift: Sequence[Drift], losses: Sequence[Count], old_id: str
) -> tuple[Verdict, str | None]:
    if drift:
        outputs = ", ".join(found.output for found in drift)
        return Verdict.FAIL, f"two sweeps of one build differ in {outputs}"
    reasons = []
    if losses:
        lost = [count.loss for count in losses]
        reasons.append(f"lost {', '.join(lost[:4])}{', ...' if len(lost) > 4 else ''}")
    if trouble := trouble_with(pair.new):
        reasons.append(trouble[1])
    if reasons:
        return trouble[0] if trouble and not losses else Verdict.FAIL, "; ".join(reasons)
    if not pair.tally and _outputs_differing(pair.old.runs[0], pair.new.runs[0]):
        return Verdict.ERROR, "the outputs differ, and without [facts] a loss cannot be ruled out"
    if pair.old.cold_runs_differ:
        return Verdict.NOT_COMPARABLE, f"in {old_id}, the cold runs differ, so a loss could hide"
    return Verdict.PASS, None


def _heap_ratio(old: JobRecord, new: JobRecord) -> float | None:
    """Not of a job that was cut short, which would look small."""
    alike = old.node and new.node and old.node.shape == new.node.shape
    if not (alike and old.status.ran_to_the_end and new.status.ran_to_the_end):
        return None
    before, after = old.peak_heap_bytes, new.peak_heap_bytes
    return round(after / before, 4) if before and after is not None else None
