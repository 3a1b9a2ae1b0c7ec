"""Each repository's status and figures, and what went wrong."""

from collections.abc import Iterator
from statistics import fmean

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.records.job import JobRecord, RunKind
from thrice.results.records.shape import SandboxKind
from thrice.results.records.sweep import Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.report.sweeps import drift_blocks, package_lines, ways_of_measuring
from thrice.results.support.text import format_size, plural

_COUNTED = {
    OutputKind.FACTS: "facts",
    OutputKind.DIAGNOSTICS: "diagnostics",
    OutputKind.TREE: "files changed",
}


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    shape = sweep.shape
    isolation = "" if shape.sandbox is SandboxKind.DOCKER else " (not isolated)"
    yield Line(f"Sweep {sweep.id}: {sweep.plan.subject}", "bold")
    yield Line(
        f"Shape {shape.id}: {shape.sandbox}{isolation}, {format_size(shape.memory_bytes)}, "
        f"{plural(shape.cpus, 'core')}, {ways_of_measuring(sweep)}"
    )
    is_counted = sweep.plan.invocation.instructions
    yield from package_lines(sweep.plan.subject)
    yield Table(
        (
            "repository",
            "status",
            f">{_COUNTED[sweep.plan.subject.output_kind]}",
            ">cold",
            ">warm",
            ">peak heap",
            "by",
            ">peak RSS",
            ">allocations",
            *[">instructions"] * is_counted,
        ),
        [_row(record, is_counted) for record in sweep.records],
    )
    for record in sweep.records:
        if record.reason:
            yield Line(f"{record.name}: {record.reason}", outcome(record.status).style)
            yield from drift_blocks(record.drift)


def _row(record: JobRecord, is_counted: bool) -> tuple[str | Line, ...]:
    def wall(kind: RunKind) -> str:
        walls = [run.wall_s for run in record.runs if run.kind is kind]
        return figures.seconds(fmean(walls) if walls else None)

    return (
        record.name,
        outcome(record.status),
        figures.count(record.facts),
        wall(RunKind.COLD),
        wall(RunKind.WARM),
        figures.size(record.peak_heap_bytes),
        "+".join(record.heap_methods),
        figures.size(record.peak_rss_bytes),
        figures.count(record.allocations(RunKind.COLD)),
        *[figures.count(record.instructions(RunKind.COLD))] * is_counted,
    )
