"""A summary of each sweep in a store, for as little reading as will show damage.

A manifest holds its sweep's summary. The records are then only held against their hashes if
their names, sizes or times say that they were touched after it was written.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import msgspec

from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.records.job import Status
from thrice.results.records.shape import NodeShape, RepoShape, Shape
from thrice.results.records.sweep import Manifest, Summary
from thrice.results.store.folder import FolderBackend
from thrice.results.store.sweeps import (
    READERS,
    Store,
    manifest_key,
    plan_key,
    record_key,
    summary_of,
)
from thrice.results.support.disk import sha256_of

# What a summary needs of a record comes before this key, and the bulk of it comes after.
_END_OF_HEAD = b',"started_at":'


@dataclass(frozen=True)
class Listed:
    id: str
    complete: bool
    summary: Summary


class _Node(msgspec.Struct, gc=False):
    shape: msgspec.Raw


class _Head(msgspec.Struct, gc=False):
    status: Status
    pin: str
    node: _Node | None


_ReadAll = Callable[[Iterable[str]], Iterable[bytes]]

_decode_head = msgspec.json.Decoder(_Head).decode


def listing(store: Store) -> Iterator[Listed | ThriceError]:
    """Oldest first. A sweep that cannot be read gives its error, and does not hide the others."""
    if isinstance(store.backend, FolderBackend):  # where threads would only wait for each other
        yield from map(partial(_listed, store, partial(map, store.read)), store.sweep_ids())
        return
    with ThreadPoolExecutor(READERS) as readers, ThreadPoolExecutor(READERS) as pool:
        read_all = partial(readers.map, store.read)
        yield from pool.map(partial(_listed, store, read_all), store.sweep_ids())


def _listed(store: Store, read_all: _ReadAll, sweep_id: str) -> Listed | ThriceError:
    try:
        manifest = store.manifest(sweep_id)
        if manifest and (summary := _quickly(store, read_all, sweep_id, manifest)):
            return Listed(sweep_id, True, summary)
        sweep = store.sweep(sweep_id)  # which names the damage, if that is what was met
        return Listed(sweep_id, sweep.complete, summary_of(sweep))
    except StoreUnavailableError:
        raise
    except ThriceError as error:
        return error


def _quickly(store: Store, read_all: _ReadAll, sweep_id: str, manifest: Manifest) -> Summary | None:
    """None if anything is amiss."""
    if not manifest.summary:
        return _from_heads(store, read_all, sweep_id, manifest)
    expected = {plan_key(sweep_id): manifest.plan_sha256} | {
        record_key(sweep_id, name): manifest.record_sha256[name]
        for name in _maybe_touched(store, sweep_id, manifest)
    }
    is_intact = list(map(sha256_of, read_all(expected))) == list(expected.values())
    is_whole = len(manifest.record_sha256) == manifest.summary.repos
    return manifest.summary if is_intact and is_whole else None


def _maybe_touched(store: Store, sweep_id: str, manifest: Manifest) -> list[str]:
    entries = {entry.key: entry for entry in store.backend.entries(f"sweeps/{sweep_id}")}
    keys = {name: record_key(sweep_id, name) for name in manifest.record_sha256}
    found = {name: entries[key] for name, key in keys.items() if key in entries}
    sealed = entries.get(manifest_key(sweep_id))
    if not sealed or sum(it.size for it in found.values()) != manifest.record_bytes:
        return list(keys)
    # Clocks tick coarsely, so a record of the manifest's own time may be the later one.
    return [name for name in keys if name not in found or found[name].modified >= sealed.modified]


def _from_heads(
    store: Store, read_all: _ReadAll, sweep_id: str, manifest: Manifest
) -> Summary | None:
    """For a manifest without a summary. Each record is hashed, but only its start is decoded."""
    plan = store.sealed_plan(sweep_id, manifest)
    repos, statuses, machines = dict(plan.conditions.repos), Counter[Status](), set()
    if repos.keys() != manifest.record_sha256.keys():
        return None
    contents = read_all([record_key(sweep_id, name) for name in repos])
    for (name, planned), raw in zip(plan.conditions.repos.items(), contents, strict=True):
        if sha256_of(raw) != manifest.record_sha256[name]:
            return None
        try:
            head = _decode_head(raw[: raw.find(_END_OF_HEAD)] + b"}")
        except msgspec.DecodeError:
            return None
        statuses[head.status] += 1
        if head.node:
            machines.add(bytes(head.node.shape))
        if head.pin != planned.pin:
            repos[name] = RepoShape(pin=head.pin, memory_bytes=planned.memory_bytes)
    nodes = set(map(NodeShape.model_validate_json, machines))
    node = nodes.pop() if len(nodes) == 1 else None
    return Summary(
        command=plan.command,
        check=plan.checks.kind,
        started_at=plan.started_at,
        subject=str(plan.subject),
        shape=Shape(**{**dict(plan.conditions), "repos": repos}, node=node).id,
        repos=len(repos),
        statuses=statuses,
    )
