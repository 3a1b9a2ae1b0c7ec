"""What users stored with a release opens whole in every later one. The fixtures never change."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.machine import thrice, thrice_json
from thrice.checks import find_subject
from thrice.corpus.files import load_corpus
from thrice.results.records.shape import Shape

RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())


def holds(new, old):
    """Keys may be added. None may go or change."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_a_sweep_and_its_files_open_whole(folder):
    store = ("--store", folder / "store")
    assert holds(
        thrice_json("show", "latest", *store), json.loads((folder / "show.json").read_text())
    )
    assert thrice_json("verify", "latest", *store)["problems"] == []
    graded = thrice_json(
        "ceilings", "grade", "latest", "--file", folder / "ceilings.toml", *store, code=1
    )
    assert [repo["verdict"] for repo in graded["repos"]] == ["pass", "fail", "fail"]
    assert [repo.name for repo in load_corpus(folder / "corpus.toml").repos] == [
        "fine",
        "leftovers",
        "crash",
    ]
    assert find_subject(str(folder / "moody.toml")).read().name == "moody"


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_a_release_check_is_graded_again_as_it_was(folder, tmp_path):
    store = ("--store", shutil.copytree(folder / "release-store", tmp_path / "store"))
    again = thrice_json("release", "--resume", "latest", "--out", tmp_path / "site", *store)
    assert holds(again, json.loads((folder / "release.json").read_text()))
    assert thrice_json("verify", again["id"], *store)["problems"] == []


# The last release swept a text tool that its `init` had set up, and pinned it. Then it swept and
# pinned a tool that maps 1 MiB, and swept another build of it, which maps 200 and has another fact.
GRADED = RELEASES[0] / "graded"


@pytest.fixture
def graded(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(GRADED, tmp_path / "graded"))
    monkeypatch.setenv("THRICE_STORE", "store")
    return json.loads(Path("list.json").read_text())


def test_sweeps_keep_their_shapes_and_are_graded_by_todays_rules(graded):
    assert holds(thrice_json("list"), graded)
    lint, small, large = (it["id"] for it in graded)
    codes = [thrice("ceilings", "grade", it).returncode for it in (lint, small, large)]
    assert codes == [0, 0, 1]
    assert [thrice("compare", small, it).returncode for it in (small, large, lint)] == [0, 1, 3]


def test_ceilings_without_their_sweeps_pass_no_memory_that_they_never_bounded(graded):
    lint, small, large = (it["id"] for it in graded)
    Path("ceilings.toml").write_text(Path("ceilings.toml").read_text().replace(small, "dropped"))
    assert [thrice("ceilings", "grade", it).returncode for it in (lint, small, large)] == [0, 0, 2]


def test_a_subject_file_is_still_the_same_build_under_the_same_conditions(graded):
    old = thrice_json("show", graded[0]["id"])
    options = ("--subject", "subject.toml", "--corpus", "corpus.toml", "--sandbox", "process")
    new = thrice_json("sweep", *options, "--disk", "1GiB")
    assert (new["subject"]["key"], new["repos"][0]["facts"]) == (old["subject"]["key"], 2)
    # Apart from the machine, which may be another than the one that wrote the files.
    machine = {key: old["shape"][key] for key in ("base", "node")}
    assert Shape.model_validate(new["shape"] | machine).id == old["shape"]["id"]
    assert thrice("compare", old["id"], new["id"]).returncode == 0
