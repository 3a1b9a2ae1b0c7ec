"""Every source's reading: out of the store, after reading those that it lacks."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from contextlib import closing
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec import msgpack

from thrice.extractor.indexing.store import Store
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model import limits
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.inventory import Inventory

_Value = TypeVar("_Value")
_decode = msgpack.Decoder(Reading).decode


def read_missing(
    root: bytes, inventory: Inventory, known: Container[bytes], store: Store, cpus: int | None
) -> int:
    """Say how many sources had no reading. Fresh ones are stored first, so all runs link alike."""
    sources = [it for it in inventory.sources if it.key not in known]
    if missing := {it.key: it for it in sources}:
        from thrice.extractor.indexing.workers import allowed_cpus, read_sources

        with closing(read_sources(root, list(missing.values()), cpus or allowed_cpus())) as fresh:
            for key, reading in zip(missing, fresh, strict=True):
                store.put("readings", key, reading)
    return len(sources)


def stored_reading(store: Store, key: bytes) -> Reading:
    return _decode(store.get("readings", key))


def every_reading(inventory: Inventory, store: Store) -> Mapping[str, Reading | None]:
    """Every walked file, by each of its paths, with its reading if it is source."""
    keys = _keys_by_path(inventory)
    if store.size_of("readings") > limits.DECODED_AT_ONCE_BYTES:
        return _OnDemand(keys, store, 0)
    readings = {key: stored_reading(store, key) for key in dict.fromkeys(keys.values()) if key}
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
