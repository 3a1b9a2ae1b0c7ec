"""Every source's reading: out of the store, after reading those that it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from contextlib import closing
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec import msgpack
from msgspec.structs import replace

from thrice.extractor.indexing.sharing import Sharing
from thrice.extractor.indexing.store import Store
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model import limits
from thrice.extractor.model.places import Positions
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.inventory import Inventory, Source

_Value = TypeVar("_Value")
_decode = msgpack.Decoder(Reading).decode
_decode_positions = msgpack.Decoder(Positions).decode


def read_missing(
    root: bytes, inventory: Inventory, known: Set[bytes], store: Store, cpus: int | None
) -> Inventory:
    """Give each source its key, or skip it. Fresh readings are stored, so all runs link alike."""
    unread = [it for it in inventory.sources if not it.key]
    if not unread:
        return inventory
    from thrice.extractor.indexing.workers import allowed_cpus, read_sources

    unread.sort(key=lambda it: it.language.grammar)
    keys, skipped = {}, {}
    with closing(read_sources(root, unread, known, cpus or allowed_cpus())) as outcomes:
        for source, it in zip(unread, outcomes, strict=True):
            keys[source.path] = it.key
            if it.skipped:
                skipped[source.path] = it.skipped
            elif it.reading:
                store.put("readings", it.key, it.reading)
                store.put("positions", it.key, it.positions)
    return replace(
        inventory,
        sources=[
            it if it.key else Source(it.path, it.language, keys[it.path])
            for it in inventory.sources
            if it.path not in skipped
        ],
        skipped=inventory.skipped | skipped,
        consulted=[*inventory.consulted, *skipped],
    )


def forget_reading(store: Store, key: bytes) -> None:
    store.delete("readings", key)
    store.delete("positions", key)


def stored_reading(store: Store, key: bytes) -> Reading:
    """Without its positions."""
    return _decode(store.get("readings", key))


def stored_positions(store: Store, key: bytes) -> Positions:
    return _decode_positions(store.get("positions", key))


def every_reading(inventory: Inventory, store: Store) -> Mapping[str, Reading | None]:
    """Every walked file, by each of its paths, with its reading if it is source."""
    keys = _keys_by_path(inventory)
    if store.size_of("readings") > limits.DECODED_AT_ONCE_BYTES:
        return _OnDemand(keys, store, 0)
    shared, distinct = Sharing().shared, filter(None, dict.fromkeys(keys.values()))
    readings = {key: shared(stored_reading(store, key)) for key in distinct}
    return {path: readings[key] if key else None for path, key in keys.items()}


def readings_on_demand(inventory: Inventory, store: Store) -> Mapping[str, Reading | None]:
    """The same, for a run that may need only a few."""
    return _OnDemand(_keys_by_path(inventory), store, limits.DECODED_AT_ONCE_BYTES)


def _keys_by_path(inventory: Inventory) -> dict[str, bytes | None]:
    keys: dict[str, bytes | None] = dict.fromkeys(inventory.files)
    keys.update((source.path, source.key) for source in inventory.sources)
    return _with_aliases(keys, inventory)


def repository_of(inventory: Inventory, files: Mapping[str, Reading | None]) -> Repository:
    return Repository(
        files=files,
        manifests=_with_aliases(inventory.manifests, inventory),
        claimed=_with_aliases(inventory.claimed, inventory),
        aliases=inventory.aliases,
    )


def _with_aliases(by_path: dict[str, _Value], inventory: Inventory) -> dict[str, _Value]:
    more = {alias: by_path[it] for alias, it in inventory.aliases.items() if it in by_path}
    return dict(sorted((by_path | more).items())) if more else by_path


class _OnDemand(Mapping[str, Reading | None]):
    """Past `room` bytes of them, a reading is in memory only while something else holds it."""

    def __init__(self, keys: Mapping[str, bytes | None], store: Store, room: int) -> None:
        self._keys, self._store, self._room = keys, store, room
        self._kept: list[Reading] = []
        self._held: WeakValueDictionary[bytes, Reading] = WeakValueDictionary()

    def __getitem__(self, path: str) -> Reading | None:
        key = self._keys[path]
        if key is None:
            return None
        reading = self._held.get(key)
        if reading is None:
            content = self._store.get("readings", key)
            reading = self._held[key] = _decode(content)
            self._room -= len(content)
            if self._room > 0:
                self._kept.append(reading)
            else:
                self._kept.clear()
        return reading

    def __contains__(self, path: object) -> bool:
        return path in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
