"""One sweep, and a list of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from thrice.cli.output import Block, Grid, Line, outcome
from thrice.cli.views import figures
from thrice.results.drift import meaning
from thrice.results.graders.kinds import GRADERS
from thrice.results.records import Drift, JobRecord, RunKind
from thrice.results.shape import SandboxKind
from thrice.results.sweep import SubjectBuild, Sweep
from thrice.results.text import format_size, plural


def sweep_document(sweep: Sweep) -> dict[str, object]:
    return {
        **sweep.plan.model_dump(exclude={"conditions", "source_links"}),
        "complete": sweep.complete,
        "finished_at": sweep.finished_at,
        "shape": sweep.shape,
        "pending": sweep.pending,
        "repos": sweep.records,
    }


def sweep_blocks(sweep: Sweep) -> Iterator[Block]:
    shape = sweep.shape
    isolation = "" if shape.sandbox is SandboxKind.DOCKER else " (not isolated)"
    yield Line(f"Sweep {sweep.id}: {sweep.plan.subject}", "bold")
    yield Line(
        f"Shape {shape.id}: {shape.sandbox}{isolation}, {format_size(shape.memory_bytes)}, "
        f"{plural(shape.cpus, 'core')}, heap probe {shape.heap_probe}"
    )
    yield from package_lines(sweep.plan.subject)
    yield Grid(
        (
            "repository",
            "status",
            ">facts",
            ">cold",
            ">warm",
            ">peak heap",
            ">peak RSS",
            ">allocations",
        ),
        [_row(record) for record in sweep.records],
    )
    for record in sweep.records:
        if record.reason:
            yield Line(f"{record.name}: {record.reason}", outcome(record.status).style)
            yield from drift_blocks(record.drift)
    yield from closing_blocks(sweep)


def package_lines(build: SubjectBuild, lead: str = "Built with") -> Iterator[Line]:
    if packages := (*build.packages, *(build.system_packages or ())):
        yield Line(f"{lead} {', '.join(packages)}", "dim")


def _outcomes(sweep: Sweep) -> list[str]:
    """A word for each record: its verdict in a check, and otherwise its status."""
    if grade := GRADERS.get(sweep.plan.checks.kind):
        return [grade(record, sweep.plan).verdict for record in sweep.records]
    return [record.status for record in sweep.records]


def closing_blocks(sweep: Sweep) -> Iterator[Block]:
    """What every report ends with: notes, the tally, and how to finish the sweep."""
    notes: dict[str, list[str]] = {}
    for record in sweep.records:
        for note in _notes(record):
            notes.setdefault(note, []).append(record.name)
    for note, names in notes.items():
        yield Line(f"{figures.some(names)}: {note}", "dim")
    yield Line(figures.tally(_outcomes(sweep)) or "No records", "bold")
    if not sweep.complete:
        yield Line(
            f"Incomplete: {sweep.plan.checks.kind.counted(len(sweep.pending))} to go. "
            "If it is not still running, finish it with "
            f"`thrice {sweep.plan.checks.kind.command} --resume {sweep.id}`.",
            "yellow",
        )


def drift_blocks(drifts: Sequence[Drift]) -> Iterator[Block]:
    for drift in drifts:
        how = "only the order differs"
        if not drift.order_only:
            how = f"{plural(drift.removed, 'line')} went, {drift.added:,} came"
        yield Line(f"  {drift.output}, {drift.first} against {drift.second}: {how}")
        if drift.changed_files:
            yield Line(f"    {meaning(drift.cause)}: {', '.join(drift.changed_files)}")
        yield from (Line(f"    - {line}", "red") for line in drift.removed_lines)
        yield from (Line(f"    + {line}", "green") for line in drift.added_lines)


def facts_blocks(sweep: Sweep) -> Iterator[Block]:
    yield Grid(
        ("repository", "language", "kind", ">facts"),
        [
            (record.name, language, kind, figures.count(number))
            for record in sweep.records
            for language, kinds in record.fact_counts.items()
            for kind, number in kinds.items()
        ],
    )


def list_document(sweeps: Sequence[Sweep]) -> list[dict[str, object]]:
    return [
        {
            "id": sweep.id,
            "complete": sweep.complete,
            "command": sweep.plan.command,
            "started_at": sweep.plan.started_at,
            "subject": str(sweep.plan.subject),
            "shape": sweep.shape.id,
            "repos": len(sweep.plan.conditions.repos),
            "statuses": Counter(record.status for record in sweep.records),
        }
        for sweep in sweeps
    ]


def list_blocks(sweeps: Sequence[Sweep], location: str) -> Iterator[Block]:
    yield Line(f"{plural(len(sweeps), 'sweep')} in {location}")
    yield Grid(
        ("sweep", "command", "subject", "shape", "state", "repositories"),
        [
            (
                sweep.id,
                sweep.plan.command,
                str(sweep.plan.subject),
                sweep.shape.id,
                outcome("complete" if sweep.complete else "incomplete"),
                figures.tally([*_outcomes(sweep), *("pending" for _ in sweep.pending)]),
            )
            for sweep in sweeps
        ],
    )


def _row(record: JobRecord) -> tuple[str | Line, ...]:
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
        figures.size(record.peak_rss_bytes),
        figures.count(record.allocations(RunKind.COLD)),
    )


def _notes(record: JobRecord) -> Iterator[str]:
    yield from record.notes
    if record.node and record.node.throttled:
        yield "The node was throttled, so times are high."
    if record.node and record.node.outside_load:
        yield "Other work ran on the job's cores, so times are high."
