"""Read the sources that the cache lacks, on every allowed CPU."""

from __future__ import annotations

import gc
import os
from collections.abc import Generator, Sequence
from functools import partial

from msgspec import msgpack

from thrice.extractor.model import limits
from thrice.extractor.model.errors import GraphError
from thrice.extractor.reading.provenance import is_vendored
from thrice.extractor.reading.reader import read
from thrice.extractor.reading.records import Reading
from thrice.extractor.sources.files import read_bytes
from thrice.extractor.sources.inventory import Source, reading_key
from thrice.extractor.support.console import print_errors

# A worker costs about as much to start as this much source costs to read.
_BYTES_PER_WORKER = 256 * 1024
_FILES_PER_TASK = 8


def allowed_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def read_sources(root: bytes, sources: Sequence[Source], cpus: int) -> Generator[bytes]:
    """Yield the encoded reading of each source, in order."""
    read_one = partial(_read_source, root)
    if not gc.isenabled():
        # Or the collection after the first file would look at all that was imported.
        gc.freeze()
    workers = min(cpus, sum(source.size for source in sources) // _BYTES_PER_WORKER)
    if workers < 2:
        yield from map(read_one, sources)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    try:
        yield from pool.map(read_one, sources, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool as error:
        raise GraphError(
            f"{os.fsdecode(root)}: a worker was killed while reading, perhaps for lack of memory."
            " Allow more memory or fewer CPUs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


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


def _read_source(root: bytes, source: Source) -> bytes:
    try:
        content = read_bytes(root, source.path, limits.SOURCE_BYTES)
    except OSError:
        content = None
    if content is None or reading_key(source.path, source.language, content) != source.key:
        raise GraphError(f"{source.path}: the file changed while it was indexed. Index again.")
    try:
        reading = read(content, source.language, is_vendored=is_vendored(source.path))
    except (LookupError, RecursionError, AttributeError, TypeError) as error:
        # A tree of a shape that no rule foresaw costs its own file, not the whole index.
        print_errors([f"{source.path}: skipped for {error!r}. Please report it."])
        reading = Reading(skipped="internal_error")
    # The command runs without the collector, and a cycle among a reader's parts would keep the
    # file's tree for good. Only what is new since the last file is looked at.
    gc.collect(0)
    return msgpack.encode(reading)
