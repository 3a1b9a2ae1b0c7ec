"""A check is one folder and one line of registration."""

import shutil
from pathlib import Path

import pytest

from tests.support.machine import ROOT, document, thrice, write

SUBJECT = """
name = "cat"
index = { command = ["cat", "{repo}/note"], outputs = ["{stdout}"] }
summary = { command = ["cat", "{repo}/note"] }
"""
CORPUS = "".join(f'[[repo]]\nname = "{it}"\npath = "{it}"\n' for it in ("short", "long"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The folder, and a way to run a thrice that has the new check."""
    folder = tmp_path_factory.mktemp("new-check")
    checks = shutil.copytree(ROOT / "checks", folder / "path/thrice/checks")
    shutil.copytree(Path(__file__).with_name("fixtures") / "new_check/brevity", checks / "brevity")
    listing = (checks / "__init__.py").read_text()
    write(checks, {"__init__.py": listing.replace('"variance",\n', '"variance",\n"brevity",\n')})
    settings = 'subject = "cat.toml"\ncorpus = "corpus.toml"\nsandbox = "process"\n'
    files = {"cat.toml": SUBJECT, "corpus.toml": CORPUS, "thrice.toml": settings}
    write(folder, files | {"short/note": "four", "long/note": "eleven long"})
    env = {"PYTHONPATH": str(folder / "path"), "THRICE_STORE": str(folder / "store")}
    return folder, lambda *words: thrice(*words, cwd=folder, env=env)


@pytest.fixture(scope="module")
def swept(project):
    return document(project[1]("brevity", "--longest", 10, "--json"), code=1)


def test_it_sweeps_and_grades(swept):
    seen = {it["name"]: (it["length"], it["verdict"], it["reason"]) for it in swept["repos"]}
    assert seen == {
        "short": ({"size": 4}, "pass", None),
        "long": ({"size": 11}, "fail", "it printed 11 bytes"),
    }


def test_it_is_stored_and_printed(project, swept):
    _, run = project
    assert document(run("show", "--json"))["repos"] == swept["repos"]
    lines = [line.split() for line in run("show").stdout.splitlines()]
    assert all(it in lines for it in (["repository", "summary", "bytes"], ["long", "11"]))


def test_it_is_a_step_of_the_report(project, swept):
    folder, run = project
    step = document(run("report", "--out", "site", "--json"))["steps"][-1]
    assert (step["name"], step["summary"]) == ("brevity", "1 fail, 1 pass")
    page = (folder / "site/index.html").read_text()
    assert all(it in page for it in ("Brevity of summaries", "thrice brevity --", "--longest 10"))


def test_its_flags_are_checked(project):
    done = project[1]("brevity", "--longest", "short")
    assert (done.returncode, "--longest: should be a valid integer" in done.stderr) == (2, True)


def test_a_thrice_without_it_says_what_it_lacks(project, swept):
    done = thrice("show", "--store", project[0] / "store")
    assert (done.returncode, 'no check called "brevity"' in done.stderr) == (2, True)
