"""Two builds side by side: the ratios of their figures, and then their facts."""

from collections.abc import Iterator, Sequence

from thrice.results.graders.ab import AbReport
from thrice.results.graders.profiles import InstructionDiff
from thrice.results.graders.ratios import Finding, Metric, Ratio
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.report.comparison import comparison_blocks
from thrice.results.report.costs import trend_line
from thrice.results.report.sweeps import package_lines


def ab_blocks(report: AbReport) -> Iterator[Block]:
    yield Line(f"B ({report.b}) over A ({report.a}), {report.rounds} rounds", "bold")
    yield from (*package_lines(report.a, "A has"), *package_lines(report.b, "B has"))
    yield trend_line(report.comparison)
    rows = list(_ratio_rows("all", report.overall)) if len(report.repos) > 1 else []
    for repo in report.repos:
        rows += _ratio_rows(repo.name, repo.ratios)
    yield Table(("repository", "metric", ">A", ">B", ">B/A", ">99% interval", ""), rows)
    for repo in report.repos:
        if repo.status_a.is_subject_failure or not repo.ratios:
            yield Line(f"{repo.name}: A is {repo.status_a}, B is {repo.status_b}", "yellow")
        yield from (Line(f"{repo.name}: {note}", "dim") for note in repo.notes)
    if profile := report.profile:
        added = profile.allocations_b - profile.allocations_a
        yield Line(
            f"Profiled cold runs: {added:+,} allocations on {profile.allocations_a:,}", "bold"
        )
        yield Table(
            ("added allocations come through", ">added", ">directly", ">share"),
            [
                (f.function, f"{f.added:,}", f"{f.added_directly:,}", f"{f.share_pct:.0f}%")
                for f in profile.functions
            ],
        )
    if counted := report.instruction_profile:
        yield from _instruction_blocks(counted)
    yield from comparison_blocks(report.comparison, with_heap=False)


def _instruction_blocks(profile: InstructionDiff) -> Iterator[Block]:
    added = profile.instructions_b - profile.instructions_a
    yield Line(f"Profiled cold runs: {added:+,} instructions on {profile.instructions_a:,}", "bold")
    yield Table(
        ("added instructions are in", ">added", ">share"),
        [(it.function, f"{it.added:,}", f"{it.share_pct:.0f}%") for it in profile.functions],
    )
    if any(it.function == "???" for it in profile.functions):
        yield Line("??? is code with no symbols. Build the tool without stripping them.", "dim")


def _ratio_rows(name: str, ratios: Sequence[Ratio]) -> Iterator[tuple[str | Line, ...]]:
    for number, ratio in enumerate(ratios):
        shown = figures.count
        if ratio.metric in (Metric.COLD_TIME, Metric.WARM_TIME):
            shown = figures.seconds
        elif ratio.metric in (Metric.PEAK_HEAP, Metric.PEAK_RSS):
            shown = figures.size
        same = ratio.finding is Finding.NO_DIFFERENCE
        yield (
            "" if number else name,
            ratio.metric.replace("_", " ").replace("rss", "RSS"),
            shown(ratio.a),
            shown(ratio.b),
            f"{ratio.ratio:.3f}",
            f"{ratio.low:.3f} to {ratio.high:.3f}",
            Line(ratio.finding, "dim") if same else outcome(ratio.finding),
        )
