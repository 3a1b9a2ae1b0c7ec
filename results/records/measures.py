"""The memory figures that a ceiling can limit, and the least margin that suits each."""

from enum import StrEnum

from thrice.results.records.job import JobRecord, RunKind
from thrice.results.records.shape import HeapProbe
from thrice.results.support.text import MIB

# RSS is sampled, and a short-lived helper process is seen in one run and missed in the next.
LEAST_RSS_HEADROOM = 16 * MIB


class Measure(StrEnum):
    PEAK_HEAP = "peak_heap_bytes"
    PEAK_RSS = "peak_rss_bytes"
    COLD_PER_FACT = "cold_allocations_per_fact"
    WARM_PER_FACT = "warm_allocations_per_fact"
    COLD_ALLOCATIONS = "cold_allocations"
    WARM_ALLOCATIONS = "warm_allocations"

    @property
    def is_size(self) -> bool:
        return self in (Measure.PEAK_HEAP, Measure.PEAK_RSS)

    @property
    def label(self) -> str:
        return self.removesuffix("_bytes").replace("_", " ").replace("rss", "RSS")

    @property
    def is_per_fact(self) -> bool:
        return self.endswith("per_fact")

    def of(self, record: JobRecord, least_facts: int | None = None) -> float | None:
        """Allocations are divided by `least_facts` or more, so that fewer facts raise no figure."""
        if self.is_size:
            return record.peak_heap_bytes if self is Measure.PEAK_HEAP else record.peak_rss_bytes
        count = record.allocations(RunKind.COLD if self.startswith("cold") else RunKind.WARM)
        if count is None or not self.is_per_fact:
            return count
        facts = max(record.facts or 0, least_facts or 0)
        return count / facts if facts else None

    def least_margin_pct(self, probe: HeapProbe) -> float:
        """Counted figures repeat almost exactly. A collector's or a sampler's do not."""
        if self is Measure.PEAK_RSS:
            return 25
        if probe is HeapProbe.MALLOC:
            return 5 if self is Measure.PEAK_HEAP else 2
        return 50 if self is Measure.PEAK_HEAP else 5

    def rounded(self, value: float) -> float:
        return round(value, 4) if self.is_per_fact else round(value)


# One of each row is pinned: the first that was measured.
PREFERENCES = (
    (Measure.PEAK_HEAP,),
    (Measure.PEAK_RSS,),
    (Measure.COLD_PER_FACT, Measure.COLD_ALLOCATIONS),
    (Measure.WARM_PER_FACT, Measure.WARM_ALLOCATIONS),
)
