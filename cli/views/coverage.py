"""Each cluster's services, and the calls that stayed unresolved."""

from collections.abc import Iterator, Sequence

from thrice.cli.output import Block, Grid, Line, outcome
from thrice.cli.views import figures
from thrice.results.coverage import UnresolvedCall
from thrice.results.graders.coverage import grade_coverage
from thrice.results.records import JobRecord
from thrice.results.sweep import Plan, Sweep

_HEADINGS = (
    *("cluster", "verdict", "service", "expected", "class", "as expected"),
    *(">detected", ">resolved", ">unresolved", "as pinned"),
)
_CALLS_SHOWN = 10


def coverage_blocks(sweep: Sweep) -> Iterator[Block]:
    clusters = sweep.plan.checks.clusters
    if clusters and clusters.labelling:
        yield Line(f"Expectations: {clusters.labelling}")
    rows = [row for record in sweep.records for row in _rows(record, sweep.plan)]
    yield Grid(
        _HEADINGS, [row + [figures.NOT_MEASURED] * (len(_HEADINGS) - len(row)) for row in rows]
    )
    for record in sweep.records:
        for name, seen in record.coverage.services.items() if record.coverage else ():
            place = f"Unresolved in {record.name}, {name}"
            if seen.unresolved_calls:
                yield from _call_lines(place, seen.unresolved_calls)
            elif seen.counts.unresolved:
                yield Line(f"{place}: the subject does not list them")


def _rows(record: JobRecord, plan: Plan) -> Iterator[list[str | Line]]:
    assert plan.checks.clusters
    grade = grade_coverage(record, plan)
    start: list[str | Line] = [record.name, outcome(grade.verdict)]
    for service in plan.checks.clusters.named(record.name).service:
        row = [*start, service.name, service.expect]
        seen = record.coverage.services.get(service.name) if record.coverage else None
        if seen and (verdicts := grade.services.get(service.name)):
            row += [seen.classification, outcome(verdicts.classification)]
            row += [*(figures.count(number) for _, number in seen.counts), outcome(verdicts.counts)]
        yield row
        start = ["", ""]


def _call_lines(place: str, calls: Sequence[UnresolvedCall]) -> Iterator[Line]:
    yield Line(f"{place}: {figures.tally(call.reason or 'with no reason' for call in calls)}")
    for call in calls[:_CALLS_SHOWN]:
        where = ":".join(str(part) for part in (call.file, call.line) if part)
        words = (where, call.reason, call.method, call.url)
        yield Line("  " + "  ".join(word for word in words if word), "dim")
    if len(calls) > _CALLS_SHOWN:
        yield Line(f"  and {len(calls) - _CALLS_SHOWN:,} more, which --json lists", "dim")
