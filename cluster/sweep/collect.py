"""The head node's way into the store: to disk first, then onward, outlasting an outage."""

import queue
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from thrice.jobs.spec import Chunk, Result
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.records.sweep import Plan
from thrice.results.store.folder import FolderBackend
from thrice.results.store.sweeps import Store, blob_key, plan_key, record_key
from thrice.results.support.disk import data_folder, discard, sha256_of

RETRY_S = 2.0


def spool_folder(store: Store, sweep_id: str) -> Path:
    """Not in the cache: until it is uploaded, this is the only copy."""
    return data_folder() / "spool" / f"{sweep_id}-{sha256_of(store.location.encode())[:8]}"


class Inbox:
    """The blobs of one attempt at a job. They count for nothing until its record arrives."""

    def __init__(self, spool: FolderBackend) -> None:
        self._spool = spool
        self._sha256: str | None = None
        self._file: IO[bytes] | None = None

    def add(self, chunk: Chunk) -> None:
        if chunk.sha256 != self._sha256 or not self._file:
            self.finish()
            self._sha256 = chunk.sha256
            self._file = self._spool.unfinished(blob_key(chunk.sha256))
        self._file.write(chunk.data)

    def finish(self) -> None:
        if self._file and self._sha256:
            self._spool.finish(blob_key(self._sha256), self._file)
        self._file = None

    def discard(self) -> None:
        if self._file:
            discard(self._file)


class Collector:
    """A folder store is written directly. For a bucket, a thread empties a spool into it."""

    def __init__(self, store: Store, sweep_id: str, notify: Callable[[str], None]) -> None:
        self._store, self._notify = store, notify
        local = store.backend if isinstance(store.backend, FolderBackend) else None
        self._disk = local or FolderBackend(spool_folder(store, sweep_id))
        self._spool = None if local else Store(self._disk)
        self._waiting: queue.Queue[tuple[str, str] | None] = queue.Queue()
        self._down_since: float | None = None
        self._error: Exception | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._upload_all, daemon=True).start()

    def begin(self, plan: Plan) -> None:
        """Store the plan, and send on whatever an earlier driver left in the spool."""
        self._store.backend.create(plan_key(plan.id), plan.encode())
        if self._spool:
            self._disk.create(plan_key(plan.id), plan.encode())
            for name in sorted(self._spool.recorded_names(plan.id)):
                self._upload(plan.id, name)

    def inbox(self) -> Inbox:
        return Inbox(self._disk)

    def add(self, result: Result) -> None:
        self.raise_if_refused()
        self._disk.create(record_key(result.sweep_id, result.record.name), result.record.encode())
        if self._spool:
            self._waiting.put((result.sweep_id, result.record.name))

    def raise_if_refused(self) -> None:
        if self._error:
            raise ThriceError(f"{self._error}\n{self._where()}") from self._error

    def seal(self, sweep_ids: tuple[str, ...], patience_s: float) -> None:
        """Wait until everything is stored, then write the manifests."""
        began = time.monotonic()

        def may_wait() -> None:
            self.raise_if_refused()
            since = self._down_since
            if since and time.monotonic() - max(since, began) > patience_s:
                raise ThriceError(f"{self._store.location} is still down.\n{self._where()}")

        while self._waiting.unfinished_tasks:
            may_wait()
            time.sleep(0.02)
        for sweep_id in sweep_ids:
            self._persist(partial(self._store.seal, sweep_id), may_wait)
        if self._spool:
            shutil.rmtree(self._disk.root, ignore_errors=True)

    def close(self) -> None:
        self._closed.set()
        self._waiting.put(None)

    def _where(self) -> str:
        return f"The results are kept in {self._disk.root}, and resuming uploads them."

    def _persist(self, action: Callable[[], None], before_retry: Callable[[], None]) -> None:
        while not self._closed.is_set():
            try:
                action()
            except StoreUnavailableError as error:
                if not self._down_since:
                    self._down_since = time.monotonic()
                    self._notify(f"{error}\nKeeping results on disk until it is back.")
                before_retry()
                self._closed.wait(RETRY_S)
            else:
                if self._down_since:
                    self._down_since = None
                    self._notify(f"{self._store.location} is back.")
                return

    def _upload_all(self) -> None:
        try:
            for sweep_id, name in iter(self._waiting.get, None):
                self._persist(partial(self._upload, sweep_id, name), lambda: None)
                self._waiting.task_done()
        except Exception as error:
            self._error = error

    def _upload(self, sweep_id: str, name: str) -> None:
        assert self._spool
        record, bucket = self._spool.record(sweep_id, name), self._store.backend
        for key in {blob_key(blob.sha256) for _, blob in record.blobs()}:
            if not bucket.exists(key):
                with self._disk.open(key) as stream:
                    bucket.put(key, stream)
        bucket.create(record_key(sweep_id, name), record.encode())


@contextmanager
def collecting(store: Store, sweep_id: str, notify: Callable[[str], None]) -> Iterator[Collector]:
    collector = Collector(store, sweep_id, notify)
    try:
        yield collector
    finally:
        collector.close()
