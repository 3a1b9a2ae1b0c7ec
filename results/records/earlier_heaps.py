"""Heap figures of format 1 that name no method, since their sweep's probe had only one."""

from thrice.results.records.job import PROGRAM_RSS, HeapMethod, JobRecord, Run
from thrice.results.records.shape import HeapProbe

_LEAST_SHARE = 0.1
_SLIVER = (
    f"The heap was not measured: under {_LEAST_SHARE:.0%} of the memory came from malloc. "
    "The tool maps files or has its own allocator, so go by RSS."
)


def with_heap_methods(record: JobRecord, probe: HeapProbe) -> JobRecord:
    """Where malloc saw only a sliver of the job's memory, its count is set apart as no heap."""
    runs = (*record.runs, *record.trials)
    if all(run.peak_heap_bytes is None or run.heap_methods for run in runs):
        return record
    heap, rss = record.peak_heap_bytes, record.peak_rss_bytes or 0
    is_sliver = (
        probe is HeapProbe.MALLOC
        and heap is not None
        and rss > max(heap / _LEAST_SHARE, PROGRAM_RSS)
    )

    method = HeapMethod.REPORTED if probe is HeapProbe.REPORTED else HeapMethod.MALLOC

    def named(run: Run) -> Run:
        if run.peak_heap_bytes is None:
            return run
        if not is_sliver:
            return run.model_copy(update={"heap_methods": (method,)})
        moved = {"partial_heap_bytes": run.peak_heap_bytes, "partial_allocations": run.allocations}
        return run.model_copy(update={"peak_heap_bytes": None, "allocations": None, **moved})

    return record.model_copy(
        update={
            "runs": tuple(map(named, record.runs)),
            "trials": tuple(map(named, record.trials)),
            "notes": (*record.notes, *[_SLIVER] * is_sliver),
        }
    )


def with_sliver(record: JobRecord) -> JobRecord:
    """With malloc's count as its heap again. A ceiling that was set for malloc still applies."""

    def restored(run: Run) -> Run:
        if run.partial_heap_bytes is None:
            return run
        back = {"peak_heap_bytes": run.partial_heap_bytes, "allocations": run.partial_allocations}
        return run.model_copy(update={**back, "heap_methods": (HeapMethod.MALLOC,)})

    return record.model_copy(update={"runs": tuple(map(restored, record.runs))})
