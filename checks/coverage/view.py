"""Each cluster's services, and the calls that stayed unresolved."""

from collections.abc import Iterator, Sequence

from thrice.checks.coverage.grader import grade_coverage
from thrice.checks.coverage.records import Clusters, UnresolvedCall, services_of
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome

_HEADINGS = (
    *("cluster", "verdict", "service", "expected", "class", "as expected"),
    *(">detected", ">resolved", ">unresolved", "as pinned"),
)
_CALLS_SHOWN = 10


def coverage_blocks(sweep: Sweep, clusters: Clusters) -> Iterator[Block]:
    if clusters.labelling:
        yield Line(f"Expectations: {clusters.labelling}")
    rows = [
        row for record in sweep.records for row in _rows(record, clusters, sweep.plan.subject.name)
    ]
    yield Table(
        _HEADINGS, [row + [figures.NOT_MEASURED] * (len(_HEADINGS) - len(row)) for row in rows]
    )
    for record in sweep.records:
        for name, seen in services_of(record).items():
            place = f"Unresolved in {record.name}, {name}"
            if seen.unresolved_calls:
                yield from _call_lines(place, seen.unresolved_calls)
            elif seen.counts.unresolved:
                yield Line(f"{place}: the subject does not list them")


def _rows(record: JobRecord, clusters: Clusters, subject: str) -> Iterator[list[str | Line]]:
    grade, services = grade_coverage(record, clusters, subject), services_of(record)
    start: list[str | Line] = [record.name, outcome(grade.verdict)]
    for service in clusters.named(record.name).service:
        row = [*start, service.name, service.expect]
        seen = services.get(service.name)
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
