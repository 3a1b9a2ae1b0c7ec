"""The figures of one job that tables, charts and published records all show."""

from collections.abc import Iterable
from enum import StrEnum
from statistics import fmean, geometric_mean

from thrice.results.formats.facts import UNLABELLED
from thrice.results.records.job import JobRecord, RunKind
from thrice.results.records.sweep import Sweep


class Figure(StrEnum):
    FACTS = "facts"
    COLD = "cold"
    WARM = "warm"
    HEAP = "peak heap"
    RSS = "peak RSS"
    INSTRUCTIONS = "instructions"

    @property
    def is_size(self) -> bool:
        return self in (Figure.HEAP, Figure.RSS)

    @property
    def is_time(self) -> bool:
        return self in (Figure.COLD, Figure.WARM)

    def of(self, record: JobRecord | None) -> float | None:
        """None for a job that was cut short, which would otherwise look fast and small."""
        if not record or not record.status.ran_to_the_end:
            return None
        if self is Figure.FACTS:
            return record.facts
        if self is Figure.INSTRUCTIONS:
            return record.instructions(RunKind.COLD)
        if self.is_size:
            return record.peak_heap_bytes if self is Figure.HEAP else record.peak_rss_bytes
        walls = [run.wall_s for run in record.runs if run.kind is RunKind(self.value)]
        return fmean(walls) if walls else None

    def over(self, records: Iterable[JobRecord]) -> float | None:
        """The highest of peaks, and the sum of the rest."""
        values = [value for record in records if (value := self.of(record)) is not None]
        return None if not values else max(values) if self.is_size else sum(values)


def main_languages(sweeps: Iterable[Sweep]) -> dict[str, str]:
    """For each repository, the language with most facts, in the last sweep that found any."""
    found = {}
    for record in (record for sweep in sweeps for record in sweep.records):
        totals = {it: sum(kinds.values()) for it, kinds in record.fact_counts.items()}
        totals.pop(UNLABELLED, None)
        if totals:
            found[record.name] = max(totals, key=totals.__getitem__)
    return found


def mean_ratio(pairs: Iterable[tuple[float | None, float | None]]) -> float | None:
    """Geometric, so that no large repository outweighs the rest."""
    ratios = [one / other for one, other in pairs if one and other]
    return geometric_mean(ratios) if ratios else None
