"""A list of sweeps says what their records say, and still meets their damage."""

import io
import os

import pytest

from tests.support.machine import thrice
from tests.support.reports import swept
from tests.support.sweeps import job, plan_for, put_sweep, stored
from thrice.results.records.job import Status, Unchecked
from thrice.results.store.listing import Listed, listing
from thrice.results.store.sweeps import manifest_key, open_store, plan_key, record_key


@pytest.fixture(params=["folder", "bucket"])
def place(request, store):
    is_folder = request.param == "folder"
    return store if is_folder else open_store(request.getfixturevalue("s3").new_store())


@pytest.fixture(params=["with summaries", "without"])
def sealed(request):
    def seal(store, *records, plan=None):
        sweep = put_sweep(store, plan or plan_for(records), records)
        if request.param == "without":
            bare = store.manifest(sweep.id).model_copy(update={"summary": None})
            store.backend.put(manifest_key(sweep.id), io.BytesIO(bare.encode()))
        return sweep

    return seal


def test_a_summary_is_that_of_the_whole_records(store, sealed, monkeypatch):
    nowhere = job(store, "lost", status=Status.INFRASTRUCTURE).model_copy(update={"node": None})
    tricky = job(store, "two", status=Status.CRASHED).model_copy(
        update={"reason": ',"started_at":'}
    )
    gaps = job(store, pin="sha256:0+missing:1")
    sweeps = [
        sealed(store, job(store), tricky, nowhere),
        sealed(store, job(store), job(store, "two", cpu_model="Other")),
        sealed(store, gaps, plan=plan_for([job(store)])),
    ]
    monkeypatch.delattr(type(store), "record")  # none is decoded whole
    found = [it.summary for it in listing(store)]
    assert [it.shape for it in found] == [it.shape.id for it in sweeps]
    assert [(it.repos, it.statuses) for it in found] == [
        (3, {"ok": 1, "crashed": 1, "infrastructure": 1}),
        (2, {"ok": 2}),
        (1, {"ok": 1}),
    ]


def test_records_that_are_older_than_their_manifest_are_not_read(store, monkeypatch):
    sweep, read = stored(store, job(store)), []
    os.utime(store.backend.root / record_key(sweep.id, "one"), (0, 0))
    really = store.backend.read
    monkeypatch.setattr(store.backend, "read", lambda key: read.append(key) or really(key))
    assert [it.id for it in listing(store)] == [sweep.id]
    assert read == [manifest_key(sweep.id), plan_key(sweep.id)]


def test_damage_is_named_and_hides_no_other_sweep(place, sealed):
    def flip(key, old, new):
        place.backend.put(key, io.BytesIO(place.read(key).replace(old, new)))
        return key

    ids = [sealed(place, job(place), job(place, "two")).id for _ in range(5)]
    place.backend.delete(gone := record_key(ids[0], "two"))
    keys = [
        gone,
        flip(record_key(ids[1], "two"), b'"symbol":100', b'"symbol":101'),
        flip(plan_key(ids[2]), b'"tool"', b'"toon"'),
        flip(manifest_key(ids[3]), b'"finished_at":"2', b'"finished_at":"3'),
    ]
    *errors, last = listing(place)
    assert [str(it).partition(" is ")[0] for it in errors] == [
        f"{place.location}/{key}" for key in keys
    ]
    assert isinstance(last, Listed)


def test_a_record_of_another_size_is_damaged_whatever_its_time(store):
    path = store.backend.root / record_key(stored(store, job(store)).id, "one")
    path.write_bytes(path.read_bytes()[:-1])
    os.utime(path, (0, 0))
    assert [str(it).partition(":")[0] for it in listing(store)] == [f"{path} is damaged"]


def test_the_table_tallies_statuses_verdicts_and_what_is_pending(store):
    no_gate = job(store).model_copy(update={"unchecked": Unchecked(reason="no gate")})
    swept(store, job(store), job(store, "two", status=Status.DRIFT), job(store, "three"))
    swept(store, no_gate, kind="ratchet")
    swept(store, job(store), pending=["two", "three"])
    swept(store, job(store), kind="of_a_later_thrice")
    done = thrice("list")
    tallies = [line.partition("complete")[2].strip() for line in done.stdout.splitlines()]
    assert list(filter(None, tallies)) == ["2 ok, 1 drift", "1 unsupported", "2 pending, 1 ok"]
    assert (done.returncode, 'no check called "of_a_later_thrice"' in done.stderr) == (2, True)
