import json
import subprocess
import sys
import tomllib

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import commit, write
from tests.support.subjects import recipe_of
from thrice.cli.commands.init import command as init
from thrice.cli.settings import resolve
from thrice.corpus.files import load_corpus
from thrice.images.starter import Tool, subject_text
from thrice.images.subject import filled
from thrice.results.errors import ThriceError

PROJECT = '[project]\nname = "my-tool"\nversion = "1"\n'
SETUP = "[metadata]\nname = old\n[options.entry_points]\nconsole_scripts =\n  run = old:main\n"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "project", {}))
    return tmp_path / "project"


def run(*arguments):
    done = CliRunner().invoke(init, ["--json", "--no-try", *arguments], catch_exceptions=False)
    return json.loads(done.stdout)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("files", "arguments", "origin", "command"),
    [
        (
            {},
            "--pip ruff==0.14.0",
            {"name": "ruff", "version": "0.14.0", "pip": ["ruff=={version}"]},
            "ruff {repo}",
        ),
        (
            {},
            "--apt cloc -- cloc --json .",
            {"name": "cloc", "apt": ["cloc"]},
            "cloc --json {args} {paths}",
        ),
        (
            {"pyproject.toml": PROJECT + '[project.scripts]\nmt = "my_tool:main"\n', "a.py": ""},
            "",
            {"name": "my-tool", "pip": ["."]},
            "mt {repo}",
        ),
        (
            {"pyproject.toml": PROJECT},
            "",
            {"name": "my-tool", "pip": ["."]},
            "python3 -m my_tool {repo}",
        ),
        ({"setup.cfg": SETUP}, "", {"name": "old", "pip": ["."]}, "run {repo}"),
        (
            {"pyproject.toml": "[tool.ruff]\n", "scan.rb": ""},
            "",
            {"name": "scan", "apt": ["ruby"], "files": ["scan.rb"]},
            "ruby {subject}/scan.rb {repo}",
        ),
        (
            {"bin/a.py": "", "rules.yml": ""},
            "-- python3 ./bin/a.py --rules rules.yml {repo}",
            {"name": "a", "files": ["bin/a.py", "rules.yml"]},
            "python3 {subject}/bin/a.py --rules {subject}/rules.yml {repo}",
        ),
    ],
)
def test_the_tool_comes_from_flags_or_from_the_folder(here, files, arguments, origin, command):
    write(here, files)
    assert run(*arguments.split())["written"] == ["subject.toml", "corpus.toml", "thrice.toml"]
    written = tomllib.loads((here / "subject.toml").read_text())
    index, *_ = [written.pop(key) for key in ("index", "diagnostics", "format")]
    assert (written, index["command"]) == (origin, command.split())
    assert index.get("cwd") == (None if "{repo}" in command else "{repo}")


def test_a_plain_sweep_finds_a_subject_that_runs_and_a_corpus(here, tmp_path):
    write(tmp_path, {"tool.py": "import sys; print(sys.argv[1])"})
    run("--script", "../tool.py")
    options = resolve({})
    recipe = recipe_of(options.subject, tmp_path)
    values = {"subject": str(recipe.folder), "repo": "somewhere"}
    _, *words = (filled(word, values) for word in recipe.subject.index.command)
    assert subprocess.check_output([sys.executable, *words], text=True) == "somewhere\n"
    assert {*load_corpus(options.corpus).repos} < {*load_corpus("quick").repos}


def test_repositories_are_shipped_ones_folders_and_pinned_urls(here, tmp_path):
    head = commit(tmp_path / "mirror/far.git", {"a.py": ""})
    write(tmp_path / "near by", {"a.py": ""})
    mirror = f"https://me:secret@forge.invalid/={tmp_path}/mirror"
    repos = ("flask", "../near by", "https://me:secret@forge.invalid/far.git")
    run("--pip", "x", "--mirror", mirror, *(f"--repo={repo}" for repo in repos))
    flask, near, far = load_corpus(here / "corpus.toml").repos
    assert flask in load_corpus("quick").repos
    assert (near.name, near.path) == ("near-by", str(tmp_path / "near by"))
    assert (far.name, far.git, far.commit) == ("far", "https://forge.invalid/far.git", head)


def test_files_that_are_there_are_kept_and_the_next_command_names_the_new_one(here, tmp_path):
    write(tmp_path, {"thrice.toml": "cpus = 1\n", "project/corpus.toml": "mine"})
    said = run("--pip", "x")
    assert (said["written"], (here / "corpus.toml").read_text()) == (["subject.toml"], "mine")
    assert said["next"][0] == "thrice sweep --subject subject.toml --corpus corpus.toml"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"subject.toml": "mine"}, "--pip x", "subject.toml is already there"),
        ({"corpus.toml": "mine"}, "--pip x --repo flask", "corpus.toml is already there"),
        ({}, "", "holds no Python project, so say where"),
        ({"a.py": "", "b.sh": ""}, "", "holds several scripts"),
        ({"pyproject.toml": "[project"}, "", "pyproject.toml cannot be read"),
        ({}, "--script gone.py", "gone.py is not a file"),
        ({"tool": ""}, "--script tool", "is not executable"),
        ({}, "--pip ruff=1", "names no package"),
        ({}, "--pip x --repo flsk", 'Did you mean "flask"?'),
        ({}, "--pip x --repo flask --repo flask", "is there twice"),
        ({}, "--pip x --facts knid=code", 'Did you mean "kind"?'),
        ({}, "--pip x --exit-codes one", "not a list of codes"),
        ({}, "--pip x --output /tmp/out", "should be a relative path"),
        ({}, "--pip x --name a/b", "cannot name a folder"),
        ({}, "--pip x -- x {rep}", 'Did you mean "repo"?'),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(here, files, arguments, message):
    before = contents(write(here, files))
    with pytest.raises(ThriceError) as caught:
        run(*arguments.split())
    assert message in str(caught.value)
    assert contents(here) == before


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="{")), min_size=1))
def test_any_command_is_read_back_as_it_was_typed(words):
    text = subject_text(Tool(name="x", command=tuple(words), outputs=("out",)))
    assert tomllib.loads(text)["index"]["command"] == words
