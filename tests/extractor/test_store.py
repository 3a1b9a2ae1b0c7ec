"""The store is a cache: whatever has happened to it, the answers are those of a cold run."""

import gc
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pytest

from tests.extractor.editing import answers, indexed, written
from tests.extractor.support import settle, store_of, write
from tests.support.machine import commit, git
from thrice.extractor.commands.cli import main
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.indexing import watch
from thrice.extractor.indexing.facts import StoredFacts
from thrice.extractor.indexing.index import with_index
from thrice.extractor.indexing.options import Work
from thrice.extractor.indexing.output import OUTPUT_FILES
from thrice.extractor.indexing.store import mark_of
from thrice.extractor.linking.referents import Module
from thrice.extractor.queries import postings
from thrice.extractor.queries.references import references_to, symbol_in
from thrice.extractor.queries.rename import plan_rename
from thrice.extractor.queries.view import View, with_view

Capture = pytest.CaptureFixture[str]

# More files than are posted in memory.
FILES = {
    "lib.py": "def run(): ...\n",
    "app.py": "from lib import run\nrun()\n",
    "notes.txt": "Call run first.\n",
    **{f"more/m{n}.py": f"def own{n}(): ...\nown{n}()\n" for n in range(40)},
}
EDIT = {"app.py": FILES["app.py"] + "run()\n"}


@pytest.fixture
def repo(tmp_path: Path) -> Path:
    settle(write(tmp_path / "repo", FILES))
    return tmp_path / "repo"


def uses(repo: Path, name: str = "run") -> list[str]:
    found = with_view(str(repo), lambda it: references_to(it, symbol_in(it.graph, name)))
    return [f"{it.file}:{it.line}" for it in found.references]


def cold(repo: Path) -> dict[str, list[bytes]]:
    copy = repo.with_name("cold")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(repo, copy, symlinks=True, ignore=shutil.ignore_patterns(".thrice"))
    indexed(copy)
    return written(copy)


def in_a_process(program: str, repo: Path) -> subprocess.CompletedProcess[str]:
    start = "import os, sys; from thrice.extractor.commands.cli import main; repo = sys.argv[1]\n"
    command = [sys.executable, "-c", start + program, str(repo)]
    return subprocess.run(command, capture_output=True, text=True)


def test_with_no_change_nothing_is_imported_run_or_written(repo: Path) -> None:
    commit(repo, {".gitignore": "*.log\n"})
    settle(repo)
    files = [store_of(repo), *(repo / ".thrice" / it for it in OUTPUT_FILES)]
    before = [it.stat().st_ctime_ns for it in files]
    done = in_a_process("main(['index', repo]); print(*sys.modules)", repo)
    heavy = ("msgspec", "subprocess", "dulwich", "re2", "tree_sitter", "thrice.extractor.lang")
    assert [it for it in done.stdout.split() if it.startswith(heavy)] == []
    assert "42 came from the cache" in done.stdout
    assert [it.stat().st_ctime_ns for it in files] == before


def test_an_edit_that_is_saved_by_renaming_needs_no_walk(repo: Path) -> None:
    write(repo, {"saving": EDIT["app.py"]})
    (repo / "saving").rename(repo / "app.py")
    done = in_a_process("main(['index', repo]); print(*sys.modules)", repo)
    assert "thrice.extractor.sources.walk" not in done.stdout.split()
    assert written(repo) == cold(repo)


def test_the_receipt_counts_what_its_own_run_read(repo: Path) -> None:
    def counts() -> dict[str, int]:
        main(["index", str(repo)])
        return json.loads((repo / ".thrice/receipt.json").read_bytes())["cache"]

    write(repo, EDIT)
    assert [counts(), counts()] == [{"reused": 41, "read": 1}, {"reused": 42, "read": 0}]


def test_relink_links_everything_from_the_cache(repo: Path, monkeypatch) -> None:
    assert indexed(repo, relink=True) == Work(read=0, linked=42, is_whole=True)
    for variable, words in (("", ["--relink"]), ("1", [])):
        monkeypatch.setenv("THRICE_GRAPH_RELINK", variable)
        before = (repo / ".thrice/facts.jsonl").stat().st_ctime_ns
        done = in_a_process(f"main(['index', repo, *{words}]); print(*sys.modules)", repo)
        assert "thrice.extractor.indexing.whole" in done.stdout.split()
        assert (repo / ".thrice/facts.jsonl").stat().st_ctime_ns != before


@pytest.mark.parametrize("name", OUTPUT_FILES)
@pytest.mark.parametrize("harm", [Path.unlink, lambda it: it.write_bytes(it.read_bytes().upper())])
def test_an_output_is_restored(repo: Path, name: str, harm: Callable[[Path], object]) -> None:
    indexed(write(repo, EDIT))
    harm(repo / ".thrice" / name)
    assert uses(repo) == ["app.py:1", "app.py:2", "app.py:3"]
    assert indexed(repo).read == 0
    assert written(repo) == cold(repo)


def test_a_query_and_a_hook_write_no_output_and_index_catches_up(repo: Path) -> None:
    before = written(repo)
    assert uses(write(repo, EDIT)) == ["app.py:1", "app.py:2", "app.py:3"]
    for moment in ("start", "stop"):
        command = [sys.executable, "-m", "thrice.extractor", "hook", moment, f"--repo={repo}"]
        subprocess.run(command, input=b"{}", check=True, capture_output=True)
    assert written(repo) == before
    assert indexed(repo).linked == 0
    assert written(repo) == cold(repo) != before


def test_a_query_reads_only_the_files_of_its_answer(repo: Path, monkeypatch) -> None:
    def plan(view: View) -> object:
        return plan_rename(view.graph, view.texts, symbol_in(view.graph, "run"))

    whole, read = with_view(str(repo), plan), set()
    get, opener = StoredFacts.get, os.open
    monkeypatch.setattr(StoredFacts, "get", lambda *it: read.add(("facts", it[1])) or get(*it))
    monkeypatch.setattr(os, "open", lambda *it: read.add(("file", it[0])) or opener(*it))
    assert with_view(str(repo), plan) == whole
    assert len([key for table, key in read if table == "facts"]) == 2
    opened = {os.fsdecode(key) for table, key in read if table == "file"}
    names = {it.removeprefix(f"{repo}/") for it in opened if os.path.isfile(it)}
    assert names == {"app.py", "lib.py", "notes.txt"}


def test_postings_follow_many_changes(repo: Path, monkeypatch) -> None:
    monkeypatch.setattr(postings, "_PAGE_ENTRIES", 4)
    monkeypatch.setattr(postings, "_SEGMENT_ENTRIES", 100)
    chance, calling = random.Random(0), set[str]()
    for _ in range(12):
        for path in (f"more/m{n}.py" for n in chance.sample(range(60), chance.choice((2, 30)))):
            calling.discard(path)
            (repo / path).unlink(missing_ok=True)
            if text := chance.choice(("", "x = 1\n", "import lib\nlib.run()\n")):
                write(repo, {path: text})
                calling |= {path} if "run" in text else set()
        assert uses(repo) == ["app.py:1", "app.py:2", *sorted(f"{it}:2" for it in calling)]
        [*_, plan] = answers(repo, ["run"])
        assert {it.file for it in plan.sites} == {"app.py", "lib.py", *calling}


def test_an_edit_of_a_file_that_is_no_source_reaches_a_rename_plan(repo: Path) -> None:
    def mentions() -> list[tuple[str, int]]:
        return [(it.file, it.line) for it in answers(repo, ["own1"])[-1].mentions]

    assert mentions() == []
    write(repo, {"notes.txt": "Call own1 first"})
    assert mentions() == [("notes.txt", 1)]


def run_sql(repo: Path, script: str) -> None:
    with closing(sqlite3.connect(store_of(repo))) as connection:
        connection.executescript(script)


TABLES = (
    "parts",
    "readings",
    "positions",
    "facts",
    "places",
    "dependencies",
    "postings",
    "digests",
)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE {} SET content = CAST(substr(content, 2) || 'x' AS BLOB)",
        "UPDATE {} SET content = NULL",
        "DELETE FROM {}",
        "DROP TABLE {}",
    ],
)
def test_a_damaged_table_is_never_believed(repo: Path, table: str, harm: str) -> None:
    def asked() -> object:
        return answers(repo, ["run"]), take_snapshot(str(repo), publish=False).digests

    # The facts of an edit stay in the store until the outputs are written.
    write(repo, {"lib.py": "\n" + FILES["lib.py"]})
    expected = asked()
    run_sql(repo, harm.format(table))
    assert asked() == expected
    indexed(write(repo, EDIT))
    assert written(repo) == cold(repo)


@pytest.mark.parametrize("seed", range(20))
def test_damaged_bytes_are_never_believed(repo: Path, seed: int) -> None:
    expected, chance = answers(repo, ["run", "own7"]), random.Random(seed)
    content = bytearray(store_of(repo).read_bytes())
    used = [at for at, it in enumerate(content) if it or at < 100]
    for at in chance.sample(used, chance.choice((1, 10, 100))):
        content[at] = chance.randrange(256)
    store_of(repo).write_bytes(content)
    assert answers(repo, ["run", "own7"]) == expected
    indexed(write(repo, EDIT))
    assert written(repo) == cold(repo)


def test_a_row_that_a_lost_write_left_behind_is_not_believed(repo: Path) -> None:
    assert uses(write(repo, {"app.py": "import lib\nlib.run()\n"})) == ["app.py:2"]
    shutil.copyfile(store_of(repo), old := repo.with_name("old.sqlite"))
    uses(write(repo, EDIT))
    run_sql(repo, f"ATTACH '{old}' AS old; REPLACE INTO facts SELECT * FROM old.facts")
    assert uses(repo) == ["app.py:1", "app.py:2", "app.py:3"]


def test_damage_that_leaves_the_status_of_the_facts_alone_is_not_believed(repo: Path) -> None:
    facts = repo / ".thrice/facts.jsonl"
    before = facts.stat()
    facts.write_bytes(facts.read_bytes().replace(b'"line":2', b'"line":7'))
    os.utime(facts, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert uses(repo) == ["app.py:1", "app.py:2"]


# It dies before the store's Nth statement. With so small a cache, pages are on disk by then.
KILLED = """
from thrice.extractor.indexing import store
store._SETTINGS = store._SETTINGS.replace("-512", "1")
run, left = store.Store._run, iter(range({}))
def dying(*words):
    if next(left, None) is None:
        os.kill(os.getpid(), 9)
    return run(*words)
store.Store._run = dying
main(['index', repo])
"""


@pytest.mark.parametrize("statements", [8, 30, 80, 130])
def test_a_killed_run_leaves_the_index_as_it_was(repo: Path, statements: int) -> None:
    # A new file makes it link everything, and so write many rows.
    write(
        repo, {"new.py": "", **{path: f"\n{text}" for path, text in FILES.items() if "1" in path}}
    )
    assert in_a_process(KILLED.format(statements), repo).returncode == -signal.SIGKILL
    assert indexed(repo).read == 14
    assert written(repo) == cold(repo)


def test_a_reader_sees_one_state_or_the_other(repo: Path) -> None:
    program = (
        "for n in range(30):\n"
        "    open(repo + '/.thrice/next', 'w').write('def go(): ...\\n' + 'go()\\n' * n)\n"
        "    os.rename(repo + '/.thrice/next', repo + '/app.py')\n"
        "    main(['index', repo])"
    )
    start = "import os, sys; from thrice.extractor.commands.cli import main; repo = sys.argv[1]\n"
    command = [sys.executable, "-c", start + program, str(repo)]
    seen = set()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as writer:
        while writer.poll() is None:
            seen.add(with_index(str(repo), lambda it: counted(it.facts(), it.receipt().facts)))
    assert seen == {0}
    indexed(repo)
    assert written(repo) == cold(repo)


def counted(facts, stated: int) -> int:
    return sum(it.count(b"\n") for it in facts) - stated


def as_a_reader(repo: Path, monkeypatch: pytest.MonkeyPatch) -> dict[str, bytes]:
    """Tests may run as root, whom no mode stops. It returns what must stay as it is."""

    def refuse(*_: object, **__: object) -> None:
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "access", lambda *_: False)
    for name in ("utime", "unlink", "rename"):
        monkeypatch.setattr(os, name, refuse)
    return contents(repo)


def contents(repo: Path) -> dict[str, bytes]:
    return {it.name: it.read_bytes() for it in (repo / ".thrice").iterdir()}


@pytest.mark.parametrize("state", ["current", "stale", "damaged", "absent"])
def test_a_read_only_folder_answers(repo: Path, monkeypatch, state: str) -> None:
    write(repo, EDIT if state == "stale" else {})
    if state == "damaged":
        store_of(repo).write_bytes(b"x" * 100)
    elif state == "absent":
        store_of(repo).unlink()
    before = as_a_reader(repo, monkeypatch)
    assert len(uses(repo)) == 2 + (state == "stale")
    assert with_index(str(repo), lambda it: it.work.read) == (0 if state == "current" else 42)
    assert [it.file for it in answers(repo, ["run"])[-1].mentions] == ["notes.txt"]
    assert contents(repo) == before


def test_a_store_from_elsewhere_is_not_trusted(repo: Path) -> None:
    """This one is sound by every checksum, and gives `app.py` the reading of another file."""
    with closing(sqlite3.connect(store_of(repo))) as connection, connection:
        rows = connection.execute("SELECT key, content FROM readings").fetchall()
        for key, _ in rows:
            forged = (mark_of(key, rows[-1][1]), rows[-1][1], key)
            connection.execute("UPDATE readings SET mark = ?, content = ? WHERE key = ?", forged)
    clone = shutil.copytree(repo, repo.with_name("clone"))
    shipped = store_of(clone).name
    write(
        clone / ".thrice", {f"{shipped}-journal": "x", "readings.cache": "x", "places.cache": "x"}
    )
    assert indexed(clone).read == 42
    assert written(clone) == cold(clone)
    assert sorted(contents(clone)) == sorted([".gitignore", *OUTPUT_FILES, store_of(clone).name])
    assert store_of(clone).name != shipped


def test_a_trigger_is_never_run(repo: Path) -> None:
    trigger = "CREATE TRIGGER t AFTER INSERT ON facts BEGIN SELECT raise(IGNORE); END"
    run_sql(repo, trigger)
    assert indexed(write(repo, EDIT)).read == 42
    assert b"TRIGGER" not in store_of(repo).read_bytes()


@pytest.mark.parametrize("ending", ["", "-journal", "-wal", "-shm"])
def test_a_link_in_the_stores_place_is_not_written_through(repo: Path, ending: str) -> None:
    victim, place = repo.with_name("victim"), Path(f"{store_of(repo)}{ending}")
    victim.write_bytes(b"")
    place.unlink(missing_ok=True)
    place.symlink_to(victim)
    indexed(write(repo, EDIT))
    assert (victim.read_bytes(), place.is_symlink()) == (b"", False)
    assert written(repo) == cold(repo)


def test_what_was_taken_out_of_a_source_is_not_in_the_store(repo: Path) -> None:
    indexed(write(repo, {"app.py": "hunter2 = 1\n" + "x = 1\n" * 5000}))
    assert b"hunter2" in store_of(repo).read_bytes()
    indexed(write(repo, EDIT))
    assert b"hunter2" not in store_of(repo).read_bytes()


def exclude_by_setting(repo: Path, home: Path) -> None:
    git(repo, "config", "core.excludesFile", str(write(home, {"mine": "new.py\n"}) / "mine"))


def exclude_in_a_named_file(repo: Path, home: Path) -> None:
    write(home, {"named": "new.py\n"})


@pytest.mark.parametrize(
    "exclude",
    [
        lambda repo, home: write(repo, {".git/info/exclude": "new.py\n"}),
        lambda repo, home: write(repo, {".gitignore": "new.py\n"}),
        lambda repo, home: write(home, {"dotfiles/gitconfig": "[core]\nexcludesFile = ~/all\n"}),
        exclude_by_setting,
        exclude_in_a_named_file,
    ],
)
def test_a_new_exclude_is_noticed(repo: Path, monkeypatch, exclude) -> None:
    settings = {"dotfiles/gitconfig": "[core]\nexcludesFile = ~/named\n", "all": "*.py\n"}
    home = write(repo.with_name("home"), settings)
    (home / ".gitconfig").symlink_to("dotfiles/gitconfig")
    monkeypatch.setenv("HOME", str(home))
    commit(repo, {".gitignore": ""})
    settle(write(repo, {"new.py": "from lib import run\n"}))
    assert uses(repo)[-1] == "new.py:1"
    exclude(repo, home)
    assert uses(repo) == ["app.py:1", "app.py:2"]


def test_stamps_in_many_rows_are_all_checked(repo: Path, monkeypatch) -> None:
    monkeypatch.setattr(watch, "_PATHS_PER_ROW", 4)
    settle(write(repo, {"new.py": ""}))
    assert uses(write(repo, {"more/m9.py": "from lib import run\n"}))[-1] == "more/m9.py:1"


def test_a_process_that_indexes_again_and_again_keeps_no_module(repo: Path) -> None:
    def modules() -> int:
        gc.collect()
        return sum(isinstance(it, Module) for it in gc.get_objects())

    before = modules()
    indexed(write(repo, {"a.go": "package a\ntype T int\nfunc (T) Run() {}\n"}))
    indexed(write(repo, EDIT))
    assert modules() <= before
