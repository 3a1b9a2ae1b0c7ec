"""Hash sources, and read those that the cache lacks, on every allowed CPU."""

from __future__ import annotations

import gc
import os
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256

from msgspec import Struct, msgpack
from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.language import Language
from thrice.extractor.model.places import Positions
from thrice.extractor.native.core import release_memory
from thrice.extractor.reading.provenance import is_vendored
from thrice.extractor.reading.reader import read
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.files import read_bytes
from thrice.extractor.sources.inventory import Source
from thrice.extractor.support.console import print_errors

# A worker costs about as much to start as this much source costs to read.
_BYTES_PER_WORKER = 256 * 1024
_FILES_PER_TASK = 8

_encode = msgpack.Encoder().encode


class Outcome(Struct, frozen=True, gc=False):
    key: bytes = b""
    # Both are encoded, and empty if the key was known.
    reading: bytes = b""
    positions: bytes = b""
    # Why the file has no key.
    skipped: str = ""


class _Reader:
    def __init__(self, root: bytes, known: Iterable[bytes]) -> None:
        self._root, self._known, self._grammar = root, set(known), ""

    def outcome(self, source: Source) -> Outcome:
        path, language = source.path, source.language
        try:
            content = read_bytes(self._root, path, limits.SOURCE_BYTES)
        except OSError:
            return Outcome(skipped="unreadable")
        if content is None:
            return Outcome(skipped="too_large")
        vendored = language.has_braces and is_vendored(path)
        digest = sha256(f"{language.name} {language.grammar}{' vendored' * vendored}\0".encode())
        digest.update(content)
        if (key := digest.digest()) in self._known:
            return Outcome(key)
        self._known.add(key)
        if language.grammar != self._grammar:
            self._grammar = language.grammar
            release_memory()
        reading = _read(path, content, language, vendored)
        rest = replace(reading, positions=Positions())
        return Outcome(key, _encode(rest), _encode(reading.positions))


# A worker's own.
_reader = _Reader(b"", ())


def allowed_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def read_sources(
    root: bytes, sources: Sequence[Source], known: Iterable[bytes], cpus: int
) -> Generator[Outcome]:
    """In order. It takes least memory if the sources of each grammar come together."""
    if not gc.isenabled():
        # Or the collection after the first file would look at all that was imported.
        gc.freeze()
    workers = _workers_for(root, sources, cpus) if cpus > 1 else 1
    if workers < 2:
        yield from map(_Reader(root, known).outcome, sources)
        release_memory()
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(root, known))
    try:
        yield from pool.map(_in_worker, sources, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool as error:
        raise GraphError(
            f"{os.fsdecode(root)}: a worker was killed while reading, perhaps for lack of memory."
            " Allow more memory or fewer CPUs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _workers_for(root: bytes, sources: Sequence[Source], cpus: int) -> int:
    size = 0
    for it in sources:
        with suppress(OSError):
            size += os.path.getsize(root + b"/" + it.path.encode())
        if size >= cpus * _BYTES_PER_WORKER:
            return cpus
    return size // _BYTES_PER_WORKER


def _start_worker(root: bytes, known: Iterable[bytes]) -> None:
    global _reader
    _reader = _Reader(root, known)
    _follow_parent()


def _in_worker(source: Source) -> Outcome:
    return _reader.outcome(source)


def _follow_parent() -> None:
    """End with the parent. A worker that outlived it would hold the output's lock for ever."""
    import multiprocessing
    import signal
    import threading

    def wait() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _read(path: str, content: bytes, language: Language, is_vendored: bool) -> Reading:
    try:
        reading = read(content, language, is_vendored=is_vendored)
    except (LookupError, RecursionError, AttributeError, TypeError, ValueError) as error:
        # A tree of a shape that no rule foresaw costs its own file, not the whole index.
        print_errors([f"{path}: skipped for {error!r}. Please report it."])
        reading = Reading(skipped="internal_error")
    # The command runs without the collector, and a cycle among a reader's parts would keep the
    # file's tree for good. Only what is new since the last file is looked at.
    gc.collect(0)
    return reading
