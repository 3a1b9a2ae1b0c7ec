"""What users stored with a release opens whole in every later one. The fixtures never change."""

import json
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
def test_a_release_opens_whole(folder):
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
