"""How far each figure may rise by chance, for each way of measuring it.

Ceilings and comparisons both start from these.
docs/reference/measurements.md has the spreads behind them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from thrice.results.records.job import HeapMethod
from thrice.results.support.text import KIB, MIB

# A few runs show only part of the range, so an allowance is a multiple of what they showed.
SPREADS_ALLOWED = 3


class Allowance(NamedTuple):
    percent: float
    least: float = 0
    """A smaller rise is allowed whatever its share, in the figure's own unit."""

    def above(self, value: float) -> float:
        return max(value * (1 + self.percent / 100), value + self.least)


# A short-lived helper process is seen in one run and missed in the next.
RSS = Allowance(25, 16 * MIB)
TIME = Allowance(25, 0.05)

_COLLECTED = Allowance(35, 8 * MIB)
_HEAPS = {
    HeapMethod.MALLOC: Allowance(5, 256 * KIB),
    HeapMethod.ANONYMOUS: Allowance(20, 4 * MIB),
    HeapMethod.REPORTED: Allowance(50, 2 * MIB),
}


def for_heap(methods: Iterable[HeapMethod]) -> Allowance:
    return max(_HEAPS.get(method, _COLLECTED) for method in methods)


def for_rss(*, has_runtime: bool) -> Allowance:
    """A collector's RSS includes however much garbage it let pile up."""
    return Allowance(50, 2 * RSS.least) if has_runtime else RSS


def for_allocations(methods: Iterable[HeapMethod]) -> Allowance:
    return Allowance(5 if HeapMethod.REPORTED in methods else 2, 100)


def for_instructions(*, has_runtime: bool) -> Allowance:
    """A runtime collects and compiles at moments that the clock has a say in."""
    return Allowance(10 if has_runtime else 0.5, 100_000)


def spread_pct(values: Iterable[float]) -> float:
    seen = list(values)
    return 100 * (max(seen) - min(seen)) / (max(seen) or 1)
