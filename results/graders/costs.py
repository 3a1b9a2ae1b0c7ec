"""Whether a new build's memory, counts or time rose further than chance or the user allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from thrice.results.graders.ratios import Metric, Ratio
from thrice.results.records import noise
from thrice.results.records.accepted import Rules
from thrice.results.records.costs import Cost, Shift
from thrice.results.records.job import JobRecord, RunKind, are_alike
from thrice.results.records.measures import Measure
from thrice.results.records.verdict import NOT_COUNTED, Verdict

_MEASURES = {
    Cost.HEAP: (Measure.PEAK_HEAP,),
    Cost.RSS: (Measure.PEAK_RSS,),
    Cost.ALLOCATIONS: (Measure.COLD_ALLOCATIONS, Measure.WARM_ALLOCATIONS),
    Cost.INSTRUCTIONS: (Measure.COLD_INSTRUCTIONS, Measure.WARM_INSTRUCTIONS),
}
_TIMES = (Metric.COLD_TIME, Metric.WARM_TIME)


@dataclass
class Costs:
    """Of one repository."""

    shifts: list[Shift] = field(default_factory=list)
    compared: set[Cost] = field(default_factory=set)
    troubles: list[tuple[Verdict, str]] = field(default_factory=list)
    """Why a figure that had to be judged was not."""
    unlike_heaps: str | None = None

    @property
    def verdict(self) -> tuple[Verdict, str] | None:
        if failing := [str(it) for it in self.shifts if it.fails]:
            return Verdict.FAIL, f"rose too far: {', '.join(failing)}"
        return next(iter(self.troubles), None)


def judge_costs(
    old: JobRecord, new: JobRecord, rules: Rules, ratios: Sequence[Ratio], *, same_shape: bool
) -> Costs:
    """`ratios` are those of an A/B's rounds, which alone say something about time."""
    found, asked = Costs(), {cost for cost, it in rules.fail_above.items() if it is not None}
    if not (same_shape and old.status.ran_to_the_end and new.status.ran_to_the_end):
        cause = "a job was cut short" if same_shape else "the shapes differ"
        found.troubles += [(Verdict.NOT_COMPARABLE, f"no figures, since {cause}")] * bool(asked)
        return found
    unlike = {}
    if old.heap_methods and new.heap_methods and not are_alike(old.heap_methods, new.heap_methods):
        then, now = ("+".join(it.heap_methods) for it in (old, new))
        found.unlike_heaps = f"its heap is measured by {now}, and was by {then}"
        unlike = dict.fromkeys((Cost.HEAP, Cost.ALLOCATIONS), found.unlike_heaps)
    if old.node and new.node and old.node.shape != new.node.shape:
        unlike[Cost.INSTRUCTIONS] = "its instructions were counted on unlike nodes"
    for cost, measures in _MEASURES.items():
        for measure in measures if cost not in unlike else ():
            if measure.of(old) is not None and measure.of(new) is not None:
                found.compared.add(cost)
                found.shifts += _shift(old, new, cost, measure, rules)
    for ratio in (it for it in ratios if it.metric in _TIMES):
        found.compared.add(Cost.TIME)
        found.shifts += _shift_in_time(new.name, ratio, rules)
    if rules.judges(Cost.INSTRUCTIONS) and new.node and new.node.shape.instructions:
        asked.add(Cost.INSTRUCTIONS)
    for cost in sorted(asked - found.compared):
        lacking = NOT_COUNTED if cost is Cost.INSTRUCTIONS else f"it has no figure for {cost}"
        trouble = (Verdict.NOT_COMPARABLE, unlike[cost]) if cost in unlike else None
        found.troubles.append(trouble or (Verdict.ERROR, lacking))
    return found


def _shift(
    old: JobRecord, new: JobRecord, cost: Cost, measure: Measure, rules: Rules
) -> Iterator[Shift]:
    before, after = (median(measure.of(it) or 0 for it in _rounds(side)) for side in (old, new))
    usual = max(measure.allowance(old), measure.allowance(new))
    if cost is not Cost.INSTRUCTIONS:
        # Threads can make any of these noisy, which the old build's two warm runs then show.
        shown = noise.SPREADS_ALLOWED * _warm_spread_pct(old, measure)
        usual = usual._replace(percent=round(max(usual.percent, shown), 1))
    yield from _moved(new.name, cost, measure.label, (before, after), (after, after), usual, rules)


def _shift_in_time(repo: str, ratio: Ratio, rules: Rules) -> Iterator[Shift]:
    interval, label = (ratio.a * ratio.low, ratio.a * ratio.high), ratio.metric.replace("_", " ")
    return _moved(repo, Cost.TIME, label, (ratio.a, ratio.b), interval, noise.TIME, rules)


def _moved(
    repo: str,
    cost: Cost,
    figure: str,
    values: tuple[float, float],
    interval: tuple[float, float],
    usual: noise.Allowance,
    rules: Rules,
) -> Iterator[Shift]:
    """Only if the new figure's whole interval is beyond the usual allowance, or the user's."""
    (before, after), (low, high) = values, interval
    own = rules.fail_above.get(cost)
    strict = usual if own is None else noise.Allowance(own)
    if any(low > it.above(before) or before > it.above(high) for it in (usual, strict)):
        yield Shift(
            repo=repo,
            cost=cost,
            figure=figure,
            before=before,
            after=after,
            threshold_pct=strict.percent,
            fails=rules.judges(cost) and low > strict.above(before),
        )


def _rounds(record: JobRecord) -> Iterator[JobRecord]:
    for number in {run.round for run in record.runs}:
        runs = tuple(run for run in record.runs if run.round == number)
        yield record.model_copy(update={"runs": runs})


def _warm_spread_pct(record: JobRecord, measure: Measure) -> float:
    warm = [run for run in record.runs if run.kind is RunKind.WARM]
    alone = (record.model_copy(update={"runs": (run,)}) for run in warm)
    values = [value for it in alone if (value := measure.of(it)) is not None]
    return noise.spread_pct(values) if values else 0
