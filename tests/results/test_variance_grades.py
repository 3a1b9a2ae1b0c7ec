"""Scoring trials, and adding up what they cost."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sweeps import NOW, plan_for
from thrice.checks import report_of
from thrice.checks.variance import Variance
from thrice.checks.variance.agents import Agent
from thrice.checks.variance.grader import Cell, cells_of, f1, files_in_answer
from thrice.checks.variance.records import Allowance, Arm, Conversation, Question, Study
from thrice.results.records.job import JobRecord, Status, Unchecked
from thrice.results.records.sweep import Sweep

CHECK = Variance(
    study=Study(
        questions=[Question(name="q.1", repo="r", ask="?", key=["a.py", "b.py"], method="made up")],
        arms=tuple(Arm),
        trials=5,
        agent=Agent(name="a", reads="x", command=["{prompt}"], search_tools=["grep"], estimate=1),
    ),
    allowance=Allowance(budget=10, network="host"),
)
PATHS = st.sets(st.from_regex(r"([a-z_]{1,3}/){0,2}[a-z_]{1,8}\.[a-z]{1,2}", fullmatch=True))


def trial(files="a.py b.py", arm="none", number=1, *, record=None, **seen):
    answer = "I give up." if files is None else "\n".join(["FILES:", *files.split()])
    fields = {"status": Status.OK, "conversation": Conversation(answer=answer, **seen)}
    return JobRecord(name=f"q.1.{arm}.{number}", pin="", started_at=NOW, **fields | (record or {}))


def sweep_of(*records):
    plan = plan_for(records).model_copy(update={"checks": CHECK.choice()})
    return Sweep(plan=plan, records=records, finished_at=NOW)


@pytest.mark.parametrize(
    ("answer", "files"),
    [
        ("It is in a.py.", None),
        ("I read these files: a.py", None),
        ("FILES:", ()),
        ("FILES: none.", ()),
        ("FILES:\nx.py\nOn second thoughts:\nFILES:\na.py", ("a.py",)),
        ("See z.py. FILES: a.py b.py", ("a.py", "b.py")),
        ("**Files:** `./a.py`, src/b.py:12, a.py.", ("a.py", "src/b.py")),
        ("## FILES\n1. [a.py](a.py#L3)\n2) b.py (calls c.py)", ("a.py", "b.py")),
        ("FILES:\n- a.py: through c.py, d.py and others", ("a.py",)),
        ("FILES:\n```\n.github/a.yml\n```\nThat is all.\ncanary-1", (".github/a.yml",)),
        ("FILES:\nMakefile\nmy app/a.py\nThanks", ("Makefile", "my app/a.py")),
    ],
)
def test_the_files_of_an_answer(answer, files):
    assert files_in_answer(answer, {"Makefile", "my app/a.py"}) == files


@given(PATHS, st.sampled_from(["{}", "- {}", "* `{}`", "1. **./{}**", "{}:7 - a call"]))
def test_no_dress_changes_an_answer(paths, dress):
    assert files_in_answer("\n".join(["FILES:", *map(dress.format, paths)])) == (*sorted(paths),)


@given(st.sets(st.integers(0, 6)), st.sets(st.integers(0, 6), min_size=1))
def test_f1_is_the_harmonic_mean_of_precision_and_recall(answer, key):
    hits = len(answer & key)
    expected = 2 / (len(answer) / hits + len(key) / hits) if hits else 0
    assert f1(answer, key) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("record", "verdict", "score", "exit_code"),
    [
        (trial("a.py c.py"), "pass", 0.5, 0),
        (trial(None), "pass", 0, 0),
        (trial(arm="rules", canary_repeated=True), "pass", 1, 0),
        (trial(arm="rules", canary_repeated=False), "not_comparable", None, 3),
        (trial(arm="hooks", hook_fired=True), "pass", 1, 0),
        (trial(arm="hooks", hook_fired=False), "not_comparable", None, 3),
        (trial(arm="mcp", server_attached=True), "pass", 1, 0),
        (trial(arm="mcp", server_attached=False), "error", None, 2),
        (trial(arm="rules", canary_repeated=True, server_attached=False), "error", None, 2),
        (trial(arm="mcp", calls={"grep": 1}), "pass", 1, 0),
        (trial(arm="graph-only", calls={"grep": 1}), "not_comparable", None, 3),
        (trial(failure="the agent run exited with 1"), "error", None, 2),
        (trial(record={"status": Status.CRASHED}), "fail", None, 1),
        (trial(record={"unchecked": Unchecked(reason="no table")}), "unsupported", None, 2),
    ],
)
def test_only_a_valid_trial_is_scored(record, verdict, score, exit_code):
    sweep = sweep_of(record)
    grade = CHECK.grade(record, sweep.plan)
    assert (grade.verdict, grade.f1, report_of(sweep).exit_code) == (verdict, score, exit_code)


def test_a_cell():
    valid = {"arm": "hooks", "hook_fired": True}
    sweep = sweep_of(
        trial("a.py b.py", number=1, cost=1, turns=2, graph_calls=3, seen=["a.py"], **valid),
        trial("a.py", number=2, cost=2, turns=3, seen=["a.py", "b.py"], **valid),
        trial(None, number=3, cost=3, turns=7, seen=["a.py"], **valid),
        trial("z.py", "hooks", 4, cost=6, turns=50, graph_calls=9, seen=["a.py"], hook_fired=False),
    )
    assert cells_of(sweep, CHECK.study) == [
        Cell(
            question="q.1",
            arm="hooks",
            trials=4,
            scored=3,
            invalid=1,
            unanswered=1,
            f1=0.555556,
            agreement=0.666667,
            identically_wrong=False,
            cost=3,
            turns=4,
            used_graph=1,
            graph_calls=3,
            seen_and_left_out={"b.py": 1},
        )
    ]


@pytest.mark.parametrize(
    ("answers", "wrong"),
    [
        (["a.py", "a.py", "a.py"], True),
        (["", ""], True),
        (["a.py"], False),
        (["a.py", "b.py"], False),
        (["a.py", "a.py", None], False),
        ([None, None], False),
        (["a.py b.py", "b.py a.py"], False),
    ],
)
def test_identically_wrong_means_the_same_wrong_answer_every_time(answers, wrong):
    (cell,) = cells_of(
        sweep_of(*(trial(it, number=n) for n, it in enumerate(answers, 1))), CHECK.study
    )
    assert cell.identically_wrong is wrong


@pytest.mark.parametrize(
    ("records", "spent", "room"),
    [
        ([], 0, 10),
        ([trial(cost=0.5), trial(cost=2)], 2.5, 3),
        ([trial(cost=2), trial(cost=None)], 4, 3),
        ([trial(cost=2, record={"attempts": 3})], 6, 2),
        ([trial(record={"conversation": None, "status": "infrastructure", "attempts": 3})], 3, 7),
        ([trial(record={"conversation": None, "status": "source_unavailable"})], 0, 10),
        ([trial(cost=11)], 11, 0),
    ],
)
def test_the_budget_counts_what_may_have_been_paid(records, spent, room):
    budget = CHECK.budget(records)
    assert (budget.ledger.spent, sum(map(budget.affords, range(1, 20)))) == (spent, room)
