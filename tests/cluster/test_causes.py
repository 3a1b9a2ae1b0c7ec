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


def test_ab_sets_the_working_tree_against_a_revision_and_names_the_function(tmp_path, options):
    commit(tmp_path / "tool", tool())
    subject = write(tmp_path / "tool", tool(more="needless_walk()")) / "subject.toml"
    process = thrice(
        "ab", f"{subject}@HEAD", subject, *options, "--rounds", 2, "--profile", "--json"
    )
    report = document(process)
    order = [line.split()[1][0] for line in process.stderr.splitlines() if ": cold" in line]
    assert order == ["A", "B", "B", "A"]
    findings = {ratio["metric"]: ratio["finding"] for ratio in report["overall"]}
    assert (findings["cold_allocations"], findings["peak_heap"]) == ("higher", "no difference seen")
    assert report["comparison"]["groups"] == []
    culprit = report["profile"]["functions"][0]
    assert (culprit["function"], round(culprit["share_pct"], -1)) == (
        "needless_walk (tool.py)",
        100,
    )
