"""A known heap in each runtime, measured with a subject file that says nothing about heaps."""

import re
import sys
from pathlib import Path

import pytest

from tests.support.corpora import by_name
from tests.support.holding import (
    COLLECTED,
    HOLDERS,
    PRINTED,
    compile_holders,
    corpus_of_commands,
    holding_subject,
    program,
)
from tests.support.machine import thrice_json

MIB = 1 << 20
# jemalloc takes minutes to compile, so ruff stands in for it here. The benchmark has it.
NAMES = [name for name in HOLDERS if name != "rust-jemalloc"]
RUFF = Path(sys.executable).with_name("ruff")
OTHERS = {
    "ruff": f"echo 'import os' | {RUFF} check --isolated --no-cache --exit-zero -",
    "node-buffers": "node -p 'Array.from({length: 200}, () => Buffer.alloc(1 << 20, 1)).length'",
    "g1": "java -XX:+UseG1GC -cp $HERE Hold $SIZE",
    "in-turn": "$HERE/static $SIZE; $HERE/c $SIZE; $HERE/static $SIZE",
    "unheard-go": "$HERE/go $SIZE 2>/dev/null",
    "shy-go": '[ "$GOGC" ] && exit 1; $HERE/go 20',
    "jvm-limit": "java -XX:+PrintFlagsFinal -version | grep ' MaxHeapSize'",
    "node-limit": "node -p 'v8.getHeapStatistics().heap_size_limit'",
    "go-limit": "echo $GOMEMLIMIT",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtimes")
    program("node")
    compile_holders(folder, with_rust=False)
    return folder


def sweep_of(folder, mebibytes, commands):
    corpus, subject = corpus_of_commands(folder, commands), holding_subject(folder, mebibytes)
    return thrice_json("sweep", "--subject", subject, "--corpus", corpus, "--sandbox", "process")


@pytest.fixture(scope="module")
def swept(folder):
    return sweep_of(folder, 200, {name: HOLDERS[name][0] for name in NAMES})


@pytest.fixture(scope="module")
def others(folder):
    return sweep_of(folder, 200, OTHERS)


def printed(sweep, name):
    return [run["stdout"] for run in thrice_json("logs", sweep["id"], name)["runs"]]


@pytest.mark.parametrize("name", NAMES)
def test_a_known_heap_is_measured_in_the_way_that_suits_its_runtime(swept, name):
    methods = HOLDERS[name][1]
    for run in by_name(swept)[name]["runs"]:
        # A launcher's own interpreter comes on top of what the two programs hold.
        tolerance = (0.25 if methods & COLLECTED else 0.1) + 0.05 * (len(methods) > 1)
        assert run["peak_heap_bytes"] == pytest.approx(200 * MIB, rel=tolerance)
        assert set(run["heap_methods"]) == methods
        assert (run["allocations"] is not None) == (methods == {"malloc"})


def test_no_report_of_a_runtime_reaches_the_outputs(swept):
    assert printed(swept, "go") == [PRINTED] * 3
    outputs = [run["outputs"][0] for repo in swept["repos"] for run in repo["runs"]]
    assert {it["size"] for it in outputs} == {len(PRINTED)}


def test_twice_the_heap_fails_its_ceiling(folder, swept):
    file = folder / "ceilings.toml"
    thrice_json("ceilings", "pin", swept["id"], "--file", file)
    doubled = sweep_of(folder, 400, {name: HOLDERS[name][0] for name in NAMES})
    for repo in thrice_json("ceilings", "grade", doubled["id"], "--file", file, code=1)["repos"]:
        assert repo["reason"].startswith("above the ceiling: peak heap"), repo


def test_a_brief_program_with_its_own_allocator_is_not_taken_for_mallocs(others):
    for run in by_name(others)["ruff"]["runs"]:
        assert run["heap_methods"] == ["anonymous"]
        assert MIB < run["peak_heap_bytes"] < run["peak_rss_bytes"]


@pytest.mark.parametrize(
    ("name", "tolerance"), [("node-buffers", 0.25), ("g1", 0.25), ("in-turn", 0.1)]
)
def test_the_heap_is_what_the_tree_held_at_one_moment(others, name, tolerance):
    for run in by_name(others)[name]["runs"]:
        assert run["peak_heap_bytes"] == pytest.approx(200 * MIB, rel=tolerance)


def test_a_runtime_that_cannot_report_is_measured_as_anonymous(others):
    repos = by_name(others)
    for name in ("unheard-go", "shy-go"):
        assert {it for run in repos[name]["runs"] for it in run["heap_methods"]} == {"anonymous"}
    assert repos["shy-go"]["status"] == "ok"
    assert "was told to report, the cold run exited with 1" in repos["shy-go"]["notes"][0]


@pytest.mark.parametrize(("name", "share"), [("jvm", 0.25), ("node", 0.5), ("go", 0.9)])
def test_a_runtime_sizes_its_heap_by_the_jobs_limit_with_no_cgroup_to_read(others, name, share):
    (limit,) = re.findall(r"\d{8,}", printed(others, f"{name}-limit")[0])
    # Node's figure includes its young generation.
    assert share * 2048 * MIB - 1 <= int(limit) <= (share * 2048 + 200 * (name == "node")) * MIB
