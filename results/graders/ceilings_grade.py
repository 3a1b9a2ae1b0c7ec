"""Grading a sweep's memory and instructions against the ceilings of its own shape."""

from pathlib import Path

from thrice.results.graders.ceilings_pin import limit_above
from thrice.results.records.base import Record
from thrice.results.records.ceilings import Ceilings, Limit, Section, write_limits
from thrice.results.records.earlier_heaps import with_sliver
from thrice.results.records.job import PROGRAM_RSS, JobRecord, RunKind, are_alike
from thrice.results.records.measures import Measure
from thrice.results.records.shape import Difference, condition_differences, differences
from thrice.results.records.sweep import ExitCode, Sweep
from thrice.results.records.verdict import Verdict, exit_code_of, trouble_with


class Reading(Record):
    measure: Measure
    value: float | None
    ceiling: float
    headroom_pct: float | None
    """Negative above the ceiling."""
    could_be: float | None = None
    """A lower ceiling that this sweep would justify."""
    facts: int | None = None
    """What the allocations were divided by: the facts now, or when pinned if those were more."""


class GradedRepo(Record):
    name: str
    verdict: Verdict
    reason: str | None = None
    section: int | None = None
    readings: tuple[Reading, ...] = ()
    facts_change_pct: float | None = None
    allocations_change_pct: float | None = None


class Grading(Record):
    sweep: str
    repos: tuple[GradedRepo, ...]
    differences: tuple[Difference, ...] = ()
    """From the nearest shape in the file, when something was not comparable."""

    @property
    def exit_code(self) -> ExitCode:
        return exit_code_of(repo.verdict for repo in self.repos)


def grade(sweep: Sweep, ceilings: Ceilings) -> Grading:
    shape, records = sweep.shape, sweep.by_name()
    apart = [condition_differences(section.conditions, shape) for section in ceilings.shape]
    matching = [position for position, found in enumerate(apart) if not found]
    rows, found = [], [] if matching else min(apart, key=len, default=[])
    for name in shape.repos:
        record = records.get(name)
        nodes = {position: _node_differences(ceilings, position, record) for position in matching}
        position = next((position for position in matching if not nodes[position]), None)
        if position is None:
            found += [d for d in min(nodes.values(), key=len, default=[]) if d not in found]
            reason = "another shape" if ceilings.shape else "the file has no ceilings"
            rows.append(GradedRepo(name=name, verdict=Verdict.NOT_COMPARABLE, reason=reason))
        elif trouble := trouble_with(record):
            rows.append(GradedRepo(name=name, verdict=trouble[0], reason=trouble[1]))
        elif record:
            rows.append(_grade_repo(record, ceilings.shape[position], position))
    return Grading(sweep=sweep.id, repos=tuple(rows), differences=tuple(found))


def tighten(grading: Grading, ceilings: Ceilings, path: Path) -> int:
    """Lower the ceilings that could come down, in repositories that pass. Returns how many."""
    lowered = {}
    for repo in grading.repos:
        for reading in repo.readings if repo.verdict is Verdict.PASS else ():
            if (
                reading.could_be is not None
                and reading.value is not None
                and repo.section is not None
            ):
                old = ceilings.shape[repo.section].repos[repo.name].limits[reading.measure]
                key = (repo.section, repo.name, reading.measure)
                lowered[key] = Limit(
                    ceiling=reading.could_be,
                    seen=reading.value,
                    margin_pct=old.margin_pct,
                    tightened_by=grading.sweep,
                    facts=reading.facts,
                )
    if lowered:
        write_limits(path, lowered)
    return len(lowered)


def _node_differences(
    ceilings: Ceilings, position: int, record: JobRecord | None
) -> list[Difference]:
    pinned = ceilings.shape[position].node_of(record.name) if record else None
    return (
        differences(pinned, record.node.shape, "node") if pinned and record and record.node else []
    )


def _grade_repo(record: JobRecord, section: Section, position: int) -> GradedRepo:
    pinned, counted = section.repos[record.name], with_sliver(record)
    then, now = section.heap_methods_of(record.name), counted.heap_methods
    is_unlike = bool(then and now) and not are_alike(then, now)
    left_out = [it for it in pinned.limits if is_unlike and it.is_of_the_heap]
    readings = [
        _read(counted, measure, limit, limit.facts or pinned.facts)
        for measure, limit in pinned.limits.items()
        if measure not in left_out
    ]
    over = [r.measure.label for r in readings if r.value is not None and r.value > r.ceiling]
    unmeasured = [reading.measure.label for reading in readings if reading.value is None]
    verdict, reason = Verdict.PASS, None
    if over:
        verdict, reason = Verdict.FAIL, f"above the ceiling: {', '.join(over)}"
    elif left_out:
        verdict = Verdict.NOT_COMPARABLE
        reason = f"its heap is measured by {'+'.join(now)}, and was pinned by {'+'.join(then)}"
    elif unmeasured:
        verdict, reason = Verdict.ERROR, f"not measured: {', '.join(unmeasured)}"
    elif not readings:
        verdict, reason = Verdict.ERROR, "it has no ceiling; pin a sweep in which it ends well"
    elif Measure.PEAK_RSS not in pinned.limits and not _heap_explains_rss(record):
        verdict = Verdict.ERROR
        reason = "its RSS is far above its heap, and has no ceiling; pin the ceilings again"
    return GradedRepo(
        name=record.name,
        verdict=verdict,
        reason=reason,
        section=position,
        readings=tuple(readings),
        facts_change_pct=_change_pct(pinned.facts, record.facts),
        allocations_change_pct=_change_pct(pinned.allocations, record.allocations(RunKind.COLD)),
    )


def _heap_explains_rss(record: JobRecord) -> bool:
    """Whether a ceiling for the heap bounds the RSS too, allowing for code and fragmentation."""
    return (record.peak_rss_bytes or 0) <= 2 * ((record.peak_heap_bytes or 0) + PROGRAM_RSS)


def _read(record: JobRecord, measure: Measure, limit: Limit, facts: int | None) -> Reading:
    value = measure.of(record, facts)
    if value is None:
        return Reading(measure=measure, value=None, ceiling=limit.ceiling, headroom_pct=None)
    lower = limit_above(measure, value, limit.margin_pct, record).ceiling
    # A drop within the margin is as likely to be luck, and following it would cause false alarms.
    worth_it = lower * (1 + limit.margin_pct / 100) < limit.ceiling
    return Reading(
        measure=measure,
        value=measure.rounded(value),
        ceiling=limit.ceiling,
        headroom_pct=round(100 * (1 - value / limit.ceiling), 2) if limit.ceiling else None,
        could_be=lower if worth_it else None,
        facts=max(record.facts or 0, facts or 0) if measure.is_per_fact else None,
    )


def _change_pct(before: float | None, after: float | None) -> float | None:
    return round(100 * (after / before - 1), 2) if before and after is not None else None
