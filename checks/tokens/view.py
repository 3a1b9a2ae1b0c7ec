"""Savings against each baseline, with accuracy beside them, and each probe's own."""

from collections.abc import Iterator

from thrice.checks.tokens.grader import Accuracy, Savings, Summary, grade_tokens, score
from thrice.checks.tokens.records import TOKEN_COSTS, Baseline, Probe, TokenSettings, Workflow
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.support.text import plural

_ACCURACY = (">precision", ">recall", ">recall shown")
_SUMMARY = (
    *("workflow", "baseline", ">median", ">mean", ">least", ">no budget", *_ACCURACY),
    *(">scored", ">sampled", ">skipped", ">losses", ">repaid in"),
)
_PROBES = (
    *("symbol", ">baseline", "workflow", "answer", ">shown", ">total", ">tokens", ">saving"),
    *(">no budget", *_ACCURACY),
)
_KEY = (
    "Precision and recall are against jedi, with no budget; recall shown counts only the rows "
    "within it. Impact is judged by the files of direct dependents. Repaid in: the queries whose "
    "median saving covers the instructions."
)


def tokens_blocks(sweep: Sweep, settings: TokenSettings) -> Iterator[Block]:
    counted = f"those of {settings.tokenizer.path}" if settings.tokenizer else "characters / 4"
    yield Line(f"Tokens are {counted}. {_KEY}", "dim")
    for record in sweep.records:
        yield from _repository(record, settings)


def _repository(record: JobRecord, settings: TokenSettings) -> Iterator[Block]:
    grade, costs = grade_tokens(record), TOKEN_COSTS.of(record)
    yield Line(f"{record.name}: {grade.verdict}", outcome(grade.verdict).style)
    if not (costs and grade.summary):
        return
    if costs.instruction_tokens is not None:
        yield Line(f"Always-on instructions: {figures.count(costs.instruction_tokens)} tokens")
    for ordinary, summary, title in (
        (False, grade.summary, "the most used symbols, which favour a graph"),
        (True, grade.ordinary_summary, f"ordinary symbols, drawn with seed {settings.seed}"),
    ):
        if probes := [it for it in costs.probes if it.ordinary is ordinary]:
            yield Line(f"{record.name}, {title}. Each against {settings.baseline}:", "bold")
            yield Table(_PROBES, [row for it in probes for row in _probe(it, settings.baseline)])
            yield Table(_SUMMARY, list(_summary(summary, costs.workflows, settings.baseline)))
            if undecided := sum(it.undecided_lines or 0 for it in probes):
                lines = plural(undecided, "line")
                yield Line(f"Recall omits {lines} whose meaning jedi cannot tell.", "dim")


def _summary(
    summary: Summary, workflows: tuple[Workflow, ...], first: Baseline
) -> Iterator[list[str | Line]]:
    for workflow in workflows:
        for baseline in sorted(Baseline, key=lambda it: it is not first):
            start = workflow if baseline is first else ""
            yield [start, baseline, *_savings(summary[baseline][workflow])]


def _savings(it: Savings) -> list[str | Line]:
    savings = (it.median_savings_pct, it.mean_savings_pct, it.min_savings_pct)
    counts = (it.scored, it.sampled, it.skipped, it.losses, it.queries_to_repay)
    percents = map(_saving, (*savings, it.unbudgeted_median_savings_pct))
    return [*percents, *_accuracy(it), *map(figures.count, counts)]


def _probe(probe: Probe, baseline: Baseline) -> Iterator[list[str | Line]]:
    start = [probe.name, figures.count(probe.baselines[baseline])]
    for workflow, reply in probe.replies.items():
        it = score(probe, workflow)
        counts = (reply.shown, reply.asks[-1].total, reply.tokens) if reply else (None,) * 3
        savings = (it.savings_pct.get(baseline), it.unbudgeted_savings_pct.get(baseline))
        answer = it.completeness if reply else "refused"
        cells = [*start, workflow, answer, *map(figures.count, counts)]
        yield [*cells, *map(_saving, savings), *_accuracy(it)]
        start = ["", ""]


def _saving(percent: float | None) -> Line:
    if percent is None:
        return Line(figures.NOT_MEASURED)
    return Line(f"{percent:.1f}%", "red" if percent < 0 else "")


def _accuracy(it: Accuracy) -> list[str]:
    shares = (it.precision, it.recall, it.shown_recall)
    return [figures.NOT_MEASURED if share is None else f"{share:.3f}" for share in shares]
