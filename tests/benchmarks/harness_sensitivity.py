"""Whether the ceilings cry wolf, and whether a regression planted in `graph` is traced."""

import shutil

from tests.support.machine import ROOT, commit, thrice_json
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.graders.ceilings_grade import grade
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import RunKind

REPOS = ("requests", "httpx")
GRADINGS = 20

_WASTE = """
import os, sys
_cold = not os.path.exists(sys.argv[-1] + "/.thrice")
for _ in __import__("itertools").repeat(None, {counts}[os.path.basename(sys.argv[-1])] * _cold):
    object()
"""
_WALK = """

def count_nodes(node):
    return 1 + sum(count_nodes(child) for child in node.children)
"""


def copy_of_graph(folder):
    """A git repository laid out like this one, with the extractor and its subject file."""
    for name in ("extractor", "images/subjects"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "images/subjects/graph.toml"


def calibration(folder):
    subject, file = str(copy_of_graph(folder / "graph")), folder / "ceilings.toml"
    options = Options(repos=REPOS, store=str(folder / "store"), registry="127.0.0.1:9")
    with open_session(options, ignore) as session:
        pinned = [session.run(ThreeRuns(), subjects=[subject])[0] for _ in range(3)]
        pin_to_file(pinned, file)

        def verdicts():
            graded = (
                grade(*session.run(ThreeRuns(), subjects=[subject]), read_ceilings(file))
                for _ in range(GRADINGS)
            )
            return [repo for grading in graded for repo in grading.repos]

        yield (
            f"false alarms in {GRADINGS} gradings",
            sum(r.verdict != "pass" for r in verdicts()),
            0,
        )
        counts = {r.name: round(0.03 * r.allocations(RunKind.COLD)) for r in pinned[0].records}
        with (folder / "graph/extractor/__init__.py").open("a") as stream:
            stream.write(_WASTE.format(counts=counts))
        rows = verdicts()
    yield "planted rise, %", sorted({row.allocations_change_pct for row in rows}), None
    yield f"misses in {GRADINGS} gradings", sum(row.verdict != "fail" for row in rows), 0


def regression(folder):
    graph, file = folder / "graph", folder / "ceilings.toml"
    subject, reader, commits = copy_of_graph(graph), graph / "extractor/reading/code.py", []
    for number in range(10):
        text = reader.read_text()
        if number == 6:
            text = _with_needless_walk(text)
        commits.append(commit(graph, {"extractor/reading/code.py": f"{text}# {number}\n"}))
    repos = ("--repos", ",".join(REPOS))
    good, bad = (
        thrice_json("sweep", "--subject", f"{subject}@{revision}", *repos)["id"]
        for revision in (commits[0], commits[-1])
    )
    thrice_json("ceilings", "pin", good, "--file", file)
    for row in thrice_json("ceilings", "grade", bad, "--file", file, code=1)["repos"]:
        changes = (
            f"facts {row['facts_change_pct']:+}%, allocations {row['allocations_change_pct']:+}%"
        )
        yield f"{row['name']}, {changes}", row["verdict"], None
    yield "groups of facts that differ", len(thrice_json("compare", good, bad)["groups"]), 0
    found = thrice_json(
        "bisect", "--subject", subject, *repos, "--good", commits[0], "--ceilings", file
    )
    yield (
        f"bisect's error in commits, after {len(found['steps'])} sweeps",
        abs(commits.index(found["first_bad"]) - 6),
        0,
    )
    sides = (f"{subject}@{commits[5]}", f"{subject}@{commits[6]}")
    profile = thrice_json("ab", *sides, *repos, "--rounds", 2, "--profile", code=1)["profile"]
    yield "profile", [(f["function"], f["share_pct"]) for f in profile["functions"]], None
    yield (
        "profile's first function is another",
        int("count_nodes" not in profile["functions"][0]["function"]),
        0,
    )


def _with_needless_walk(text):
    anchor = "    events, marks = _sort_matches(matches)\n"
    assert anchor in text, "the reader has changed, so the walk needs a new place"
    return text.replace(anchor, f"    count_nodes(roots[0])\n{anchor}") + _WALK
