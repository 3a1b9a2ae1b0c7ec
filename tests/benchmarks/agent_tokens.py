"""What the graph's answers save on the tokens corpus, beside coding-os's published medians."""

import os

from tests.support.machine import NOBODY_LISTENS
from thrice.checks.tokens import Tokens
from thrice.checks.tokens.grader import grade_tokens
from thrice.checks.tokens.records import Baseline, Workflow
from thrice.cluster import commands
from thrice.cluster.options import Options

# Against grep-windows, for references, impact and rename-plan.
LEAST_SAVINGS = (88, 70, 88)
CODING_OS = {
    "requests": (77.7, 24.2, 74.8),
    "fastapi": (79.5, -6.8, 82.4),
    "django": (76.8, 70.8, 77.1),
}
LEAST_RECALL = 0.95


def tokens(_):
    options = Options(
        corpus="tokens",
        repos=tuple(filter(None, os.environ.get("THRICE_REPOS", "").split(","))),
        store=os.environ["THRICE_STORE"],
        registry=NOBODY_LISTENS,
    )
    for record in commands.sweep(options, check=Tokens()).records:
        yield from figures(record)


def figures(record):
    """A target is an upper bound, so each is given as what falls short of it."""
    grade, name = grade_tokens(record), record.name
    yield f"{name}, not measured in full ({grade.reason or 'no'})", int(grade.verdict != "pass"), 0
    if grade.verdict != "pass":
        return
    for workflow, least, theirs in zip(Workflow, LEAST_SAVINGS, CODING_OS[name], strict=True):
        for sort, summary in (("most used", grade.summary), ("ordinary", grade.ordinary_summary)):
            it = summary[Baseline.GREP_WINDOWS][workflow]
            medians = ", ".join(f"{b} {summary[b][workflow].median_savings_pct}" for b in Baseline)
            yield (
                f"{name} {workflow}, {sort}",
                f"{medians}; no budget {it.unbudgeted_median_savings_pct}; precision "
                f"{it.precision}, recall {it.recall}, shown {it.shown_recall}",
                None,
            )
        it = grade.summary[Baseline.GREP_WINDOWS][workflow]
        short = least - it.median_savings_pct
        yield f"{name} {workflow}, points below {least}% (coding-os: {theirs}%)", short, 0
        yield f"{name} {workflow}, recall below {LEAST_RECALL}", LEAST_RECALL - (it.recall or 0), 0
    against_grep = grade.summary[Baseline.GREP_ONLY][Workflow.REFERENCES].median_savings_pct
    yield f"{name} references, no cheaper than grep-only", int(against_grep <= 0), 0
