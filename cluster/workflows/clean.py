"""Removing what thrice made and no longer needs, and nothing that a running sweep does."""

from collections.abc import Iterator
from contextlib import closing, suppress

import docker
from docker.errors import APIError, ImageNotFound

from thrice.cluster.ray.private import ray_homes
from thrice.corpus.sources import source_cache, sources_are_kept
from thrice.images.commands import cargo_cache
from thrice.images.engine import NoEngineError, connect, image_cache, tag_of
from thrice.images.on_host import install_cache
from thrice.images.probe import probe_cache
from thrice.images.projects import wheel_cache
from thrice.images.revisions import history_cache
from thrice.images.versions import version_cache
from thrice.jobs.container import remove_container, stale_containers
from thrice.jobs.prepared import prepared_cache
from thrice.results.records.base import Record
from thrice.results.store.prune import prune_blobs
from thrice.results.store.sweeps import Store
from thrice.results.support.cache import scratch_cache


class Removed(Record):
    kind: str
    name: str
    size: int | None = None


class Cleaned(Record):
    dry_run: bool
    removed: tuple[Removed, ...]
    skipped: tuple[str, ...]


def clean(store: Store, *, unused_for_s: float, dry_run: bool = False) -> Cleaned:
    """Sweeps and releases are never removed, nor results that still wait to be uploaded."""
    removed: list[Removed] = []
    skipped = []
    try:
        with closing(connect()) as engine:
            removed += _clean_engine(engine, unused_for_s, dry_run)
    except NoEngineError as error:
        skipped.append(f"Containers and images: {error}")
    caches = {
        "source": (source_cache(), unused_for_s),
        "prepared": (prepared_cache(), unused_for_s),
        "install": (install_cache(), unused_for_s),
        "wheel": (wheel_cache(), unused_for_s),
        "cargo": (cargo_cache(), unused_for_s),
        "versions": (version_cache(), unused_for_s),
        "history": (history_cache(), unused_for_s),
        "probe": (probe_cache(), unused_for_s),
        "scratch": (scratch_cache(), 0),
        "ray": (ray_homes(), 0),
    }
    if sources_are_kept():
        skipped.append("Sources: a sweep is running.")
        del caches["source"], caches["prepared"]
    for kind, (cache, age) in caches.items():
        evicted = cache.evict(age, dry_run=dry_run)
        removed += [Removed(kind=kind, name=key, size=size) for key, size in evicted]
    blobs = prune_blobs(store, dry_run=dry_run)
    if blobs is None:
        skipped.append(f"Blobs: something is writing to {store.location}.")
    removed += [Removed(kind="blob", name=blob.key, size=blob.size) for blob in blobs or ()]
    return Cleaned(dry_run=dry_run, removed=tuple(removed), skipped=tuple(skipped))


def _clean_engine(
    engine: docker.DockerClient, unused_for_s: float, dry_run: bool
) -> Iterator[Removed]:
    for container in stale_containers(engine):
        if not dry_run:
            remove_container(engine, container)
        yield Removed(kind="container", name=container[:12])
    for key, _ in image_cache().evict(unused_for_s, dry_run=dry_run):
        # Docker keeps the layers that another image needs, and refuses if a container does.
        with suppress(APIError, ImageNotFound):
            engine.images.get(tag_of(key))
            if not dry_run:
                engine.images.remove(tag_of(key))
            yield Removed(kind="image", name=tag_of(key))
