"""The numbers that the page's script draws. Sizes are in MiB and times in seconds."""

from collections.abc import Iterator, Sequence

from thrice.results.records.job import JobRecord, are_alike
from thrice.results.records.shape import differences
from thrice.results.records.sweep import Sweep
from thrice.results.report.site.contents import Contents
from thrice.results.report.site.figures import Figure
from thrice.results.report.site.tables import labels, paired, peak_readings
from thrice.results.support.text import MIB, printable


def chart_data(contents: Contents) -> dict[str, object]:
    sweep = contents.sweep
    readings = peak_readings(contents)
    return {
        "repos": [
            {
                "name": record.name,
                **_figures(record),
                "ceiling": (it := readings.get(record.name))
                and {"of": it.measure.label, "at": _mib(it.ceiling)},
                "runs": [
                    {"label": printable(run.label), "rss": [(t, _mib(b)) for t, b in points]}
                    for run in record.runs
                    if (points := run.rss_timeline)
                ],
            }
            for record in sweep.records
        ],
        "jobs": [
            {
                "name": record.name,
                "status": record.status,
                "lane": f"{printable(node.name)}, CPU {','.join(map(str, node.cpus))}",
                "start": record.started_at.timestamp(),
                "seconds": record.duration_s,
            }
            for record in sweep.records
            if (node := record.node) and not record.reused_from
        ],
        "shape": sweep.shape.id,
        "trend": list(_trend(contents.history)),
        "pair": contents.pair
        and {
            "names": [printable(name) for name in labels(*contents.pair)],
            "repos": [[it[0].name, *map(_figures, it)] for it in paired(*contents.pair)],
        },
    }


def _trend(history: Sequence[Sweep]) -> Iterator[dict[str, object]]:
    shapes = [sweep.shape for sweep in history]
    # A total that lost a repository to a crash would look like a gain.
    unsteady: dict[str, set[str]] = {}
    for sweep, shape in zip(history, shapes, strict=True):
        failed = (it.name for it in sweep.records if Figure.COLD.of(it) is None)
        unsteady.setdefault(shape.id, set()).update(failed)
    for number, (sweep, shape) in enumerate(zip(history, shapes, strict=True)):
        before = shapes[max(number - 1, 0)]
        left_out = unsteady[shape.id]
        steady = [record for record in sweep.records if record.name not in left_out]
        changed = {it.field.partition(".")[0] for it in differences(before, shape)} - {"id"}
        yield {
            "id": sweep.id,
            "subject": printable(str(sweep.plan.subject)),
            "when": f"{sweep.plan.started_at:%b %d<br>%H:%M}",
            "shape": shape.id,
            "changed": sorted(changed),
            "remeasured": _remeasured(history[max(number - 1, 0)], sweep),
            "all": {figure: _drawn(figure, figure.over(steady)) for figure in Figure},
            "repos": [[record.name, _figures(record)] for record in sweep.records],
        }


def _remeasured(before: Sweep, after: Sweep) -> list[str]:
    """The repositories whose heaps the two sweeps measured in unlike ways."""
    then = {it.name: it.heap_methods for it in before.records}
    pairs = ((it.name, then.get(it.name), it.heap_methods) for it in after.records)
    return [name for name, old, new in pairs if old and new and not are_alike(old, new)]


def _figures(record: JobRecord) -> dict[str, float | None]:
    return {figure: _drawn(figure, figure.of(record)) for figure in Figure}


def _drawn(figure: Figure, value: float | None) -> float | None:
    return value and (_mib(value) if figure.is_size else round(value, 3))


def _mib(size: float) -> float:
    return round(size / MIB, 2)
