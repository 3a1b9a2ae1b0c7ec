"""Savings and accuracy from a job's token counts. An answer that was cut off is never scored."""

import math
from collections.abc import Callable, Sequence
from enum import StrEnum
from statistics import fmean, median

from pydantic import Field

from thrice.checks.tokens.records import (
    TOKEN_COSTS,
    Baseline,
    Overlap,
    Probe,
    Reply,
    TokenCosts,
    Workflow,
    total_is_true,
)
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.verdict import Graded, Verdict, trouble_with
from thrice.results.support.text import plural


class Completeness(StrEnum):
    COMPLETE = "complete"
    COUNT_AND_SAMPLE = "count+sample"
    INCOMPLETE = "incomplete"


class Accuracy(Record):
    precision: float | None = None
    recall: float | None = None
    """Of the answer with no budget."""
    shown_recall: float | None = None
    """Of the rows that the scored text holds."""


class Savings(Accuracy):
    scored: int = 0
    skipped: int = 0
    sampled: int = 0
    """Of the scored answers, those that are a count and a sample."""
    losses: int = 0
    median_savings_pct: float | None = None
    mean_savings_pct: float | None = None
    min_savings_pct: float | None = None
    unbudgeted_median_savings_pct: float | None = None
    queries_to_repay: int | None = None


class Score(Accuracy):
    symbol: str
    ordinary: bool
    workflow: Workflow
    completeness: Completeness
    savings_pct: dict[Baseline, float] = Field(default_factory=dict)
    unbudgeted_savings_pct: dict[Baseline, float] = Field(default_factory=dict)


Summary = dict[Baseline, dict[Workflow, Savings]]


class TokensGrade(Graded):
    summary: Summary = Field(default_factory=dict)
    ordinary_summary: Summary = Field(default_factory=dict)
    unsupported: tuple[Workflow, ...] = ()
    scores: tuple[Score, ...] = ()


def grade_tokens(record: JobRecord) -> TokensGrade:
    """A loss is a finding and no failure. The verdict says how much could be measured."""
    costs, trouble = TOKEN_COSTS.of(record), trouble_with(record)
    if trouble or not costs:
        verdict, reason = trouble or (Verdict.ERROR, "the sweep lacks the token counts")
        return TokensGrade(verdict=verdict, reason=reason)
    scores = tuple(score(probe, it) for probe in costs.probes for it in costs.workflows)
    unsupported = tuple(it for it in Workflow if it not in costs.workflows)
    skipped = sum(it.completeness is Completeness.INCOMPLETE for it in scores)
    gaps = [f"the subject file has no {' or '.join(unsupported)} query"] if unsupported else []
    if skipped:
        gaps.append(f"{skipped} of {plural(len(scores), 'answer')} cut off or refused, not scored")
    verdict = Verdict.PARTIAL if gaps else Verdict.PASS
    return TokensGrade(
        verdict=Verdict.FAIL if skipped == len(scores) else verdict,
        reason="; ".join(gaps) or None,
        summary=_summary(costs, ordinary=False),
        ordinary_summary=_summary(costs, ordinary=True),
        unsupported=unsupported,
        scores=scores,
    )


def completeness_of(reply: Reply | None) -> Completeness:
    if not reply or not total_is_true(reply.asks):
        return Completeness.INCOMPLETE
    whole = reply.shown >= reply.asks[-1].total
    return Completeness.COMPLETE if whole else Completeness.COUNT_AND_SAMPLE


def score(probe: Probe, workflow: Workflow) -> Score:
    def against_each(tokens: float | None) -> dict[Baseline, float]:
        costs = probe.baselines.items()
        return {} if tokens is None else {it: round(_saving(tokens, cost), 1) for it, cost in costs}

    reply = _scorable(probe, workflow)
    return Score(
        symbol=probe.symbol,
        ordinary=probe.ordinary,
        workflow=workflow,
        completeness=completeness_of(reply),
        savings_pct=against_each(reply.tokens if reply else None),
        unbudgeted_savings_pct=against_each(_unbudgeted(reply) if reply else None),
        **dict(_accuracy([reply.overlap] if reply and reply.overlap else [])),
    )


def _scorable(probe: Probe, workflow: Workflow) -> Reply | None:
    reply = probe.replies[workflow]
    return None if completeness_of(reply) is Completeness.INCOMPLETE else reply


def _unbudgeted(reply: Reply) -> float | None:
    """None if the subject never listed every row, since a capped list is a budget too."""
    last = reply.asks[-1]
    return reply.unbudgeted_tokens if last.rows >= last.total else None


def _summary(costs: TokenCosts, *, ordinary: bool) -> Summary:
    probes = [it for it in costs.probes if it.ordinary is ordinary]
    return {
        baseline: {
            it: _savings(probes, baseline, it, costs.instruction_tokens)
            if it in costs.workflows
            else Savings()
            for it in Workflow
        }
        for baseline in Baseline
    }


def _savings(
    probes: Sequence[Probe], baseline: Baseline, workflow: Workflow, instructions: float | None
) -> Savings:
    scored = [
        (reply, it.baselines[baseline]) for it in probes if (reply := _scorable(it, workflow))
    ]
    savings = [_saving(reply.tokens, cost) for reply, cost in scored]
    wholes = [_saving(it, cost) for reply, cost in scored if (it := _unbudgeted(reply)) is not None]
    saved = median(cost - reply.tokens for reply, cost in scored) if scored else 0
    return Savings(
        scored=len(scored),
        skipped=len(probes) - len(scored),
        sampled=sum(completeness_of(it) is Completeness.COUNT_AND_SAMPLE for it, _ in scored),
        losses=sum(it < 0 for it in savings),
        median_savings_pct=_percent(median, savings),
        mean_savings_pct=_percent(fmean, savings),
        min_savings_pct=_percent(min, savings),
        # Without its largest answers, the median would flatter a subject that caps its lists.
        unbudgeted_median_savings_pct=_percent(
            median, wholes if len(wholes) == len(scored) else []
        ),
        queries_to_repay=math.ceil(instructions / saved)
        if instructions is not None and saved > 0
        else None,
        **dict(_accuracy([reply.overlap for reply, _ in scored if reply.overlap])),
    )


def _saving(tokens: float, baseline: float) -> float:
    return 100 * (1 - tokens / baseline)


def _percent(of: Callable[[Sequence[float]], float], values: Sequence[float]) -> float | None:
    return round(of(values), 1) if values else None


def _accuracy(overlaps: Sequence[Overlap]) -> Accuracy:
    """Pooled, so that each line weighs the same."""
    true, listed = sum(it.true for it in overlaps), sum(it.listed for it in overlaps)
    found, shown = sum(it.found for it in overlaps), sum(it.found_shown for it in overlaps)
    return Accuracy(
        precision=round(found / listed, 4) if listed else None,
        recall=round(found / true, 4) if true else None,
        shown_recall=round(shown / true, 4) if true else None,
    )
