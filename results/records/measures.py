"""The figures that a ceiling can limit, and the least margin that suits each."""

from enum import StrEnum

from thrice.results.records import noise
from thrice.results.records.job import JobRecord, RunKind


class Measure(StrEnum):
    PEAK_HEAP = "peak_heap_bytes"
    PEAK_RSS = "peak_rss_bytes"
    COLD_PER_FACT = "cold_allocations_per_fact"
    WARM_PER_FACT = "warm_allocations_per_fact"
    COLD_ALLOCATIONS = "cold_allocations"
    WARM_ALLOCATIONS = "warm_allocations"
    COLD_INSTRUCTIONS = "cold_instructions"
    WARM_INSTRUCTIONS = "warm_instructions"

    @property
    def is_size(self) -> bool:
        return self in (Measure.PEAK_HEAP, Measure.PEAK_RSS)

    @property
    def label(self) -> str:
        return self.removesuffix("_bytes").replace("_", " ").replace("rss", "RSS")

    @property
    def is_per_fact(self) -> bool:
        return self.endswith("per_fact")

    @property
    def is_of_instructions(self) -> bool:
        return self.endswith("instructions")

    @property
    def is_of_the_heap(self) -> bool:
        """Whether it depends on how the heap was measured."""
        return self is not Measure.PEAK_RSS and not self.is_of_instructions

    def of(self, record: JobRecord, least_facts: int | None = None) -> float | None:
        """Allocations are divided by `least_facts` or more, so that fewer facts raise no figure."""
        if self.is_size:
            return record.peak_heap_bytes if self is Measure.PEAK_HEAP else record.peak_rss_bytes
        kind = RunKind.COLD if self.startswith("cold") else RunKind.WARM
        count = record.instructions(kind) if self.is_of_instructions else record.allocations(kind)
        if count is None or not self.is_per_fact:
            return count
        facts = max(record.facts or 0, least_facts or 0)
        return count / facts if facts else None

    def allowance(self, record: JobRecord) -> noise.Allowance:
        """For a record that has this figure."""
        if self is Measure.PEAK_HEAP:
            return noise.for_heap(record.heap_methods)
        if self is Measure.PEAK_RSS:
            return noise.for_rss(has_runtime=record.has_runtime)
        if self.is_of_instructions:
            return noise.for_instructions(has_runtime=record.has_runtime)
        return noise.for_allocations(record.heap_methods)

    def rounded(self, value: float) -> float:
        return round(value, 4) if self.is_per_fact else round(value)


# One of each row is pinned: the first that was measured.
PREFERENCES = (
    (Measure.PEAK_HEAP,),
    (Measure.PEAK_RSS,),
    (Measure.COLD_PER_FACT, Measure.COLD_ALLOCATIONS),
    (Measure.WARM_PER_FACT, Measure.WARM_ALLOCATIONS),
    (Measure.COLD_INSTRUCTIONS,),
    (Measure.WARM_INSTRUCTIONS,),
)
