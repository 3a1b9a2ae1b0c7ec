"""The reports that lead to a cause: A/B, bisect and shrink."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from thrice.cli.output import Block, Grid, Line, outcome
from thrice.cli.views import figures
from thrice.cli.views.comparison import comparison_blocks
from thrice.cli.views.sweep import drift_blocks, package_lines
from thrice.cluster.bisection import Bisection
from thrice.results.graders.ab import AbReport
from thrice.results.graders.ratios import Finding, Metric, Ratio
from thrice.results.records import JobRecord
from thrice.results.text import plural


def ab_blocks(report: AbReport) -> Iterator[Block]:
    yield Line(f"B ({report.b}) over A ({report.a}), {report.rounds} rounds", "bold")
    yield from (*package_lines(report.a, "A has"), *package_lines(report.b, "B has"))
    rows = list(_ratio_rows("all", report.overall)) if len(report.repos) > 1 else []
    for repo in report.repos:
        rows += _ratio_rows(repo.name, repo.ratios)
    yield Grid(("repository", "metric", ">A", ">B", ">B/A", ">99% interval", ""), rows)
    for repo in report.repos:
        if repo.status_a.is_subject_failure or not repo.ratios:
            yield Line(f"{repo.name}: A is {repo.status_a}, B is {repo.status_b}", "yellow")
        yield from (Line(f"{repo.name}: {note}", "dim") for note in repo.notes)
    if profile := report.profile:
        added = profile.allocations_b - profile.allocations_a
        yield Line(
            f"Profiled cold runs: {added:+,} allocations on {profile.allocations_a:,}", "bold"
        )
        yield Grid(
            ("added allocations come through", ">added", ">directly", ">share"),
            [
                (f.function, f"{f.added:,}", f"{f.added_directly:,}", f"{f.share_pct:.0f}%")
                for f in profile.functions
            ],
        )
    yield from comparison_blocks(report.comparison, with_heap=False)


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


def bisection_blocks(bisection: Bisection) -> Iterator[Block]:
    yield Grid(
        ("revision", "", "subject line", "why"),
        [
            (s.revision[:12], outcome(s.mark), s.title[:60], (s.reason or "").partition("\n")[0])
            for s in bisection.steps
        ],
    )
    titles = {step.revision: step.title for step in bisection.steps}
    if bisection.first_bad:
        yield Line(
            f"The first bad revision is {bisection.first_bad} {titles[bisection.first_bad]}", "bold"
        )
    else:
        yield Line("Skipped revisions hide the first bad one. It is one of:", "yellow")
        yield from (Line(f"  {revision} {titles[revision]}") for revision in bisection.candidates)


def shrink_blocks(record: JobRecord, out: Path) -> Iterator[Block]:
    shrunk = record.shrunk
    assert shrunk
    yield Line(f"{record.name}: {record.reason}", outcome(record.status).style)
    yield from drift_blocks(record.drift)
    yield Line(
        f"{len(shrunk.files):,} of {plural(shrunk.files_before, 'file')} still fail that way, "
        f"after {plural(shrunk.attempts, 'attempt')}. They are in {out}:",
        "bold",
    )
    yield from (Line(f"  {name}") for name in shrunk.files[:50])
    if not shrunk.minimal:
        yield Line("The budget ran out, so fewer may do. Raise --budget.", "yellow")
