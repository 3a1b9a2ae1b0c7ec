"""Setting ceilings from sweeps of one build under one shape."""

from collections.abc import Sequence
from pathlib import Path

from thrice.results.errors import ThriceError
from thrice.results.records.base import Record
from thrice.results.records.ceilings import (
    Limit,
    RepoCeilings,
    Section,
    read_ceilings,
    write_section,
)
from thrice.results.records.job import HeapMethod, JobRecord, RunKind, are_alike
from thrice.results.records.measures import PREFERENCES, Measure
from thrice.results.records.noise import SPREADS_ALLOWED, Allowance, spread_pct
from thrice.results.records.shape import condition_differences, differences
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import NotComparableError, trouble_in_figures


class Pinned(Record):
    section: Section
    unpinned: dict[str, str]
    """Repositories that did not end well in every sweep, with the reason."""


def pin_to_file(sweeps: Sequence[Sweep], path: Path) -> Pinned:
    """Write the section for these sweeps' shape, and leave other shapes' sections alone."""
    pinned = calibrate(sweeps)
    section, sections = pinned.section, read_ceilings(path).shape if path.exists() else ()
    position = next((i for i, old in enumerate(sections) if _same_shape(old, section)), None)
    if position is not None:
        kept = {name: sections[position].repos[name] for name in pinned.unpinned}
        section = section.model_copy(update={"repos": section.repos | kept})
    write_section(path, section, position)
    return Pinned(section=section, unpinned=pinned.unpinned)


def calibrate(sweeps: Sequence[Sweep]) -> Pinned:
    sweeps = list({sweep.id: sweep for sweep in sweeps}.values())
    _require_alike(sweeps)
    shape, build = sweeps[0].shape, sweeps[0].plan.subject
    records, repos, unpinned = [sweep.by_name() for sweep in sweeps], {}, {}
    for name, repo in shape.repos.items():
        seen = [by_name[name] for by_name in records]
        node = None if shape.node or not seen[0].node else seen[0].node.shape
        entry = RepoCeilings(pin=repo.pin, memory_bytes=repo.memory_bytes, node=node)
        if trouble := next(filter(None, map(trouble_in_figures, seen)), None):
            repos[name], unpinned[name] = entry, trouble[1]
            continue
        figures = {
            "sweeps": tuple(sweep.id for sweep in sweeps),
            "build": f"{build} {build.key}",
            "facts": seen[0].facts,
            "allocations": seen[0].allocations(RunKind.COLD),
            "heap_methods": seen[0].heap_methods,
            "limits": limits_for(seen),
        }
        repos[name] = entry.model_copy(update=figures)
    if len(unpinned) == len(repos):
        causes = "\n".join(f"  {name}: {reason}" for name, reason in unpinned.items())
        raise ThriceError(f"No repository was ok, so there is nothing to pin:\n{causes}")
    section = Section.model_validate({**dict(shape), "id": shape.id, "repos": repos})
    return Pinned(section=section, unpinned=unpinned)


def limit_above(measure: Measure, seen: float, margin_pct: float, record: JobRecord) -> Limit:
    is_sampled = measure is Measure.PEAK_RSS or record.heap_methods != (HeapMethod.MALLOC,)
    least = measure.allowance(record).least if measure.is_size and is_sampled else 0
    ceiling = measure.rounded(Allowance(margin_pct, least).above(seen))
    return Limit(ceiling=ceiling, seen=measure.rounded(seen), margin_pct=margin_pct)


def limits_for(records: Sequence[JobRecord]) -> dict[Measure, Limit]:
    """A heap that was measured now in one way and now in another gets none."""
    limits, first = {}, records[0]
    is_one_way = all(are_alike(first.heap_methods, it.heap_methods) for it in records)
    for choices in PREFERENCES:
        for measure in choices:
            values = [value for record in records if (value := measure.of(record)) is not None]
            if len(values) == len(records) and (is_one_way or not measure.is_of_the_heap):
                margin = max(measure.allowance(first).percent, SPREADS_ALLOWED * spread_pct(values))
                limits[measure] = limit_above(measure, max(values), round(margin, 1), first)
                break
    return limits


def _require_alike(sweeps: Sequence[Sweep]) -> None:
    first = sweeps[0]
    for sweep in sweeps:
        if not sweep.complete:
            raise ThriceError(
                f"Sweep {sweep.id} is incomplete and cannot be pinned. "
                f"Finish it with `thrice sweep --resume {sweep.id}`."
            )
    for sweep in sweeps[1:]:
        found = condition_differences(first.shape, sweep.shape)
        for one, other in zip(
            first.records, map(sweep.by_name().get, first.by_name()), strict=True
        ):
            if not found and one.node and other and other.node:
                found = differences(one.node.shape, other.node.shape, "node")
        if found:
            listed = "\n".join(f"  {difference}" for difference in found[:12])
            raise NotComparableError(f"{sweep.id} has another shape than {first.id}:\n{listed}")
        if not first.plan.subject.is_same_build(sweep.plan.subject):
            raise ThriceError(
                f"{first.id} and {sweep.id} ran different builds of the subject, so their spread "
                "is not noise. Pin sweeps of one build."
            )


def _same_shape(one: Section, other: Section) -> bool:
    return one.conditions == other.conditions and all(
        one.node_of(name) == other.node_of(name) for name in one.repos
    )
