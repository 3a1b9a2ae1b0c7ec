import random

import pytest

from tests.support.machine import thrice, thrice_json
from tests.support.sweeps import MIB, fact, job, stored
from thrice.results.errors import ThriceError
from thrice.results.graders.ceilings_grade import grade, tighten
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import Status
from thrice.results.records.verdict import NotComparableError


@pytest.fixture
def path(store, tmp_path):
    pin_to_file([stored(store, job(store))], tmp_path / "ceilings.toml")
    return tmp_path / "ceilings.toml"


def limits(path, section=0, name="one"):
    found = read_ceilings(path).shape[section].repos[name].limits
    return {str(measure): (limit.ceiling, limit.margin_pct) for measure, limit in found.items()}


def verdicts(sweep, path):
    grading = grade(sweep, read_ceilings(path))
    return grading.exit_code, [(repo.verdict, repo.reason) for repo in grading.repos]


def test_one_sweep_gets_the_floors_of_its_probe(path):
    assert limits(path) == {
        "peak_heap_bytes": (105 * MIB, 5),
        "peak_rss_bytes": (187.5 * MIB, 25),
        "cold_allocations_per_fact": (10_200, 2),
        "warm_allocations_per_fact": (2040, 2),
    }


def test_a_spread_widens_the_margin(store, path):
    pin_to_file([stored(store, job(store, heaps=(mib * MIB,) * 3)) for mib in (90, 100)], path)
    assert limits(path)["peak_heap_bytes"] == (130 * MIB, 30)
    assert len(read_ceilings(path).shape[0].repos["one"].sweeps) == 2


def test_without_a_heap_figure_rss_is_pinned_under_its_own_name(store, path):
    unmeasured = job(store, heaps=(None,) * 3, allocations=(None,) * 3)
    pin_to_file([stored(store, unmeasured, probe="none")], path)
    assert limits(path, section=1) == {"peak_rss_bytes": (187.5 * MIB, 25)}


@pytest.mark.parametrize(
    ("figures", "over"),
    [
        ({"heaps": (90 * MIB, 90 * MIB, 106 * MIB)}, "peak heap"),
        ({"allocations": (1_030_000, 200_000, 200_000)}, "cold allocations per fact"),
        ({"allocations": (1_000_000, 200_000, 206_000)}, "warm allocations per fact"),
    ],
)
def test_any_run_above_its_ceiling_fails(store, path, figures, over):
    sweep = stored(store, job(store, **figures))
    assert verdicts(sweep, path) == (1, [("fail", f"above the ceiling: {over}")])


def test_noise_passes_and_three_percent_never_does(store, path):
    noise = random.Random(1)
    for _ in range(20):
        for rise, code in ((1, 0), (1.03, 1)):
            counts = [round(n * rise * noise.uniform(0.999, 1.001)) for n in (1e6, 2e5, 2e5)]
            assert verdicts(stored(store, job(store, allocations=counts)), path)[0] == code


def test_the_change_in_facts_stands_beside_the_change_in_allocations(store, path):
    facts = [fact(str(number)) for number in range(101)]
    sweep = stored(store, job(store, facts=facts, allocations=(1_270_000, 200_000, 200_000)))
    (row,) = thrice_json("ceilings", "grade", sweep.id, "--file", path, code=1)["repos"]
    assert (row["facts_change_pct"], row["allocations_change_pct"]) == (1, 27)


@pytest.mark.parametrize("facts", [100, 9, 0])
def test_a_build_that_uses_less_of_everything_passes(store, path, facts):
    less = {"heaps": (9 * MIB,) * 3, "rss": 149 * MIB, "allocations": (999_000, 199_000, 199_000)}
    sweep = stored(store, job(store, facts=[fact(str(n)) for n in range(facts)], **less))
    assert thrice("ceilings", "grade", sweep.id, "--file", path).returncode == 0


def test_nor_does_it_fail_ceilings_that_a_build_with_more_facts_tightened(store, path):
    many = stored(store, job(store, facts=[fact(str(n)) for n in range(400)]))
    assert tighten(grade(many, read_ceilings(path)), read_ceilings(path), path) == 2
    assert verdicts(stored(store, job(store)), path) == (0, [("pass", None)])
    assert verdicts(stored(store, job(store, allocations=(1_100_000,) * 3)), path)[0] == 1


@pytest.mark.parametrize(("heap", "before", "after"), [(4, 12, 261), (3, 59, 436)])
def test_memory_outside_malloc_is_graded(store, tmp_path, heap, before, after):
    file = ("--file", tmp_path / "ceilings.toml")
    sweeps = [
        stored(store, job(store, heaps=(heap * MIB,) * 3, rss=rss * MIB)).id
        for rss in (before, before + 10, after)
    ]
    thrice_json("ceilings", "pin", sweeps[0], *file)
    assert thrice("ceilings", "grade", sweeps[1], *file).returncode == 0
    (row,) = thrice_json("ceilings", "grade", sweeps[2], *file, code=1)["repos"]
    assert row["reason"] == "above the ceiling: peak RSS"


def test_a_sliver_of_the_memory_is_no_heap_figure_unless_the_tool_reported_it(store):
    for probe, expected in (("malloc", None), ("reported", 33_000)):
        sweep = stored(store, job(store, heaps=(33_000,) * 3), probe=probe)
        (repo,) = thrice_json("show", sweep.id)["repos"]
        assert [run["peak_heap_bytes"] for run in repo["runs"]] == [expected] * 3


def test_what_failed_or_was_not_measured_never_passes(store, path):
    for record, code in (
        (job(store, status=Status.DRIFT), 1),
        (job(store, status=Status.INFRASTRUCTURE), 2),
        (job(store, heaps=(None,) * 3), 2),
    ):
        assert verdicts(stored(store, record), path)[0] == code
    assert verdicts(stored(store, pending=["one"]), path)[0] == 2


def test_a_repository_that_failed_when_pinned_has_no_ceiling(store, path):
    pinned = pin_to_file(
        [stored(store, job(store), job(store, "two", status=Status.CRASHED))], path
    )
    assert pinned.unpinned == {"two": "crashed: on purpose"}
    code, rows = verdicts(stored(store, job(store), job(store, "two")), path)
    assert (code, [verdict for verdict, _ in rows]) == (2, ["pass", "error"])


def test_another_shape_exits_3_with_the_differing_fields(store, path):
    sweep = stored(store, job(store), job(store, "two"), memory=1024 * MIB)
    done = thrice("ceilings", "grade", sweep.id, "--file", path)
    assert done.returncode == 3
    assert "memory_bytes: 1073741824, expected 2147483648" in done.stdout
    assert "repos.two: present, expected absent" in done.stdout


def test_on_a_mixed_cluster_the_node_is_compared_per_repository(store, path):
    pin_to_file([stored(store, job(store), job(store, "two", cpu_model="Other"))], path)
    grading = grade(stored(store, job(store), job(store, "two")), read_ceilings(path))
    assert [repo.verdict for repo in grading.repos] == ["pass", "not_comparable"]
    assert [str(d) for d in grading.differences] == ["node.cpu_model: Test CPU, expected Other"]


def test_each_shape_keeps_its_section_and_comments_survive(store, path):
    path.write_text("# Agreed in review.\n" + path.read_text())
    other = stored(store, job(store, cpu_model="Other", heaps=(200 * MIB,) * 3))
    pin_to_file([other], path)
    pin_to_file([stored(store, job(store, heaps=(20 * MIB,) * 3))], path)
    assert [limits(path, n)["peak_heap_bytes"][0] for n in (0, 1)] == [21 * MIB, 210 * MIB]
    assert verdicts(other, path) == (0, [("pass", None)])
    assert path.read_text().startswith("# Agreed in review.\n")


def test_tighten_lowers_and_never_raises(store, path):
    before = limits(path)
    better = stored(store, job(store, heaps=(40 * MIB,) * 3, allocations=(1_010_000, 199_000, 0)))
    assert tighten(grade(better, read_ceilings(path)), read_ceilings(path), path) == 1
    assert limits(path) == before | {"peak_heap_bytes": (42 * MIB, 5)}

    text, worse = path.read_text(), stored(store, job(store, allocations=(10, 10, 10)))
    assert thrice("ceilings", "grade", worse.id, "--file", path, "--tighten").returncode == 1
    assert path.read_text() == text


def test_pin_refuses_what_is_not_a_sample_of_one_thing(store, path):
    text, sweep = path.read_text(), stored(store, job(store))
    with pytest.raises(ThriceError, match="incomplete"):
        pin_to_file([stored(store, job(store), pending=["two"])], path)
    with pytest.raises(ThriceError, match="different builds"):
        pin_to_file([sweep, stored(store, job(store), build="other")], path)
    with pytest.raises(NotComparableError, match="cpu_model"):
        pin_to_file([sweep, stored(store, job(store, cpu_model="Other"))], path)
    assert path.read_text() == text


def test_pin_does_not_overwrite_a_file_that_it_cannot_read(store, path):
    path.write_text("format = 2\n")
    with pytest.raises(ThriceError, match="Upgrade thrice"):
        pin_to_file([stored(store, job(store))], path)
    assert path.read_text() == "format = 2\n"
