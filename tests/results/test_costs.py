"""Thresholds for memory, counts and time, and ceilings for each way of measuring."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.diffs import diffed
from tests.support.machine import thrice, thrice_json
from tests.support.sweeps import MIB, job, plan_for, put_sweep, stored
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.graders import ab
from thrice.results.graders.ceilings_grade import grade
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.graders.compare import compare
from thrice.results.graders.costs import judge_costs
from thrice.results.graders.symptoms import CannotTellError, Symptom
from thrice.results.records.accepted import Rules
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.sweep import CheckChoice
from thrice.results.report.costs import trend_line
from thrice.results.store.sweeps import open_store

BILLION = 10**9


def heap(mebibytes, *methods):
    counts = {} if methods in ((), ("malloc",)) else {"allocations": (None,) * 3}
    return {"heaps": (round(mebibytes * MIB),) * 3, "methods": methods or ("malloc",), **counts}


def executing(share, by="valgrind"):
    return {"instructions": (round(share * BILLION),) * 3, "counted_by": by}


def judged(store, old, new, **rules):
    records = [job(store, **old)], [job(store, **new)]
    given_rules = Rules(judges_costs=True, **rules)
    return compare(
        *diffed(store, [], *records, kind=OutputKind.FACTS, rules=given_rules), store.open_blob
    )


@pytest.mark.parametrize(
    ("old", "new", "code", "trend"),
    [
        (heap(100), heap(104), 0, "no change"),
        (heap(100), heap(106), 1, "worse"),
        (heap(106), heap(100), 0, "better"),
        (heap(0.1), heap(0.2), 0, "no change"),
        (heap(100, "anonymous"), heap(115, "anonymous"), 0, "no change"),
        (heap(100, "anonymous"), heap(125, "anonymous"), 1, "worse"),
        (heap(100, "jvm"), heap(125, "jvm", "malloc"), 0, "no change"),
        (heap(100, "jvm"), heap(150, "jvm"), 1, "worse"),
        (heap(10), heap(140, "anonymous"), 0, "no change"),
        (heap(10), heap(900, "anonymous") | {"rss": 950 * MIB}, 1, "worse"),
        ({}, {"rss": 13 * 150 * MIB}, 1, "worse"),
        ({}, {"allocations": (1_000_000, 206_000, 206_000)}, 1, "worse"),
        ({}, heap(50) | {"allocations": (1_030_000, 200_000, 200_000)}, 1, "mixed"),
        ({"heaps": (90 * MIB, 90 * MIB, 100 * MIB)}, heap(110), 0, "no change"),
        (heap(100), {"heaps": (90 * MIB, 90 * MIB, 110 * MIB)}, 1, "worse"),
        (executing(1), executing(1.003), 0, "no change"),
        (executing(1), executing(1.01), 1, "worse"),
        (executing(1), executing(1, "hardware"), 3, "no change"),
        (executing(1), {"counted_by": "valgrind"}, 2, "no change"),
    ],
)
def test_a_diff_fails_on_a_rise_that_chance_does_not_explain(store, old, new, code, trend):
    comparison = judged(store, old, new)
    assert (comparison.exit_code, comparison.trend) == (code, trend)


@pytest.mark.parametrize(
    ("new", "rules", "code"),
    [
        (heap(108), {"fail_above": {"heap": 10}}, 0),
        (heap(102), {"fail_above": {"heap": 1}}, 1),
        (heap(300), {"fail_above": {"heap": None}}, 0),
        (heap(108) | {"rss": 900 * MIB}, {"fail_above": {"heap": 10}}, 1),
        (heap(300), {"fail_on": ("crash",)}, 1),
        (heap(300), {"fail_on": ()}, 0),
        (heap(300), {"fail_on": (), "fail_above": {"heap": 50}}, 1),
        (heap(100, "go"), {"fail_above": {"heap": 10}}, 3),
        ({}, {"fail_above": {"instructions": 1}}, 2),
    ],
)
def test_the_user_sets_thresholds_and_one_that_cannot_be_judged_is_no_pass(store, new, rules, code):
    assert judged(store, {}, new, **rules).exit_code == code


def test_the_line_names_the_largest_move_each_way(store):
    comparison = judged(store, {}, heap(50) | {"allocations": (1_030_000, 300_000, 300_000)})
    assert trend_line(comparison).text == (
        "Figures: mixed (warm allocations +50.0% in one; peak heap -50.0% in one)."
    )


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return job(open_store(tmp_path_factory.mktemp("store")), methods=("malloc",))


@given(before=st.integers(0, 1 << 33), after=st.integers(0, 1 << 33), percent=st.integers(0, 200))
def test_a_threshold_fails_exactly_the_rises_past_it(record, before, after, percent):
    def holding(size):
        runs = [run.model_copy(update={"peak_heap_bytes": size}) for run in record.runs]
        return record.model_copy(update={"runs": runs})

    rules = Rules(fail_above={"heap": percent})
    costs = judge_costs(holding(before), holding(after), rules, (), same_shape=True)
    if 100 * after != (100 + percent) * before:
        assert bool(costs.verdict) == (100 * after > (100 + percent) * before)


@pytest.mark.parametrize(
    ("times", "fail_above", "code"),
    [
        ((9, 9.1, 8.9, 9), {}, 1),
        ((0.7, 1.6, 3, 1.2), {}, 0),
        ((1.1, 1.1, 1.11, 1.1), {}, 0),
        ((1.1, 1.1, 1.11, 1.1), {"time": 5}, 1),
        ((1.0, 1.2, 1.11, 1.1), {"time": 5}, 0),
    ],
)
def test_in_an_ab_time_fails_only_if_its_whole_interval_is_above(store, times, fail_above, code):
    def side(letter, walls):
        one = job(store)
        runs = [
            run.model_copy(update={"round": number, "wall_s": wall})
            for number, wall in enumerate(walls, start=1)
            for run in one.runs
        ]
        own = {"id": f"20260101-ab-{letter}", "command": "ab", "checks": CheckChoice(rounds=4)}
        plan = plan_for([one], build=letter).model_copy(update=own)
        return put_sweep(store, plan, [one.model_copy(update={"runs": tuple(runs)})])

    report = ab.report(side("a", (1,) * 4), side("b", times), store.open_blob, (), fail_above)
    assert report.exit_code == code


def test_compare_judges_figures_only_if_asked_and_between_equal_shapes(store):
    old = stored(store, job(store), build="old").id
    new = stored(store, job(store, **heap(200))).id
    elsewhere = stored(store, job(store, cpu_model="Other")).id
    assert thrice_json("compare", old, new)["trend"] == "worse"
    thrice_json("compare", old, new, "--fail-above", " Heap = 10 %, rss=off", code=1)
    thrice_json("compare", old, elsewhere, "--fail-above", "heap=10%", code=3)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--fail-above", "haep=1%"), 'Did you mean "heap"'),
        (("--fail-above", "heap=0.1"), "needs a percentage"),
        (("--fail-above", "heap=-1%"), "needs a percentage"),
        (("--fail-above", "heap=1,5%"), "needs a percentage"),
        (("--fail-above", "heap=1%,heap=2%"), "given twice"),
        (("--fail-above", "time=5%"), "too noisy to judge time"),
        (("--fail-above", "heap=5%", "--no-probe"), "with --no-probe"),
    ],
)
def test_a_threshold_that_means_nothing_is_refused(flags, said):
    done = thrice("diff", "graph", "graph", *flags)
    assert (done.returncode, said in " ".join(done.stderr.split())) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("pinned", "now", "code"),
    [
        (heap(100, "go"), heap(125, "go"), 0),
        (heap(100, "go"), heap(200, "go"), 1),
        (heap(2, "anonymous"), heap(4, "anonymous"), 0),
        (heap(100, "node", "malloc"), heap(100, "malloc", "node"), 0),
        (heap(100), heap(50, "anonymous"), 3),
        (heap(100), heap(500, "anonymous") | {"rss": 550 * MIB}, 1),
        (executing(1), executing(1.003), 0),
        (executing(1), executing(1.01), 1),
        (executing(1), executing(1, "hardware"), 3),
        (executing(1), {"counted_by": "valgrind"}, 2),
    ],
)
def test_ceilings_grade_only_like_against_like(store, tmp_path, pinned, now, code):
    pin_to_file([stored(store, job(store, **pinned))], path := tmp_path / "ceilings.toml")
    assert grade(stored(store, job(store, **now)), read_ceilings(path)).exit_code == code


def test_the_message_for_another_shape_has_the_command_that_pins_it(store, tmp_path):
    pin_to_file([stored(store, job(store))], tmp_path / "ceilings.toml")
    moved = stored(store, job(store, cpu_model="Other")).id
    done = thrice("ceilings", "grade", moved, cwd=tmp_path)
    said = " ".join(done.stdout.split())
    assert (done.returncode, "gate with `thrice diff`" in said) == (3, True)
    command = said.partition("pin it: thrice ")[2].split()[:7]
    assert thrice(*command, cwd=tmp_path).returncode == 0
    assert thrice("ceilings", "grade", moved, cwd=tmp_path).returncode == 0


def test_bisect_can_look_for_a_count_of_instructions(store):
    symptom = Symptom(instructions_above=BILLION)
    good, bad, uncounted = (
        stored(store, job(store, **it)) for it in (executing(1), executing(1.01), {})
    )
    assert symptom.find(good, good, store.open_blob) is None
    assert (
        symptom.find(bad, good, store.open_blob)
        == "one: the cold run executes 1,010,000,000 instructions"
    )
    with pytest.raises(CannotTellError):
        symptom.find(uncounted, good, store.open_blob)
