"""No grader believes what it has not checked against its hash."""

import random

import pytest

from tests.support.machine import thrice
from tests.support.sweeps import NOW, fact, job, stored
from thrice.results.errors import ThriceError
from thrice.results.graders.compare import compare
from thrice.results.records.release import Release
from thrice.results.store.prune import prune_blobs
from thrice.results.store.sweeps import blob_key, manifest_key, plan_key, record_key, release_key


@pytest.fixture
def pair(store):
    """The second has lost a fact."""
    return [
        stored(store, job(store, facts=[fact(str(n)) for n in range(count)]), build=str(count))
        for count in (3, 2)
    ]


def rewrite(store, key, change):
    path = store.backend.root / key
    before = path.read_bytes()
    path.write_bytes(change(before))
    assert path.read_bytes() != before
    return str(path)


def facts_key(sweep):
    return blob_key(sweep.records[0].runs[0].outputs[0].sha256)


@pytest.mark.parametrize("command", ["compare", "ceilings", "report", "show"])
def test_a_flipped_bit_in_a_record_exits_2_and_is_named(store, pair, tmp_path, command):
    file = ("--file", tmp_path / "ceilings.toml")
    thrice("ceilings", "pin", pair[0].id, *file)
    key = record_key(pair[1].id, "one")
    path = rewrite(store, key, lambda raw: raw.replace(b'"symbol":2', b'"symbol":3'))
    arguments = {
        "compare": (pair[0].id, pair[1].id),
        "ceilings": ("grade", pair[1].id, *file),
        "report": ("--out", tmp_path / "site"),
    }
    done = thrice(command, *arguments.get(command, ()))
    assert (done.returncode, f"{path} is damaged" in done.stderr) == (2, True)


@pytest.mark.parametrize("kept", [0, 20, -12])
@pytest.mark.parametrize("side", [0, 1])
def test_a_blob_that_is_cut_short_exits_2_and_is_named(store, pair, side, kept):
    path = rewrite(store, facts_key(pair[side]), lambda raw: raw[:kept])
    done = thrice("compare", pair[0].id, pair[1].id)
    assert (done.returncode, f"{path} is damaged" in done.stderr) == (2, True)


@pytest.mark.parametrize("is_sealed", [True, False])
def test_no_flipped_bit_changes_a_comparison(store, pair, is_sealed):
    def compared():
        return compare(*(store.sweep(it.id) for it in pair), store.open_blob)

    keys = [key(it.id) for it in pair for key in (plan_key, manifest_key)]
    if not is_sealed:
        for key in keys[1::2]:
            store.backend.delete(key)
        keys = keys[::2]
    keys += [*map(facts_key, pair), *(record_key(it.id, "one") for it in pair)]
    expected, chance, refused = compared(), random.Random(1), 0
    for key in keys * 40:
        path = store.backend.root / key
        intact, damaged = path.read_bytes(), bytearray(path.read_bytes())
        damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        try:
            assert compared() == expected
        except ThriceError:
            refused += 1
        path.write_bytes(intact)
    assert refused > 0.8 * len(keys) * 40


def test_a_release_is_checked_too(store):
    store.save_release(Release(id="r", subject="tool", started_at=NOW))
    rewrite(store, release_key("r"), lambda raw: raw.replace(b'"tool"', b'"toon"'))
    with pytest.raises(ThriceError, match="does not match its hash"):
        store.release("r")


def test_clean_keeps_the_blob_whose_name_a_record_has_lost(store, pair):
    sha256 = pair[0].records[0].runs[0].outputs[0].sha256.encode()
    rewrite(store, record_key(pair[0].id, "one"), lambda raw: raw.replace(sha256, sha256[::-1]))
    with pytest.raises(ThriceError, match="is damaged"):
        prune_blobs(store)
    assert store.backend.exists(facts_key(pair[0]))
