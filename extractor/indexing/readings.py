"""Every source's reading: out of the cache, after reading those that it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec import msgpack

from thrice.extractor.indexing.cache import Cache
from thrice.extractor.indexing.workers import read_sources
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model import limits
from thrice.extractor.model.receipt import CacheCounts
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.inventory import Inventory

_Value = TypeVar("_Value")
_decode = msgpack.Decoder(Reading).decode


def fill_cache(root: bytes, inventory: Inventory, cache: Cache, cpus: int) -> CacheCounts:
    """Fresh readings go through the cache too, so that cold and warm runs link alike."""
    wanted = {source.key: source for source in inventory.sources}
    missing = {key: source for key, source in wanted.items() if key not in cache.places}
    if missing or len(wanted) != len(cache.places):
        fresh = read_sources(root, list(missing.values()), cpus)
        try:
            cache.replace((key, next(fresh) if key in missing else cache[key]) for key in wanted)
        finally:
            fresh.close()
    read = sum(source.key in missing for source in inventory.sources)
    return CacheCounts(reused=len(inventory.sources) - read, read=read)


def readings_by_path(inventory: Inventory, cache: Cache) -> Mapping[str, Reading | None]:
    """Every walked file, by each of its paths, with its reading if it is source."""
    keys: dict[str, bytes | None] = dict.fromkeys(inventory.files)
    keys.update((source.path, source.key) for source in inventory.sources)
    keys = _with_aliases(keys, inventory)
    if sum(length for _, length in cache.places.values()) > limits.DECODED_AT_ONCE_BYTES:
        return _OnDemand(keys, cache)
    readings = {key: _decode(cache[key]) for key in cache.places}
    return {path: readings[key] if key else None for path, key in keys.items()}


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
    """A reading is in memory only while something else holds it."""

    def __init__(self, keys: Mapping[str, bytes | None], cache: Cache) -> None:
        self._keys = keys
        self._cache = cache
        self._held: WeakValueDictionary[bytes, Reading] = WeakValueDictionary()

    def __getitem__(self, path: str) -> Reading | None:
        key = self._keys[path]
        if key is None:
            return None
        reading = self._held.get(key)
        if reading is None:
            reading = self._held[key] = _decode(self._cache[key])
        return reading

    def __contains__(self, path: object) -> bool:
        return path in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
