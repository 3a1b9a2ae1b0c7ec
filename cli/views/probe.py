"""A warning for heap figures that are exact, and mean nothing."""

from collections.abc import Iterator

from thrice.cli.output import Line
from thrice.cli.views import figures
from thrice.results.records import JobRecord
from thrice.results.shape import HeapProbe
from thrice.results.sweep import Sweep
from thrice.results.text import MIB

# Below this, a program's own code and libraries can be nearly all of its memory.
LEAST_RSS = 16 * MIB


def blind_probe(sweep: Sweep) -> Iterator[Line]:
    names = [record.name for record in sweep.records if _is_unseen(record)]
    if names and sweep.plan.conditions.heap_probe is HeapProbe.MALLOC:
        yield Line(
            f"{figures.some(names)}: the heap probe saw under 1% of the memory, so "
            f"{sweep.plan.subject.name} probably has its own allocator, and heap ceilings would "
            'guard nothing. Set probe = "none" under [heap] in its subject file to use RSS.',
            "yellow",
        )


def _is_unseen(record: JobRecord) -> bool:
    heap, rss = record.peak_heap_bytes, record.peak_rss_bytes or 0
    return heap is not None and rss > max(100 * heap, LEAST_RSS)
