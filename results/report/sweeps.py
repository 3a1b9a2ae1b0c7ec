"""The parts that the reports of all sweeps share."""

from collections.abc import Iterator, Sequence

from thrice.results.graders.drift import meaning
from thrice.results.records.job import Drift, JobRecord
from thrice.results.records.sweep import SubjectBuild, Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line
from thrice.results.support.text import plural


def sweep_document(sweep: Sweep) -> dict[str, object]:
    return {
        **sweep.plan.model_dump(exclude={"conditions", "source_links"}),
        "complete": sweep.complete,
        "finished_at": sweep.finished_at,
        "shape": sweep.shape,
        "pending": sweep.pending,
        "repos": sweep.records,
    }


def package_lines(build: SubjectBuild, lead: str = "Built with") -> Iterator[Line]:
    if packages := (*build.packages, *(build.system_packages or ())):
        yield Line(f"{lead} {', '.join(packages)}", "dim")


def note_lines(sweep: Sweep) -> Iterator[Line]:
    notes: dict[str, list[str]] = {}
    for record in sweep.records:
        for note in _notes(record):
            notes.setdefault(note, []).append(record.name)
    for note, names in notes.items():
        yield Line(f"{figures.some(names)}: {note}", "dim")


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


def _notes(record: JobRecord) -> Iterator[str]:
    yield from record.notes
    if record.reused_from:
        yield f"It was run by sweep {record.reused_from}."
    if record.node and record.node.throttled:
        yield "The node was throttled, so times are high."
    if record.node and record.node.outside_load:
        yield "Other work ran on the job's cores, so times are high."


def ways_of_measuring(sweep: Sweep) -> str:
    heaps = dict.fromkeys(method for record in sweep.records for method in record.heap_methods)
    nodes = [record.node.shape for record in sweep.records if record.node]
    counts = dict.fromkeys(node.instructions for node in nodes if node.instructions)
    said = f"heap by {'+'.join(heaps)}" if heaps else "no heap figure"
    return said + (f", instructions by {' and '.join(counts)}" if counts else "")
