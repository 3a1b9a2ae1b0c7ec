"""Savings, accuracy and verdicts from token counts."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.sweeps import NOW
from thrice.checks.tokens.grader import Savings, grade_tokens
from thrice.checks.tokens.records import Ask, Baseline, Overlap, Probe, Reply, TokenCosts, Workflow
from thrice.results.records.job import JobRecord


def probe(tokens, *, whole=None, shown=10, rows=10, cut=False, overlap=None, ordinary=False):
    reply = Reply(
        asks=(Ask(limit=500, total=10, rows=rows, cut_short=cut),),
        shown=shown,
        tokens=tokens,
        unbudgeted_tokens=whole or tokens,
        overlap=overlap and Overlap(**dict(zip(Overlap.model_fields, overlap, strict=True))),
    )
    return Probe(
        symbol="a.py:f",
        name="f",
        file="a.py",
        line=1,
        inbound=1,
        ordinary=ordinary,
        baselines=dict(zip(Baseline, (100, 1000, 10_000), strict=True)),
        replies=dict.fromkeys(Workflow, reply),
    )


def graded(*probes):
    costs = TokenCosts(workflows=tuple(Workflow), instruction_tokens=1700, probes=probes)
    record = JobRecord(name="one", status="ok", pin="sha256:0", started_at=NOW, tokens=costs)
    return grade_tokens(JobRecord.decode(record.encode(), "record"))


def test_savings_and_losses_against_each_baseline_with_ordinary_symbols_apart():
    grade = graded(
        probe(50, overlap=(10, 10, 9, 9)),
        probe(200, whole=600, shown=4, overlap=(30, 10, 9, 3)),
        probe(350),
        probe(900, ordinary=True),
    )
    alike = {"scored": 3, "sampled": 1, "precision": 0.9, "recall": 0.45, "shown_recall": 0.3}
    assert (grade.verdict, grade.reason) == ("pass", None)
    assert grade.summary["grep-windows"]["impact"] == Savings(
        **alike,
        median_savings_pct=80,
        mean_savings_pct=80,
        min_savings_pct=65,
        unbudgeted_median_savings_pct=65,
        queries_to_repay=3,
    )
    assert grade.summary["grep-only"]["impact"] == Savings(
        **alike,
        median_savings_pct=-100,
        mean_savings_pct=-100,
        min_savings_pct=-250,
        unbudgeted_median_savings_pct=-250,
        losses=2,
    )
    assert grade.ordinary_summary["grep-windows"]["impact"].median_savings_pct == 10


def test_a_capped_list_has_no_saving_without_a_budget():
    savings = graded(probe(50), probe(20, shown=5, rows=5)).summary["grep-only"]["references"]
    assert (savings.median_savings_pct, savings.unbudgeted_median_savings_pct) == (65, None)


def test_a_subject_that_gives_no_whole_answer_fails():
    grade = graded(probe(1, cut=True))
    assert (grade.verdict, grade.reason) == (
        "fail",
        "3 of 3 answers cut off or refused, not scored",
    )
    assert grade.summary["read-all"]["references"] == Savings(skipped=1)


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=5), st.integers(1, 5000))
def test_an_answer_that_was_cut_off_moves_no_figure(costs, cheap):
    whole = [probe(it, overlap=(4, 4, 3, 2)) for it in costs]
    before = graded(*whole).summary["grep-windows"]["references"]
    after = graded(*whole, probe(cheap, cut=True, overlap=(1, 1, 1, 1)))
    assert after.summary["grep-windows"]["references"] == before.model_copy(update={"skipped": 1})
    assert after.verdict == "partial"
