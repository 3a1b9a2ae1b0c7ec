"""B over A, from rounds that ran back to back, with an interval that allows for their noise."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord, Run, RunKind, are_alike
from thrice.results.records.sweep import Sweep

# Student's t for a two-sided 99% interval, by degrees of freedom. A table has dozens of rows,
# and at 95% one or two of them would show a difference by chance.
_T = {
    1: 63.66,
    2: 9.925,
    3: 5.841,
    4: 4.604,
    5: 4.032,
    6: 3.707,
    7: 3.499,
    9: 3.25,
    14: 2.977,
    29: 2.756,
}


class Metric(StrEnum):
    COLD_TIME = "cold_time"
    WARM_TIME = "warm_time"
    PEAK_HEAP = "peak_heap"
    PEAK_RSS = "peak_rss"
    COLD_ALLOCATIONS = "cold_allocations"
    WARM_ALLOCATIONS = "warm_allocations"
    COLD_INSTRUCTIONS = "cold_instructions"
    WARM_INSTRUCTIONS = "warm_instructions"


class Finding(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    NO_DIFFERENCE = "no difference seen"


class Ratio(Record):
    metric: Metric
    a: float
    b: float
    """Geometric means over the rounds."""
    ratio: float
    low: float
    high: float
    finding: Finding


def _mean(values: Sequence[float | None]) -> float | None:
    return statistics.fmean(value or 0 for value in values) if values and all(values) else None


def _highest(values: Sequence[int | None]) -> float | None:
    return max(value or 0 for value in values) if all(values) else None


def _of(kind: RunKind, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.kind is kind]


# How to read a metric from one round's runs, and the least change that is worth a word: an exact
# count has no spread at all, so that otherwise a single allocation would be a finding.
_METRICS: Mapping[Metric, tuple[Callable[[Sequence[Run]], float | None], float]] = {
    Metric.COLD_TIME: (lambda runs: _mean([r.wall_s for r in _of(RunKind.COLD, runs)]), 0.02),
    Metric.WARM_TIME: (lambda runs: _mean([r.wall_s for r in _of(RunKind.WARM, runs)]), 0.02),
    Metric.PEAK_HEAP: (lambda runs: _highest([r.peak_heap_bytes for r in runs]), 0.01),
    Metric.PEAK_RSS: (lambda runs: _highest([r.peak_rss_bytes for r in runs]), 0.02),
    Metric.COLD_ALLOCATIONS: (
        lambda runs: _mean([r.allocations for r in _of(RunKind.COLD, runs)]),
        0.001,
    ),
    Metric.WARM_ALLOCATIONS: (
        lambda runs: _mean([r.allocations for r in _of(RunKind.WARM, runs)]),
        0.001,
    ),
    Metric.COLD_INSTRUCTIONS: (
        lambda runs: _mean([r.instructions for r in _of(RunKind.COLD, runs)]),
        0.001,
    ),
    Metric.WARM_INSTRUCTIONS: (
        lambda runs: _mean([r.instructions for r in _of(RunKind.WARM, runs)]),
        0.001,
    ),
}


def ratio_of(metric: Metric, a: Sequence[float], b: Sequence[float]) -> Ratio:
    """A paired t interval on the logarithms. Needs two rounds or more."""
    logs = [math.log(second / first) for first, second in zip(a, b, strict=True)]
    centre = statistics.fmean(logs)
    t = _T[max(freedom for freedom in _T if freedom < len(logs))]
    reach = min(t * statistics.stdev(logs) / math.sqrt(len(logs)), 20)
    finding = Finding.NO_DIFFERENCE
    if abs(centre) > max(reach, _METRICS[metric][1]):
        finding = Finding.HIGHER if centre > 0 else Finding.LOWER
    return Ratio(
        metric=metric,
        a=statistics.geometric_mean(a),
        b=statistics.geometric_mean(b),
        ratio=math.exp(centre),
        low=math.exp(centre - reach),
        high=math.exp(centre + reach),
        finding=finding,
    )


def are_paired(one: Sweep, other: Sweep) -> bool:
    """Whether these are the two sides of one A/B, with rounds enough for an interval."""
    stems = {sweep.id.rpartition("-")[0] for sweep in (one, other)}
    is_whole = one.complete and other.complete
    return len(stems) == 1 and one.plan.command == "ab" and one.plan.rounds > 1 and is_whole


def ratios(a: Sweep, b: Sweep) -> tuple[dict[str, list[Ratio]], list[Ratio]]:
    """For each repository that ran every round on both sides, and their geometric mean."""
    rounds, seconds = a.plan.rounds, b.by_name()
    by_repo: dict[str, list[Ratio]] = {record.name: [] for record in a.records}
    overall = []
    for metric in Metric:
        series = []
        for first in a.records:
            second = seconds[first.name]
            pair = [_by_round(record, metric, rounds) for record in (first, second)]
            is_unlike = not are_alike(first.heap_methods, second.heap_methods)
            if all(pair) and not (metric is Metric.PEAK_HEAP and is_unlike):
                by_repo[first.name].append(ratio_of(metric, *pair))
                series.append(pair)
        if series:
            means = [
                [statistics.geometric_mean(pair[side][i] for pair in series) for i in range(rounds)]
                for side in (0, 1)
            ]
            overall.append(ratio_of(metric, *means))
    return by_repo, overall


def _by_round(record: JobRecord, metric: Metric, rounds: int) -> list[float]:
    whole = [[r for r in record.runs if r.round == n and r.outputs] for n in range(1, rounds + 1)]
    values = [_METRICS[metric][0](runs) if len(runs) == 3 else None for runs in whole]
    return [value for value in values if value] if all(values) else []
