"""The outputs depend on the sources alone: not on the cache, the place or the process."""

import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from msgspec import msgpack

from tests.extractor.support import (
    census_of,
    copy_of_the_extractor,
    facts_of,
    fixture_files,
    mutate,
    outputs,
    run_copy,
    store_of,
    write,
)
from thrice.extractor.indexing.index import INDEXING, Index, index, with_index
from thrice.extractor.indexing.sharing import Sharing
from thrice.extractor.indexing.version import extractor_version
from thrice.extractor.model import limits
from thrice.extractor.model.language import all_languages, language_of
from thrice.extractor.model.receipt import CacheCounts, Receipt
from thrice.extractor.reading.reader import read
from thrice.extractor.reading.records import Reading

EVERYTHING = {
    f"{language}/{name}": content
    for language in sorted({language.name for language in all_languages()})
    for name, content in fixture_files(language).items()
}
CLAIMED = ("ansible/", "openapi/", "symfony/")
SOURCES = [name for name in EVERYTHING if language_of(name) or name.startswith(CLAIMED)]


def cold(repo: Path, cpus: int = 1) -> tuple[bytes, bytes, str]:
    shutil.rmtree(repo / ".thrice", ignore_errors=True)
    index(str(repo), cpus=cpus)
    return outputs(repo)


def relink(repo: Path) -> Receipt:
    return with_index(str(repo), Index.receipt, INDEXING._replace(relink=True, cpus=1))


def test_a_warm_run_reads_only_the_edited_file_and_writes_again(tmp_path: Path) -> None:
    expected = cold(write(tmp_path, EVERYTHING))
    (tmp_path / ".thrice/facts.jsonl").write_text("stale")
    assert index(str(tmp_path)).cache == CacheCounts(reused=len(SOURCES), read=0)
    assert outputs(tmp_path) == expected
    write(tmp_path, {SOURCES[0]: "x = 1"})
    assert index(str(tmp_path)).cache == CacheCounts(reused=len(SOURCES) - 1, read=1)


@pytest.mark.parametrize("seed", range(3))
def test_warm_after_edits_equals_cold(tmp_path: Path, seed: int) -> None:
    chance = random.Random(seed)
    cold(write(tmp_path, EVERYTHING))
    for _ in range(10):
        edited, copied, copy, removed = chance.choices(list(EVERYTHING), k=4)
        write(tmp_path, {edited: mutate(chance, EVERYTHING[edited]), copy: EVERYTHING[copied]})
        (tmp_path / removed).unlink(missing_ok=True)
        index(str(tmp_path), cpus=1)
        assert outputs(tmp_path) == cold(tmp_path)


@pytest.mark.parametrize("seed", range(20))
def test_mutated_sources_never_crash(tmp_path: Path, seed: int) -> None:
    chance = random.Random(seed)
    files = {name: mutate(chance, content) for name, content in EVERYTHING.items()}
    facts = facts_of(tmp_path, files)
    assert "internal_error" not in census_of(tmp_path).values()
    ends = {fact[end] for fact in facts if "source" in fact for end in ("source", "target")}
    assert ends <= {fact.get("id", fact["file"]) for fact in facts}


def test_moving_lines_changes_only_lines(tmp_path: Path) -> None:
    before = facts_of(tmp_path, EVERYTHING)
    after = facts_of(tmp_path, {name: b"\n\n" + EVERYTHING[name] for name in SOURCES})
    assert [fact | {"line": 0} for fact in after] == [fact | {"line": 0} for fact in before]


@pytest.mark.parametrize(
    "damage",
    [
        lambda cache: b"",
        lambda cache: cache[: len(cache) // 2],
        lambda cache: cache.replace(b"price", b"prize"),
        lambda cache: b"\xff" * 100,
    ],
)
def test_a_damaged_cache_is_read_anew(tmp_path: Path, damage: Callable[[bytes], bytes]) -> None:
    expected = cold(write(tmp_path, EVERYTHING))
    cache = store_of(tmp_path)
    cache.write_bytes(damage(cache.read_bytes()))
    assert relink(tmp_path).cache == CacheCounts(reused=0, read=len(SOURCES))
    assert outputs(tmp_path) == expected


def test_a_source_that_outgrows_the_limit_is_skipped_until_it_shrinks(tmp_path: Path) -> None:
    small, large = "def run(): ...\n", "#" * limits.SOURCE_BYTES + "\n"
    for content, status in ((small, "parsed"), (large, "too_large"), (small, "parsed")):
        write(tmp_path, {"a.py": content, "b.py": "from a import run\n"})
        assert census_of(tmp_path) == {"a.py": status, "b.py": "parsed"}
        assert outputs(tmp_path) == cold(tmp_path)


def test_readings_that_share_their_values_stay_equal() -> None:
    shared, names = Sharing().shared, {}
    for path in filter(language_of, EVERYTHING):
        encoded = msgpack.encode(read(EVERYTHING[path], language_of(path)))
        reading = shared(msgpack.decode(encoded, type=Reading))
        assert msgpack.encode(reading) == encoded
        assert all(names.setdefault(it, it) is it for it in (*reading.names, *reading.exports))


def test_workers_change_nothing(tmp_path: Path) -> None:
    padding = {f"pad{number}.py": f"# {number} {'x' * 80}\n" * 3000 for number in range(4)}
    write(tmp_path, {**EVERYTHING, **padding})
    assert cold(tmp_path, cpus=3) == cold(tmp_path, cpus=1)


def test_place_seed_locale_and_listing_order_change_nothing(tmp_path: Path) -> None:
    files = {**EVERYTHING, "déjà vu/ü.py": b"def f(): ..."}
    expected = cold(write(tmp_path / "one", files))
    other = write(tmp_path / "é lse/two", dict(reversed(files.items())))
    package = copy_of_the_extractor(tmp_path / "copy")
    run_copy(package, other, PYTHONHASHSEED="7", LC_ALL="C", PYTHONUTF8="0")
    assert outputs(other) == expected


def test_a_changed_query_empties_the_cache(tmp_path: Path) -> None:
    package, repo = copy_of_the_extractor(tmp_path / "copy"), write(tmp_path / "r", {"a.py": ""})
    run_copy(package, repo)
    assert run_copy(package, repo).endswith("; 1 came from the cache\n")
    with (package / "languages/python/python.scm").open("a") as query:
        query.write("; changed\n")
    assert run_copy(package, repo).endswith("; 0 came from the cache\n")


def test_an_edit_that_keeps_the_codes_size_and_date_empties_the_cache(tmp_path: Path) -> None:
    package, repo = copy_of_the_extractor(tmp_path / "copy"), write(tmp_path / "r", {"a.py": ""})
    run_copy(package, repo)
    cold = (repo / ".thrice/receipt.json").read_text()
    assert run_copy(package, repo).endswith("; 1 came from the cache\n")
    assert f'"extractor_version": "{extractor_version()}"' in cold
    assert extractor_version() in (repo / ".thrice/receipt.json").read_text()
    query = package / "languages/python/python.scm"
    before = query.stat()
    query.write_text(query.read_text().replace("; ", ";;", 1))
    os.utime(query, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run_copy(package, repo).endswith("; 0 came from the cache\n")


def test_runs_at_the_same_time_take_turns(tmp_path: Path) -> None:
    expected = cold(write(tmp_path, EVERYTHING))
    shutil.rmtree(tmp_path / ".thrice")
    command = [sys.executable, "-m", "thrice.extractor", "index", str(tmp_path)]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert outputs(tmp_path) == expected


@pytest.mark.parametrize("language", sorted({language.name for language in all_languages()}))
def test_linking_in_little_memory_gives_the_same_facts(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, language: str
) -> None:
    index(str(write(tmp_path, fixture_files(language))), cpus=1)
    expected = outputs(tmp_path)
    monkeypatch.setattr(limits, "DECODED_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(limits, "LOADED_BYTES", 0)
    relink(tmp_path)
    assert outputs(tmp_path) == expected
