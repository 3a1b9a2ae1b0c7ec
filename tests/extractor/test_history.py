"""`history`: records, their differences, and kills."""

import gzip
import json
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractor.support import Files, settle, write
from thrice.extractor.commands.cli import main
from thrice.extractor.gate.baseline import baseline_of
from thrice.extractor.gate.check import check
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.history.questions import difference, log
from thrice.extractor.history.recording import record_state
from thrice.extractor.history.store import HISTORY_FOLDER, History

Capture = pytest.CaptureFixture[str]


def record(repo: Path, files: Files, label: str | None = None) -> History:
    history = History(str(repo / HISTORY_FOLDER))
    record_state(str(write(repo, files)), history, label)
    return history


@pytest.fixture
def repo(tmp_path: Path) -> Path:
    record(tmp_path, {"a.py": "import b\ndef f(): ...\n", "b.py": ""}, "v1")
    record(tmp_path, {"b.py": "import a\n"})
    record(tmp_path, {"b.py": "def g(): ...\n"}, "v2")
    return tmp_path


def ask(repo: Path, capsys: Capture, *arguments: str) -> tuple[int, list[str]]:
    status = main(["history", *arguments, "--repo", str(repo)])
    shown = re.sub(r"[\d-]{10}T[\d:]{8}Z", "TIME", "".join(capsys.readouterr()))
    return status, re.sub(r"(?<=cycle:)\w+", "ID", shown.replace(str(repo), "")).splitlines()


def test_any_two_records_are_compared(repo: Path, capsys: Capture) -> None:
    assert ask(repo, capsys, "diff", "latest", "2") == (
        0,
        [
            "- symbol b.py:g (function)",
            "+ finding file_cycle:ID a.py b.py",
            "+ import b.py -> a.py",
            "facts: 1 added, 1 removed; findings: 1 added, 0 removed",
        ],
    )
    write(repo, {"a.py": "\n\nimport b\ndef f(): b.g()\n"})
    assert ask(repo, capsys, "diff", "v2")[1][:-1] == ["+ call a.py:f -> b.py:g"]
    status, [error] = ask(repo, capsys, "diff", "v3")
    assert (status, error.startswith('thrice-graph: "v3": no record has')) == (2, True)


def test_when_something_first_appeared(repo: Path, capsys: Capture) -> None:
    cycle = "finding file_cycle:ID a.py b.py"
    assert ask(repo, capsys, "first", "file_cycle", "b.py") == (
        0,
        [cycle, "  first in record 2, TIME; gone since record 3 (v2)", "matches: 1"],
    )
    record(repo, {"b.py": "import a\n"})
    assert ask(repo, capsys, "first", "finding")[1][:2] == [cycle, "  first in record 2, TIME"]
    assert ask(repo, capsys, "first", "f")[1] == [
        "symbol a.py:f (function)",
        "  first in record 1 (v1), TIME",
        "matches: 1",
    ]


def test_moving_code_records_nothing_and_a_commit_names_a_record(repo: Path) -> None:
    history = record(repo, {"b.py": "\n\ndef g(): ...\n"})
    assert history.numbers() == [1, 2, 3]
    git = ["git", "-C", str(repo), "-c", "user.name=a", "-c", "user.email=a@b.test"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "a"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)
    after = difference(str(repo), record(repo, {}), "1", commit[:7], 9).after
    assert after and (after.number, after.commit, after.added) == (4, commit.strip(), 0)


def test_a_record_holds_only_what_changed(repo: Path) -> None:
    lines = gzip.decompress((repo / HISTORY_FOLDER / "000002.jsonl.gz").read_bytes()).splitlines()
    assert [json.loads(it).get("kind") for it in lines] == [None, "import", "finding"]


def test_another_extractor_is_not_comparable(
    repo: Path, capsys: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("thrice.extractor.history.recording.extractor_version", lambda: "other")
    record(repo, {"c.py": ""})
    assert ask(repo, capsys, "diff", "3", "4")[0] == 3
    assert ask(repo, capsys, "first", "c.py")[1][1].endswith("where the extractor changed too")


LINES = st.lists(st.sampled_from(["import a", "import b", "def f(): f()", "f()", ""]), max_size=4)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(["a.py", "b.py"]), LINES), min_size=2, max_size=4))
def test_a_difference_counts_what_the_gate_does(edits: list[tuple[str, list[str]]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        snapshots = {}
        for step, (file, lines) in enumerate(edits):
            history = record(Path(folder), {file: "\n".join(lines)}, f"s{step}")
            snapshots[f"s{step}"] = take_snapshot(folder)
        for one, old in snapshots.items():
            for other, new in snapshots.items():
                ours, gate = (
                    difference(folder, history, one, other, 0),
                    check(baseline_of(old), new, ()),
                )
                assert (ours.facts_added, ours.facts_removed) == (
                    gate.facts_added,
                    gate.facts_removed,
                )


# The kernel kills the first once it has written 99 bytes. The second dies just before the rename.
KILLS = {
    signal.SIGXFSZ: "signal.signal(signal.SIGXFSZ, signal.SIG_DFL);"
    " resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
    " resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))",
    signal.SIGKILL: "sys.addaudithook(lambda it, _: it == 'os.rename' and os.kill(os.getpid(), 9))",
}


@pytest.mark.parametrize("killer", KILLS)
def test_a_kill_in_the_middle_of_a_write(repo: Path, killer: signal.Signals) -> None:
    settle(write(repo, {"c.py": ""}))
    history, folder = History(str(repo / HISTORY_FOLDER)), repo / HISTORY_FOLDER
    before = log(history)
    program = (
        f"import os, resource, signal, sys; {KILLS[killer]};"
        " from thrice.extractor.commands.cli import main; main(['history', 'record', sys.argv[1]])"
    )
    assert subprocess.run([sys.executable, "-Bc", program, repo]).returncode == -killer
    assert (folder / "record.partial").stat().st_size >= 99
    assert log(history) == before
    record(repo, {})
    assert sorted(it.name for it in folder.iterdir()) == [f"00000{n}.jsonl.gz" for n in range(1, 5)]
    assert difference(str(repo), history, "3", "4", 9).facts_added == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "is missing"),
        (slice(-9), "is damaged"),
        (gzip.compress(b'{"history_version": 2}'), "has format 2"),
    ],
)
def test_the_history_goes_on_after_a_record_is_lost(
    repo: Path, capsys: Capture, content: bytes | slice | None, cause: str
) -> None:
    path = repo / HISTORY_FOLDER / "000002.jsonl.gz"
    if content is None:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[content] if isinstance(content, slice) else content)
    status, [error] = ask(repo, capsys, "diff", "1", "3")
    assert (status, f"000002.jsonl.gz: {cause}" in error) == (2, True)
    assert ask(repo, capsys, "first", "g")[0] == 2
    assert ask(repo, capsys, "record")[0] == 0
    assert ask(repo, capsys, "diff", "1", "4")[1][:-1] == ["+ symbol b.py:g (function)"]
