import os
import pty
import select
import shutil
import subprocess
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from tests.support.corpora import corpus_of
from tests.support.machine import NOBODY_LISTENS, THRICE, write
from tests.support.sweeps import job, stored
from thrice.cli.main import thrice as group


@pytest.fixture
def sweep_ids(store, tmp_path, monkeypatch):
    """Newest first, in a folder with a corpus file and a subject file."""
    monkeypatch.chdir(write(tmp_path, {"mine.toml": "outputs = []", "other.toml": ""}))
    corpus_of(tmp_path, ["one", "only", "two"])
    return [stored(store, job(store, "one")).id for _ in range(2)][::-1]


def offered(line):
    *words, typed = line.split(" ")
    items = ShellComplete(group, {}, "thrice", "").get_completions(words, typed)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in items]


def test_values_are_offered_by_what_a_parameter_takes(sweep_ids, tmp_path):
    write(tmp_path, {"deep/tool.toml": "outputs = []", "store/releases/20260102-release.json": ""})
    expected = {
        "show ": ["latest", *sweep_ids],
        "compare latest 2": sweep_ids,
        "ceilings pin latest 2": sweep_ids,
        "sweep --resume l": ["latest"],
        "show --store elsewhere ": ["latest"],
        f"show --store s3://{NOBODY_LISTENS} ": ["latest"],
        "logs latest ": ["one"],
        "logs nothing ": [],
        "sweep --subject ": ["black", "ctags", "enola", "graph", "mypy", "ruff", "mine.toml"],
        "ab graph deep/": ["deep/tool.toml"],
        "ab de": ["<file>"],
        "sweep --corpus ": ["full", "large", "python", "quick", "tokens", "corpus.toml"],
        "sweep --repos f": ["fastapi", "flask"],
        "sweep --corpus corpus.toml --repos one,o": ["one,only"],
        "sweep --corpus other.toml --repos ": [],
        "coverage --repos petc": ["petclinic"],
        "arch --expectations ": ["<file>"],
        "list --store ": ["<dir>"],
        "init --repo cob": ["cobra"],
        "release --repos cob": ["cobra"],
        "release --resume ": ["latest", "20260102-release"],
    }
    assert {line: offered(line) for line in expected} == expected


SHELLS = {
    "bash": (["--norc", "-i"], 'eval "$(thrice completion bash)"'),
    "zsh": (["-fi"], 'autoload compinit; compinit -uD; eval "$(thrice completion zsh)"'),
    "fish": (["--no-config", "-i"], "thrice completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_completes_at_the_tab_key(shell, sweep_ids, tmp_path):
    """Each line ends up as the arguments of a function that writes them down."""
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed.")
    flags, load = SHELLS[shell]
    record = (
        "function thrice; echo $argv >>typed; end"
        if shell == "fish"
        else 'thrice() { echo "$@" >>typed; }'
    )
    lines = {
        f"show {sweep_ids[0][:-2]}\t": f"show {sweep_ids[0]}",
        "sweep --subject mi\t": "sweep --subject mine.toml",
        "sweep --corpus corpus.toml --repos one,t\t": "sweep --corpus corpus.toml --repos one,two",
    }
    programs = f"{Path(THRICE).parent}:{os.environ['PATH']}"
    ours, theirs = pty.openpty()
    environment = {**os.environ, "PATH": programs, "HOME": str(tmp_path), "TERM": "dumb"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(
        [shell, *flags], env=environment, preexec_fn=lambda: os.login_tty(0), **streams
    ) as it:

        def enter(keys, until):
            os.write(ours, f"{keys}\n".encode())
            while not until():
                assert it.poll() is None
                if select.select([ours], [], [], 0.02)[0]:
                    os.read(ours, 65536)

        try:
            typed = tmp_path / "typed"
            enter(f"{load}; {record}; touch typed", typed.exists)
            for number, keys in enumerate(lines):
                enter(f"thrice {keys}", lambda n=number: typed.read_text().count("\n") > n)
        finally:
            it.kill()
            os.close(ours)
            os.close(theirs)
    assert typed.read_text().splitlines() == list(lines.values())
