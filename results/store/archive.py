"""Copying a sweep between stores, in the order that keeps the copy readable at every step."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.records.base import Record
from thrice.results.records.job import Blob
from thrice.results.records.release import Release
from thrice.results.store.activity import writing
from thrice.results.store.sweeps import (
    Store,
    blob_key,
    manifest_key,
    plan_key,
    record_key,
    release_key,
)
from thrice.results.store.verify import blob_fault
from thrice.results.support.disk import sha256_of

COPIERS = 4


class Archived(Record):
    id: str
    destination: str
    complete: bool
    blobs_copied: int
    blobs_skipped: int
    releases: tuple[str, ...] = ()
    """Copied too, now that the destination has all their sweeps."""


def archive(source: Store, reference: str, destination: Store) -> Archived:
    """Copy a sweep, or a release with its sweeps, and read the copy back.

    Repeating it finishes or repairs an earlier copy.
    """
    release_id = source.release_id_meant_by(reference)
    if not release_id:
        return _archive_sweep(source, source.resolve(reference), destination)
    release = source.release(release_id)
    # The sweep that it was compared with may have been dropped since, and is not its own.
    named = {it for step in release.steps for it in step.sweeps} & set(source.sweep_ids())
    parts = [_archive_sweep(source, it, destination) for it in sorted({*named, *release.sweeps})]
    _copy_release(source, destination, release)
    return Archived(
        id=release.id,
        destination=destination.location,
        complete=release.complete,
        blobs_copied=sum(part.blobs_copied for part in parts),
        blobs_skipped=sum(part.blobs_skipped for part in parts),
        releases=(release.id,),
    )


def _archive_sweep(source: Store, sweep_id: str, destination: Store) -> Archived:
    sweep = source.sweep(sweep_id)
    manifest = source.manifest(sweep.id) if sweep.complete else None
    blobs = {blob.sha256: blob for record in sweep.records for _, blob in record.blobs()}
    with writing(destination), ThreadPoolExecutor(COPIERS) as pool:

        def copy(key: str, sha256: str | None) -> None:
            _copy_document(source, destination, key, sha256)

        def copy_record(name: str) -> None:
            copy(record_key(sweep.id, name), manifest.record_sha256[name] if manifest else None)

        copy(plan_key(sweep.id), manifest.plan_sha256 if manifest else None)
        copied = sum(pool.map(lambda blob: _copy_blob(source, destination, blob), blobs.values()))
        list(pool.map(copy_record, sweep.by_name()))
        if manifest:
            copy(manifest_key(sweep.id), None)
    return Archived(
        id=sweep.id,
        destination=destination.location,
        complete=sweep.complete,
        blobs_copied=copied,
        blobs_skipped=len(blobs) - copied,
        releases=tuple(_copy_releases_of(source, sweep.id, destination)),
    )


def _copy_releases_of(source: Store, sweep_id: str, destination: Store) -> Iterator[str]:
    for release_id in source.release_ids():
        try:
            release = source.release(release_id)
        except StoreUnavailableError:
            raise
        except ThriceError:
            continue  # a damaged release must not keep any sweep from being saved
        planned = (destination.backend.exists(plan_key(it)) for it in release.sweeps)
        if sweep_id in release.sweeps and all(planned):
            _copy_release(source, destination, release)
            yield release.id


def _copy_release(source: Store, destination: Store, release: Release) -> None:
    key = release_key(release.id)
    # An unfinished copy may be older than the one that is there.
    if release.complete or not destination.backend.exists(key):
        content = source.read(key)
        destination.backend.put(key, io.BytesIO(content))
        if destination.read(key) != content:
            raise _damaged(destination, key)


def _copy_blob(source: Store, destination: Store, blob: Blob) -> bool:
    if not blob_fault(destination, blob):
        return False
    key = blob_key(blob.sha256)
    with source.backend.open(key) as stream:
        destination.backend.put(key, stream)
    if blob_fault(destination, blob):
        destination.backend.delete(key)
        raise _damaged(source if blob_fault(source, blob) else destination, key)
    return True


def _copy_document(source: Store, destination: Store, key: str, sha256: str | None) -> None:
    content = source.read(key)
    if sha256 not in (None, sha256_of(content)):
        raise _damaged(source, key)
    if not destination.backend.create(key, content) and destination.read(key) != content:
        sealed = destination.backend.exists(manifest_key(key.split("/")[1]))
        if sealed and not source.backend.exists(manifest_key(key.split("/")[1])):
            return  # an unfinished copy of a sweep has nothing to teach a finished one
        destination.backend.put(key, io.BytesIO(content))
    if destination.read(key) != content:
        raise _damaged(destination, key)


def _damaged(store: Store, key: str) -> ThriceError:
    return ThriceError(
        f"{store.location}/{key} does not match its hash, so the copy is not complete. "
        "`thrice verify` names what it belongs to."
    )
