"""Removing the blobs that no record names."""

from thrice.results.records.job import JobRecord
from thrice.results.store.activity import cleaning
from thrice.results.store.backend import Entry
from thrice.results.store.sweeps import Store, blob_key


def prune_blobs(store: Store, *, dry_run: bool = False) -> list[Entry] | None:
    """The blobs removed, or None if something is writing to the store and all were left.

    A record that cannot be read is an error: its blobs would look unreferenced.
    """
    with cleaning(store) as alone:
        if not alone:
            return None
        named = {
            blob_key(blob.sha256)
            for sweep_id in store.backend.folders("sweeps")
            for record in _records(store, sweep_id)
            for _, blob in record.blobs()
        }
        unreferenced = [
            entry
            for entry in store.backend.entries("blobs")
            if entry.key not in named and entry.key == blob_key(entry.key[9:73])
        ]
        if not dry_run:
            for entry in unreferenced:
                store.backend.delete(entry.key)
            store.backend.drop_unfinished_writes()
        return unreferenced


def _records(store: Store, sweep_id: str) -> list[JobRecord]:
    """Also of a sweep that has lost its plan."""
    manifest = store.manifest(sweep_id)
    hashes = manifest.record_sha256 if manifest else {}
    return [store.record(sweep_id, it, hashes.get(it)) for it in store.recorded_names(sweep_id)]
