"""Every behaviour of a store, in a folder and in a real bucket."""

import io
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.machine import NOBODY_LISTENS, thrice, thrice_json
from tests.support.sweeps import MIB, fact, job, put_blob, stored
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.store.activity import cleaning, writing
from thrice.results.store.archive import archive
from thrice.results.store.prune import prune_blobs
from thrice.results.store.sweeps import blob_key, manifest_key, open_store, record_key
from thrice.results.store.verify import blob_fault, verify


@pytest.fixture(params=["folder", "bucket"])
def place(request, tmp_path):
    bucket = request.param == "bucket"
    return open_store(request.getfixturevalue("s3").new_store() if bucket else tmp_path / "place")


def two_jobs(store):
    return stored(store, job(store), job(store, "two", [fact("b")]))


def key_of(record):
    return blob_key(record.runs[0].outputs[0].sha256)


def problems(store, sweep):
    return [(problem.fault, problem.what) for problem in verify(store, sweep.id).problems]


def test_a_sweep_is_found_by_id_prefix_or_latest(place):
    first, second = two_jobs(place), stored(place, job(place), pending=["two"])
    assert [place.load(name) for name in (first.id, first.id[:-3], "latest")] == [
        first,
        first,
        second,
    ]
    rows = thrice_json("list", "--store", place.location)
    assert [(row["id"], row["complete"]) for row in rows] == [(first.id, True), (second.id, False)]
    with pytest.raises(ThriceError, match="could be any of"):
        place.load("2026")
    with pytest.raises(ThriceError, match='Did you mean "latest"'):
        place.load("lastest")


def test_the_first_record_of_a_repository_stays(place):
    assert [place.backend.create("a/b", content) for content in (b"1", b"2")] == [True, False]
    assert place.read("a/b") == b"1"


def test_verify_names_what_is_missing_or_damaged(place):
    sweep = stored(place, job(place), job(place, "two", [fact("b")]), job(place, "three", []))
    assert problems(place, sweep) == []
    one, two, three = sweep.records
    place.backend.delete(key_of(one))
    place.backend.put(key_of(two), io.BytesIO(place.read(key_of(two))[:-9]))
    forged = three.model_copy(update={"facts": 7}).encode()
    place.backend.put(record_key(sweep.id, "three"), io.BytesIO(forged))
    assert problems(place, sweep) == [
        ("damaged", "three: record"),
        ("missing", "one: facts.jsonl of the cold run"),
        ("damaged", "two: facts.jsonl of the cold run"),
    ]
    assert thrice("verify", sweep.id, "--store", place.location).returncode == 1


def test_archive_copies_both_ways_skips_what_is_there_and_repairs(store, place, tmp_path):
    sweep = two_jobs(store)
    assert archive(store, sweep.id, place).blobs_copied == 2
    assert archive(store, sweep.id, place).blobs_skipped == 2

    place.backend.delete(manifest_key(sweep.id))
    place.backend.put(key_of(sweep.records[0]), io.BytesIO(b"rot"))
    again = thrice_json("archive", "latest", place.location)
    assert (again["blobs_copied"], again["blobs_skipped"], problems(place, sweep)) == (1, 1, [])

    back = open_store(tmp_path / "back")
    archive(place, sweep.id, back)
    assert (back.load("latest"), problems(back, sweep)) == (sweep, [])


def test_a_damaged_sweep_is_not_archived_as_complete(store, place):
    sweep = two_jobs(store)
    store.backend.put(key_of(sweep.records[0]), io.BytesIO(b"rot"))
    with pytest.raises(ThriceError, match="does not match its hash"):
        archive(store, sweep.id, place)
    assert not place.load(sweep.id).complete


def test_two_sweeps_with_the_same_content_are_written_at_once(store, place):
    sweeps = [two_jobs(store) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda sweep: archive(store, sweep.id, place), sweeps))
    assert [problems(place, sweep) for sweep in sweeps] == [[], []]


def test_only_unreferenced_blobs_go_and_none_while_a_sweep_writes(place):
    sweep = stored(place, job(place), pending=["two"])
    stray = blob_key(put_blob(place, [b"stray"]).sha256)
    with writing(place):
        assert prune_blobs(place) is None
    assert [entry.key for entry in prune_blobs(place, dry_run=True)] == [stray]
    assert [entry.key for entry in prune_blobs(place)] == [stray]
    assert [entry.key for entry in place.backend.entries("blobs")] == [key_of(sweep.records[0])]


def test_a_writer_waits_for_a_clean_under_way(place):
    def write():
        with writing(place):
            return "written"

    with ThreadPoolExecutor() as pool:
        with cleaning(place):
            writer = pool.submit(write)
            with pytest.raises(TimeoutError):
                writer.result(timeout=0.5)
        assert writer.result() == "written"


def test_a_large_blob_goes_up_in_parts(s3):
    bucket = open_store(s3.new_store())
    blob = put_blob(bucket, [random.Random(1).randbytes(20 * MIB)])
    key = f"{bucket.location.split('/', 3)[3]}/{blob_key(blob.sha256)}"
    assert s3.client.head_object(Bucket="thrice", Key=key)["ETag"].endswith('-3"')
    assert blob_fault(bucket, blob) is None


def test_listings_go_past_a_thousand_keys(s3):
    bucket = open_store(s3.new_store()).backend
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: bucket.create(f"sweeps/{number}/x", b""), range(1010)))
    assert (len(bucket.folders("sweeps")), len(list(bucket.entries("sweeps")))) == (1010, 1010)


def test_a_missing_bucket_and_a_silent_server_are_told_apart(s3, monkeypatch):
    with pytest.raises(ThriceError, match='bucket "absent" does not exist'):
        open_store("s3://absent/x").sweep_ids()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{NOBODY_LISTENS}")
    with pytest.raises(StoreUnavailableError):
        open_store("s3://thrice/x").sweep_ids()


def test_a_newer_format_is_refused_and_does_not_hide_other_sweeps(store):
    old, new = two_jobs(store), two_jobs(store)
    store.backend.put(manifest_key(new.id), io.BytesIO(b'{"format": 2}'))
    done = thrice("list")
    assert (done.returncode, old.id in done.stdout, "Upgrade thrice" in done.stderr) == (
        2,
        True,
        True,
    )
