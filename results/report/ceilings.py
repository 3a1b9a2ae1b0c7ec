"""Ceilings as pinned, and a sweep as graded against them."""

from collections.abc import Iterator
from pathlib import Path

from thrice.results.graders.ceilings_grade import GradedRepo, Grading, Reading
from thrice.results.graders.ceilings_pin import Pinned
from thrice.results.records.measures import Measure
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.support.text import plural


def pinned_blocks(pinned: Pinned, path: Path) -> Iterator[Block]:
    yield Line(f"Pinned shape {pinned.section.id} in {path}", "bold")
    yield Table(
        ("repository", "measure", ">seen", ">margin", ">ceiling"),
        [
            (
                name,
                m.label,
                _figure(m, limit.seen),
                f"{limit.margin_pct:g}%",
                _figure(m, limit.ceiling),
            )
            for name, repo in pinned.section.repos.items()
            for m, limit in repo.limits.items()
        ],
    )
    for name, reason in pinned.unpinned.items():
        yield Line(f"{name} was not pinned: {reason}", "yellow")


def grading_blocks(grading: Grading, tightened: int | None, pin: str) -> Iterator[Block]:
    """`pin` is the command that would pin this sweep in the same file."""
    yield Line(f"Sweep {grading.sweep} against its ceilings", "bold")
    yield Table(
        (
            "repository",
            "verdict",
            ">facts",
            ">allocations",
            "measure",
            ">now",
            ">ceiling",
            ">headroom",
        ),
        [row for repo in grading.repos for row in _rows(repo)],
    )
    for repo in grading.repos:
        if repo.reason and not (grading.differences and repo.verdict is Verdict.NOT_COMPARABLE):
            yield Line(f"{repo.name}: {repo.reason}", outcome(repo.verdict).style)
    if grading.differences:
        yield Line("Not comparable. These differ from the nearest shape in the file:", "yellow")
        yield from (Line(f"  {difference}") for difference in grading.differences[:20])
    if any(it.field == "node.cpu_model" for it in grading.differences):
        yield Line(
            "Where the CPU varies from run to run, as on hosted runners, gate with `thrice diff`. "
            "It runs both builds on one machine, and needs no ceilings."
        )
    if any(repo.verdict is Verdict.NOT_COMPARABLE for repo in grading.repos):
        yield Line(f"If this build is good and the change is here to stay, pin it: {pin}")
    loose = [
        Line(f"  {repo.name}: {r.measure.label}, to {_figure(r.measure, r.could_be)}")
        for repo in grading.repos
        for r in repo.readings
        if r.could_be is not None and repo.verdict is Verdict.PASS
    ]
    if tightened is not None:
        yield Line(f"Lowered {plural(tightened, 'ceiling')}.")
    elif loose:
        yield Line(f"{plural(len(loose), 'ceiling')} could come down, with --tighten:")
    yield from loose
    yield Line(figures.tally(repo.verdict for repo in grading.repos), "bold")


def _rows(repo: GradedRepo) -> Iterator[tuple[str | Line, ...]]:
    changes = map(figures.change, (repo.facts_change_pct, repo.allocations_change_pct))
    lead: tuple[str | Line, ...] = (repo.name, outcome(repo.verdict), *changes)
    for cells in [_cells(reading) for reading in repo.readings] or [("",) * 4]:
        yield (*lead, *cells)
        lead = ("",) * len(lead)


def _cells(reading: Reading) -> tuple[str | Line, ...]:
    measure, headroom = reading.measure, reading.headroom_pct
    return (
        measure.label,
        _figure(measure, reading.value),
        _figure(measure, reading.ceiling),
        Line(figures.change(headroom), "bold red" if (headroom or 0) < 0 else ""),
    )


def _figure(measure: Measure, value: float | None) -> str:
    if measure.is_size or value is None:
        return figures.size(value)
    return f"{value:,.1f}".removesuffix(".0")
