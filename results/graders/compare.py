"""Two sweeps, by repository, language and kind of fact. No gain can hide a loss."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from thrice.results.blobs import BlobOpener, lines_of
from thrice.results.drift import drift_between
from thrice.results.graders.accepted import Acceptance
from thrice.results.graders.fact_changes import Change, Facts, Group, Grouper
from thrice.results.graders.verdict import Verdict, exit_code_of, trouble_with
from thrice.results.model import Record
from thrice.results.records import Cause, Drift, JobRecord, Run
from thrice.results.shape import Difference, condition_differences, differences
from thrice.results.sweep import ExitCode, Sweep


class Count(Record):
    repo: str
    language: str
    kind: str
    before: int
    after: int
    accepted: str | None = None
    """The reason, for a decrease that was intended."""

    @property
    def drop(self) -> int:
        return max(self.before - self.after, 0)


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
    heap_ratio: float | None = None
    """Both only between equal shapes."""


class Comparison(Record):
    before: str
    after: str
    same_build: bool
    shape_differences: tuple[Difference, ...]
    repos: tuple[ComparedRepo, ...]
    counts: tuple[Count, ...]
    """Every count that changed, decreases first."""
    groups: tuple[Group, ...]
    unused_acceptances: tuple[Acceptance, ...]

    @property
    def exit_code(self) -> ExitCode:
        """A restricted sweep may be compared with a full one, on what they share."""
        compared = [r.verdict for r in self.repos if r.verdict is not Verdict.NOT_COMPARABLE]
        return exit_code_of(compared or [Verdict.NOT_COMPARABLE])


def compare(
    before: Sweep,
    after: Sweep,
    open_blob: BlobOpener,
    accepted: Sequence[Acceptance] = (),
    *,
    examples: int = 10,
) -> Comparison:
    old_shape, new_shape = before.shape, after.shape
    apart = condition_differences(old_shape, new_shape)
    # Under another sandbox or base system, the same recipe can install a different program.
    same_build = before.plan.subject.is_same_build(after.plan.subject) and (
        (old_shape.sandbox, old_shape.base) == (new_shape.sandbox, new_shape.base)
    )
    olds, news = before.by_name(), after.by_name()
    names = list({**old_shape.repos, **new_shape.repos})
    obstacles = {
        name: _obstacle(name, before, after, olds.get(name), news.get(name)) for name in names
    }
    pairs = {name: (olds[name], news[name]) for name in names if not obstacles[name]}
    counts, unused = _accept(
        [c for pair in pairs.values() for c in changed_counts(*pair)], accepted
    )
    grouper, rows = Grouper(examples), []
    for name in names:
        if obstacle := obstacles[name]:
            rows.append(ComparedRepo(name=name, verdict=obstacle[0], reason=obstacle[1]))
            continue
        old, new = pairs[name]
        sides = [
            _facts(sweep, record, open_blob) for sweep, record in ((before, old), (after, new))
        ]
        differing = _outputs_differing(old.runs[0], new.runs[0])
        tally: Counter[Change] = Counter()
        if differing and sides[0] and sides[1]:
            tally = grouper.add(name, sides[0], sides[1])
        drift = (
            drift_between(old.runs[0], new.runs[0], Cause.SWEEPS, open_blob) if same_build else []
        )
        drops = [c for c in counts if c.repo == name and c.drop and not c.accepted]
        verdict, reason = _judge(old, new, drift, drops, differing)
        alike = not apart and old.node and new.node and old.node.shape == new.node.shape
        rows.append(
            ComparedRepo(
                name=name,
                verdict=verdict,
                reason=reason,
                facts_before=old.facts,
                facts_after=new.facts,
                added=tally[Change.ADDED] + tally[Change.FILES_GAINED],
                removed=tally[Change.REMOVED] + tally[Change.FILES_LOST],
                changed=tally[Change.CHANGED],
                outputs_differing=differing,
                drift=tuple(drift),
                time_ratio=_ratio(old.runs[0].wall_s, new.runs[0].wall_s) if alike else None,
                heap_ratio=_ratio(old.peak_heap_bytes, new.peak_heap_bytes) if alike else None,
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
        counts=tuple(sorted(counts, key=lambda c: (bool(c.accepted), -c.drop, c.before - c.after))),
        groups=tuple(grouper.groups()),
        unused_acceptances=tuple(unused),
    )


def changed_counts(old: JobRecord, new: JobRecord) -> Iterator[Count]:
    for language in sorted(old.fact_counts.keys() | new.fact_counts.keys()):
        was, now = old.fact_counts.get(language, {}), new.fact_counts.get(language, {})
        for kind in sorted(was.keys() | now.keys()):
            before, after = was.get(kind, 0), now.get(kind, 0)
            if before != after:
                yield Count(repo=old.name, language=language, kind=kind, before=before, after=after)


def _obstacle(
    name: str, before: Sweep, after: Sweep, old: JobRecord | None, new: JobRecord | None
) -> tuple[Verdict, str] | None:
    for sweep in (before, after):
        if name not in sweep.plan.conditions.repos:
            return Verdict.NOT_COMPARABLE, f"not in {sweep.id}"
    if old and new and old.runs and new.runs and old.pin != new.pin:
        return Verdict.NOT_COMPARABLE, "pinned to other content"
    if not (new and new.runs and new.runs[0].outputs):
        return trouble_with(new)
    if not (old and old.runs and old.runs[0].outputs) and (trouble := trouble_with(old)):
        verdict = Verdict.ERROR if trouble[0] is Verdict.ERROR else Verdict.NOT_COMPARABLE
        return trouble_with(new) or (verdict, f"in {before.id}, {trouble[1]}")
    return None


def _accept(
    counts: list[Count], accepted: Sequence[Acceptance]
) -> tuple[list[Count], list[Acceptance]]:
    unused = []
    for entry in accepted:
        matched = {
            index: count
            for index, count in enumerate(counts)
            if count.drop
            and not count.accepted
            and entry.matches(count.repo, count.language, count.kind)
        }
        total = sum(count.drop for count in matched.values())
        if not matched or total > (entry.at_most or total):
            unused.append(entry)
            continue
        for index, count in matched.items():
            counts[index] = count.model_copy(update={"accepted": entry.reason})
    return counts, unused


def _facts(sweep: Sweep, record: JobRecord, open_blob: BlobOpener) -> Facts | None:
    layout = sweep.plan.subject.facts
    output = record.runs[0].output(layout.file) if layout else None
    if not layout or not output:
        return None
    link = sweep.plan.source_links.get(record.name)
    return Facts(lines=partial(lines_of, open_blob, output), layout=layout, link=link)


def _outputs_differing(old: Run, new: Run) -> tuple[str, ...]:
    was, now = ({output.name: output.sha256 for output in run.outputs} for run in (old, new))
    return tuple(name for name in {**was, **now} if was.get(name) != now.get(name))


def _judge(
    old: JobRecord,
    new: JobRecord,
    drift: Sequence[Drift],
    drops: Sequence[Count],
    differing: Sequence[str],
) -> tuple[Verdict, str | None]:
    if drift:
        outputs = ", ".join(found.output for found in drift)
        return Verdict.FAIL, f"two sweeps of one build differ in {outputs}"
    if drops:
        lost = [f"{count.drop:,} {count.language} {count.kind}" for count in drops]
        return Verdict.FAIL, f"lost {', '.join(lost[:4])}{', ...' if len(lost) > 4 else ''}"
    if trouble := trouble_with(new):
        return trouble
    if differing and (old.facts is None or new.facts is None):
        return Verdict.ERROR, "the outputs differ, and without [facts] a loss cannot be ruled out"
    return Verdict.PASS, None


def _ratio(before: float | None, after: float | None) -> float | None:
    return round(after / before, 4) if before and after is not None else None
