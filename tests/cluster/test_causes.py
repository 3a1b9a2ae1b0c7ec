"""A/B and bisect, on a tool with a history in which one commit adds needless work."""

import pytest

from tests.support.corpora import corpus_of
from tests.support.machine import commit, document, thrice, thrice_json, write

SUBJECT = """\
name = "tool"
files = ["tool.py"]
build = ["python3 -m py_compile tool.py"]
[index]
command = ["python3", "{subject}/tool.py"]
outputs = ["{stdout}"]
[facts]
file = "{stdout}"
"""
TOOL = """\
def needless_walk():
    return sum(len(str(number)) for number in range(50_000))
for kind in {kinds}:
    print('{{"kind": "%s"}}' % kind)
{more}
"""


def tool(kinds=("route", "symbol"), more=""):
    return {"tool.py": TOOL.format(kinds=kinds, more=more), "subject.toml": SUBJECT}


@pytest.fixture
def options(tmp_path, store):
    # Each revision is a new build, and the process sandbox makes those in a moment.
    return ("--corpus", corpus_of(tmp_path, ["one"]), "--sandbox", "process")


def test_bisect_skips_what_does_not_build_and_finds_the_commit(tmp_path, options):
    history = [tool(more=f"# {number}") for number in range(4)]
    history += [tool(more="broken("), tool(), tool(("symbol",) * 3), tool(("symbol",) * 4)]
    commits = [commit(tmp_path / "tool", files) for files in history]
    search = ("bisect", "--subject", tmp_path / "tool/subject.toml", *options, "--good", commits[1])
    found = thrice_json(*search, "--loses", "route")
    assert found["first_bad"] == commits[6]
    assert [step["revision"] for step in found["steps"] if step["mark"] == "skipped"] == [
        commits[4]
    ]

    healthy = thrice(*search, "--drift")
    assert (healthy.returncode, "given as bad but is good" in healthy.stderr) == (2, True)


def test_a_build_that_differs_in_a_later_round_drifts(tmp_path, options):
    # From its fourth run on it has a fact less, so each round agrees with itself.
    runs = tmp_path / "runs"
    flaky = f"with open('{runs}', 'a') as f: f.write('x'); f.tell() > 3 or print('{{}}')"
    good, bad = (
        write(tmp_path / name, tool(more=more)) / "subject.toml"
        for name, more in (("good", "print('{}')"), ("bad", flaky))
    )
    report = thrice_json("ab", good, bad, *options, "--rounds", 2, code=1)
    assert (report["repos"][0]["status_a"], report["repos"][0]["status_b"]) == ("ok", "drift")
    (drift,) = thrice_json("show", report["comparison"]["after"])["repos"][0]["drift"]
    assert (drift["cause"], drift["second"]) == ("cold_against_cold", "cold of round 2")
    assert (
        thrice("compare", *(report["comparison"][it] for it in ("after", "before"))).returncode == 3
    )


def test_ab_sets_the_working_tree_against_a_revision_and_names_the_function(tmp_path, options):
    commit(tmp_path / "tool", tool())
    subject = write(tmp_path / "tool", tool(more="needless_walk()")) / "subject.toml"
    process = thrice(
        "ab", f"{subject}@HEAD", subject, *options, "--rounds", 2, "--profile", "--json"
    )
    report = document(process, code=1)
    assert "cold allocations +" in report["comparison"]["repos"][0]["reason"]
    order = [line.split()[1][0] for line in process.stderr.splitlines() if ": cold" in line]
    assert order == ["A", "B", "B", "A"]
    findings = {ratio["metric"]: ratio["finding"] for ratio in report["overall"]}
    assert (findings["cold_allocations"], findings["peak_heap"]) == ("higher", "no difference seen")
    assert report["comparison"]["groups"] == []
    cold_time = next(it["ratio"] for it in report["overall"] if it["metric"] == "cold_time")
    assert report["comparison"]["repos"][0]["time_ratio"] == round(cold_time, 4)
    culprit = report["profile"]["functions"][0]
    assert (culprit["function"], round(culprit["share_pct"], -1)) == (
        "needless_walk (tool.py)",
        100,
    )
