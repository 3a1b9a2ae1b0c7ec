"""Counting the instructions of a whole process tree, and judging two builds by them."""

import mmap
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.corpora import by_name
from tests.support.holding import SOURCES, corpus_of_commands, program, run
from tests.support.machine import lacking, thrice, thrice_json, write
from thrice.jobs.agent.hardware import HardwareCounter

# Each does 20 million turns in all.
TREES = {
    "alone": "$SPIN 20",
    "children": "$SPIN 5; $SPIN 15 | cat",
    "fork": "$SPIN 15 fork 5",
    "exec": "$SPIN 15 exec 5",
    "fork-then-exec": "$SPIN 10 fork 5 exec 2 fork 3",
    "failed-exec": "$SPIN 15 miss 5",
}
SUBJECT = """
name = "spinner"
files = ["spin"]
env = {{ SPIN = "{{subject}}/spin", TURNS = "{turns}" }}
[index]
command = ["sh", "{{repo}}/run"]
outputs = ["{{stdout}}"]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instructions")
    program("valgrind")
    run(program("cc"), "-O1", SOURCES / "spin.c", "-o", folder / "spin")
    return write(folder, {f"{turns}.toml": SUBJECT.format(turns=turns) for turns in (100, 101)})


def options(folder, commands, sandbox="process"):
    return "--corpus", corpus_of_commands(folder, commands), "--sandbox", sandbox


@pytest.mark.parametrize("sandbox", ["docker", "process"])
def test_every_process_is_counted_once(folder, sandbox, request):
    if sandbox == "docker":
        request.getfixturevalue("engine")
    where = options(folder, TREES, sandbox)
    sweep = thrice_json("sweep", "--subject", folder / "100.toml", "--instructions", *where)
    counts = {it["name"]: [run["instructions"] for run in it["runs"]] for it in sweep["repos"]}
    assert 3 * 20e6 < counts["alone"][0] < 10 * 20e6
    assert counts == dict.fromkeys(TREES, pytest.approx([counts["alone"][0]] * 3, rel=0.02))
    assert sweep["shape"]["node"]["instructions"] in ("valgrind", "hardware")


def test_counting_spoils_no_other_figure_nor_the_deadline(folder):
    # It takes longer than the deadline only while it is counted.
    slow = {"slow": '[ "$PYTHONMALLOC" ] || sleep 3.2; $SPIN 1'}
    asked = ("sweep", "--subject", folder / "100.toml", "--timeout", 3, *options(folder, slow))
    plain, counted = thrice_json(*asked), thrice_json(*asked, "--instructions")
    for one, other in zip(*(by_name(it)["slow"]["runs"] for it in (plain, counted)), strict=True):
        assert (one["instructions"], other["instructions"] > 3e6) == (None, True)
        assert other["allocations"] == one["allocations"]
        assert other["peak_rss_bytes"] == pytest.approx(one["peak_rss_bytes"], rel=0.25)
    assert plain["shape"]["id"] != counted["shape"]["id"]


def test_a_run_that_goes_otherwise_while_counted_has_no_count_and_is_no_pass(folder):
    moody = {"fails": '[ "$PYTHONMALLOC" ] && echo same', "differs": 'echo "$PYTHONMALLOC".'}
    asked = ("--subject", folder / "100.toml", "--instructions", *options(folder, moody))
    repos = by_name(thrice_json("sweep", *asked, code=2))
    assert {run["instructions"] for it in repos.values() for run in it["runs"]} == {None}
    assert {
        name: (it["status"], it["notes"][0].partition("counting, ")[2])
        for name, it in repos.items()
    } == {
        "fails": ("ok", "the cold run exited with 1."),
        "differs": ("ok", "the cold run gave another result."),
    }


def test_diff_fails_on_one_percent_more_instructions_and_ab_says_where_they_are(folder):
    old, new = folder / "100.toml", folder / "101.toml"
    where = options(folder, {"one": "$SPIN $((TURNS / 10)); $SPIN $((TURNS - 10))"})
    done = thrice("diff", old, new, "--instructions", "--markdown", *where)
    assert done.returncode == 1, done.stderr
    assert "Figures: worse (cold instructions +1.0% in one)" in done.stdout.replace("\\", "")
    assert (
        thrice_json("diff", old, new, "--fail-above", "instructions=2%", *where)["trend"] == "worse"
    )
    assert thrice_json("diff", new, old, "--instructions", *where)["trend"] == "better"
    profile = thrice_json("ab", old, new, "--rounds", 2, "--profile", *where)["instruction_profile"]
    assert [(it["function"], round(it["share_pct"])) for it in profile["functions"]] == [
        ("spin", 100)
    ]


def test_the_kernels_counter_follows_the_tree_and_leaves_the_agent_out():
    """With page faults as the event, since a virtual machine may count no instructions."""
    pages = 20_000
    size = mmap.PAGESIZE
    touch = f"import mmap; mmap.mmap(-1, {pages * size})[::{size}] = b'x' * {pages}"
    try:
        counter = HardwareCounter(event=(1, 2))
    except OSError as error:
        lacking(f"This machine lets no event be counted: {error}")
    with closing(counter):
        exec(touch)
        subprocess.run(
            ["sh", "-c", '"$0" -Sc "$1"; "$0" -Sc "$1"', sys.executable, touch], check=True
        )
        assert counter.count() == pytest.approx(2 * pages, rel=0.2)
