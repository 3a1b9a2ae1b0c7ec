"""`diff`, and the search for the cause of a diagnostic, with a small linter and real jobs."""

import json

import pytest

from tests.support.inside import thrice_inside
from tests.support.machine import commit, document, git, write

LINTER = """
import pathlib, sys
with open({log!r}, "a") as log:
    print({version!r}, pathlib.Path.cwd().name, file=log)
files = sorted(pathlib.Path().glob("*.txt"))
for path in files:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        for rule, word, needs in {rules!r}:
            if word in line and pathlib.Path(needs).exists():
                print(f"{{path}}:{{number}}:1: {{rule}} it says {{word}}")
"""
SUBJECT = """
name = "lint"
files = ["lint.py"]
index = { command = ["python3", "-S", "{subject}/lint.py"], cwd = "{repo}", outputs = ["{stdout}"] }
diagnostics = { file = "{stdout}" }
heap = { probe = "none" }
"""
TODO, FIXME = ("T100", "todo", "."), ("F200", "fixme", "k.txt")
REPOS = {
    **{f"messy/{it}.txt": "fine\n" for it in "abcdefgk"},
    "messy/c.txt": "todo\nfixme\n",
    "clean/a.txt": "fine\n",
    "corpus.toml": "".join(
        f'[[repo]]\nname = "{it}"\npath = "{it}"\n' for it in ("messy", "clean")
    ),
    "thrice.toml": 'subject = "tool/lint.toml"\ncorpus = "corpus.toml"\nsandbox = "process"\n',
}


@pytest.fixture
def log(ray_starts, store, tmp_path, monkeypatch):
    """The linter's runs since the last call. Its versions are tags, and 3 has a new rule."""
    monkeypatch.chdir(write(tmp_path, REPOS))
    file = tmp_path / "log"
    for version, rules in {"1": [TODO], "2": [TODO], "3": [TODO, FIXME], "4": [FIXME]}.items():
        source = LINTER.format(log=str(file), version=version, rules=rules)
        commit(tmp_path / "tool", {"lint.py": source, "lint.toml": SUBJECT})
        git(tmp_path / "tool", "tag", "--no-sign", version)

    def runs():
        lines = file.read_text().splitlines() if file.exists() else []
        file.unlink(missing_ok=True)
        return sorted(set(lines)), len(lines)

    return runs


def diff(old, new, *flags, code):
    sides = (f"tool/lint.toml@{it}" for it in (old, new))
    return document(thrice_inside("diff", *sides, *flags, "--json"), code)


def test_the_base_is_run_once_and_every_change_is_written(log, tmp_path):
    first = diff(1, 2, code=0)
    assert log() == (["1 clean", "1 messy", "2 clean", "2 messy"], 12)
    second = diff(1, 4, "--changes", "changes.jsonl", code=1)
    assert log() == (["4 clean", "4 messy"], 6)
    changes = map(json.loads, (tmp_path / "changes.jsonl").read_text().splitlines())
    assert [list(it.values())[:6] for it in changes] == [
        ["messy", "removed", "T100", "c.txt", 1, "it says todo"],
        ["messy", "added", "F200", "c.txt", 2, "it says fixme"],
    ]
    old = document(thrice_inside("show", second["before"], "--json"))
    assert [it["reused_from"] for it in old["repos"]] == [first["before"]] * 2
    sweeps = (second["before"], second["after"])
    assert document(thrice_inside("compare", *sweeps, "--json"), 1) == second

    write(tmp_path, {"clean/b.txt": "todo"})
    diff(1, 2, code=0)
    assert log() == (["1 clean", "2 clean"], 6)
    for flags in (("--memory", "1GiB"), ("--no-reuse",)):
        diff(1, 2, "--repos", "clean", *flags, code=0)
        assert log() == (["1 clean", "2 clean"], 6)


def test_bisect_and_shrink_follow_a_diagnostic(log, tmp_path):
    symptom = ("--repos", "messy", "--gains", "F200", "--json")
    found = document(thrice_inside("bisect", "--good", 1, *symptom))
    assert found["first_bad"] == git(tmp_path / "tool", "rev-parse", "3")
    against = ("--against", "tool/lint.toml@2", "--out", "few")
    shrunk = document(thrice_inside("shrink", *against, *symptom))
    assert (shrunk["files"], shrunk["change"]) == (
        ["c.txt", "k.txt"],
        "F200 came at c.txt:2: it says fixme",
    )
    assert sorted(it.name for it in (tmp_path / "few").iterdir()) == shrunk["files"]


def test_two_tools_are_refused_before_any_job(log, tmp_path):
    write(tmp_path, {"tool/other.toml": SUBJECT.replace('"lint"', '"other"')})
    done = thrice_inside("diff", "tool/lint.toml", "tool/other.toml")
    assert (done.returncode, "two tools" in done.stderr, log()) == (3, True, ([], 0))
