"""Keeps `clean` and writers of one store apart.

A writer skips blobs that are already stored, so a blob without a record may be about to get
one. Each side therefore announces itself first and looks for the other second: of two that
start together, at least one sees the other.
"""

import io
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from thrice.results.errors import ThriceError
from thrice.results.store.backend import MissingKeyError
from thrice.results.store.sweeps import Store

HEARTBEAT_S = 30.0
EXPIRY_S = 600.0


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Wait for a running `clean`, then hold off any other."""
    with _announced(store, "writer") as key:
        while _others(store, key, "cleaner"):
            time.sleep(0.5)
        yield


@contextmanager
def cleaning(store: Store) -> Iterator[bool]:
    """Yields whether the store is free of writers, and so safe to clean."""
    with _announced(store, "cleaner") as key:
        yield not _others(store, key, "writer")


def _process() -> str:
    """The host and the process. Containers can share a host name but not a first process."""
    return f"{socket.gethostname()}/{round(psutil.Process(1).create_time())} {os.getpid()}"


@contextmanager
def _announced(store: Store, role: str) -> Iterator[str]:
    key, stopped = f"activity/{role}-{secrets.token_hex(8)}", threading.Event()
    content = _process().encode()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_S):
            with suppress(ThriceError):
                store.backend.put(key, io.BytesIO(content))

    store.backend.create(key, content)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield key
    finally:
        stopped.set()
        with suppress(ThriceError):  # it expires by itself
            store.backend.delete(key)


def _others(store: Store, own_key: str, role: str) -> bool:
    markers = {entry.key: entry.modified for entry in store.backend.entries("activity")}
    now = markers.get(own_key, time.time())
    alive = False
    for key, modified in markers.items():
        if key.startswith(f"activity/{role}-"):
            if now - modified > EXPIRY_S or _has_died(store, key):
                store.backend.delete(key)
            else:
                alive = True
    return alive


def _has_died(store: Store, key: str) -> bool:
    try:
        host, _, pid = store.read(key).decode().rpartition(" ")
    except MissingKeyError:
        return True
    return host == _process().rpartition(" ")[0] and not psutil.pid_exists(int(pid))
