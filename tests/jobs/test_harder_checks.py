import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import MOODY, by_name, corpus_of
from tests.support.machine import thrice, thrice_json
from thrice.checks.three_runs.edits import edited
from thrice.checks.three_runs.shrink import minimize

pytestmark = pytest.mark.usefixtures("engine")


def causes(sweep):
    return {name: [d["cause"] for d in repo["drift"]] for name, repo in by_name(sweep).items()}


def test_what_was_varied_or_edited_is_named(tmp_path):
    expected = {
        "fine": [],
        "path": ["path"],
        "locale": ["locale"],
        "time-zone": ["time_zone"],
        "stale": ["edit"],
        "needs-all": [],
        "needs-all-when-cold": ["delete"],
        "hash-seed": ["cold_against_warm", "warm_against_warm", "hash_seed"],
        "random": ["cold_against_warm", "warm_against_warm", "cold_against_cold"],
    }
    corpus = corpus_of(tmp_path, [*expected, "file-times"])
    sweep = thrice_json(
        "sweep", "--corpus", corpus, "--subject", MOODY, "--vary", "--edits", code=1
    )
    assert causes(sweep) == expected | {"file-times": ["file_times"]}
    assert by_name(sweep)["stale"]["reason"].startswith("stale cache")
    assert [len(repo["runs"]) for repo in sweep["repos"]] == [3] * 10
    refusing = by_name(sweep)["needs-all"]
    assert refusing["status"] == "ok"
    assert re.search(r"delete \w\.txt.*exited with 2: a file is missing", refusing["notes"][0])


def test_warm_runs_get_their_variables_and_edits_are_tried_alone(tmp_path):
    for name in ("moody.py", "moody-contracts.toml"):
        shutil.copy(MOODY.with_name(name), tmp_path)
    text = MOODY.read_text().replace("[index]\n", '[index]\nwarm_env = { REDO = "1" }\n')
    (subject := tmp_path / "moody.toml").write_text(text)
    corpus = corpus_of(tmp_path, ["fine", "redone", "same-names"])
    options = ("--corpus", corpus, "--subject", subject, "--sandbox", "process", "--edits")
    sweep = thrice_json("sweep", *options, code=1)
    assert causes(sweep) == {"fine": [], "redone": ["cold_against_warm"], "same-names": ["edit"]}


def test_shrink_leaves_the_files_that_matter(tmp_path):
    options = ("--corpus", corpus_of(tmp_path, ["needs-two"]), "--subject", MOODY)
    shrunk = thrice_json("shrink", *options, "--out", tmp_path / "fixture")
    assert (shrunk["files"], shrunk["minimal"]) == (["c.txt", "k.txt"], True)
    written = {path.name: path.read_text() for path in (tmp_path / "fixture").iterdir()}
    assert written == {"c.txt": "c one\nc two\n", "k.txt": "k one\nk two\n"}

    again = thrice("shrink", *options, "--out", tmp_path / "fixture")
    assert (again.returncode, "already exists" in again.stderr) == (2, True)


@given(st.sets(st.integers(0, 59), max_size=5))
def test_minimize_finds_exactly_what_is_needed(needed):
    kept, minimal = minimize(range(60), lambda rest: needed <= set(rest), lambda: True)
    assert (kept, minimal) == (sorted(needed), True)


def test_minimize_admits_when_its_budget_ran_out():
    assert minimize([1, 2], lambda _: True, lambda: False) == ([1, 2], False)


@given(st.binary(min_size=1).filter(bytes.strip))
def test_an_edit_changes_the_file_and_can_keep_its_size(content):
    same_size = edited(content, keeps_size=True)
    assert (len(same_size), same_size != content) == (len(content), True)
