"""What users stored with a release opens whole in every later one. The fixtures never change."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.machine import thrice_json
from thrice.corpus.files import load_corpus
from thrice.images.recipe import SubjectFile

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
    assert SubjectFile.find(str(folder / "moody.toml")).read().name == "moody"


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_a_release_check_is_graded_again_as_it_was(folder, tmp_path):
    store = ("--store", shutil.copytree(folder / "release-store", tmp_path / "store"))
    again = thrice_json("release", "--resume", "latest", "--out", tmp_path / "site", *store)
    assert holds(again, json.loads((folder / "release.json").read_text()))
    assert thrice_json("verify", again["id"], *store)["problems"] == []
