"""How two builds' costs compare: one line, and a row for each figure that moved."""

from collections.abc import Iterator

from thrice.results.records.comparison import Comparison
from thrice.results.records.costs import Cost, Shift, Trend
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table

MOST_SHIFTS_SHOWN = 20

_STYLES = {Trend.BETTER: "bold green", Trend.WORSE: "bold red", Trend.MIXED: "bold yellow"}
_SHOWN = {Cost.HEAP: figures.size, Cost.RSS: figures.size, Cost.TIME: figures.seconds}


def trend_line(comparison: Comparison) -> Line:
    if not (trend := comparison.trend):
        return Line("Figures: not compared.", "bold")
    if trend is Trend.NO_CHANGE:
        costs = ", ".join(comparison.costs_compared).replace(Cost.RSS, "RSS")
        return Line(f"Figures: {trend} in {costs}.", "bold")
    firsts = {shift.rose: shift for shift in reversed(comparison.shifts)}
    named = "; ".join(f"{firsts[way]} in {firsts[way].repo}" for way in sorted(firsts)[::-1])
    return Line(f"Figures: {trend} ({named}).", _STYLES[trend])


def shift_blocks(comparison: Comparison) -> Iterator[Block]:
    yield Table(
        ("repository", "figure", ">before", ">after", ">change", ">threshold", ""),
        [_row(shift) for shift in comparison.shifts[:MOST_SHIFTS_SHOWN]],
    )
    if rest := comparison.shifts[MOST_SHIFTS_SHOWN:]:
        yield Line(f"and {len(rest):,} more, which --json lists", "dim")
    if failing := dict.fromkeys(shift.cost for shift in comparison.shifts if shift.fails):
        allowed = ",".join(f"{cost}=off" for cost in failing)
        yield Line(f"If the rise is intended, allow it with --fail-above {allowed}.", "dim")
    unlike: dict[str, list[str]] = {}
    for repo in comparison.repos:
        if repo.unlike_heaps:
            unlike.setdefault(repo.unlike_heaps, []).append(repo.name)
    for reason, names in unlike.items():
        yield Line(f"{figures.some(names)}: {reason}, so only RSS is compared.", "yellow")


def _row(shift: Shift) -> tuple[str | Line, ...]:
    shown = _SHOWN.get(shift.cost, figures.count)
    return (
        shift.repo,
        shift.figure,
        shown(shift.before),
        shown(shift.after),
        figures.change(shift.change_pct),
        f"{shift.threshold_pct:g}%",
        Line("fails" if shift.fails else "", "bold red"),
    )
