"""Exclusive use of cores, across every sweep and every user of a host.

A lease is a lock on one file per core, so it ends with its process however that ends.
"""

import fcntl
import os
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from thrice.jobs.cpus import Core
from thrice.results.support.disk import sha256_of

POLL_S = 0.05


def lease_folder() -> Path:
    # Not TMPDIR, which differs between the users who have to meet here.
    folder = Path(os.environ.get("THRICE_LEASES") or "/tmp/thrice-leases")
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        folder.chmod(0o1777)
    return folder


@contextmanager
def _lock(name: str, mode: int) -> Iterator[None]:
    path = lease_folder() / name
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    except FileNotFoundError:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_CREAT)
        with suppress(PermissionError):
            os.fchmod(descriptor, 0o644)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


def try_lock(name: str, held: ExitStack) -> bool:
    try:
        held.enter_context(_lock(name, fcntl.LOCK_EX | fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True


@contextmanager
def lease(
    cores: Sequence[Core], count: int, on_wait: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, ...]]:
    """Wait for `count` of these cores. Yields the CPUs to pin to."""
    waited = False
    while True:
        with ExitStack() as held:
            taken: list[int] = []
            # One taker at a time, or two could each hold half a slot and both give up.
            with _lock("taking", fcntl.LOCK_EX):
                for core in cores:
                    if len(taken) < count and try_lock(f"core-{core.id}", held):
                        taken.append(core.cpu)
                if len(taken) < count:
                    held.close()
            if len(taken) == count:
                yield tuple(taken)
                return
        if not waited:
            waited = True
            on_wait()
        time.sleep(POLL_S)


@contextmanager
def turn(sweep_id: str, slots: int) -> Iterator[None]:
    """Wait until fewer than `slots` jobs of this sweep are running on this node."""
    # Hashed into a fixed set of names, so that finished sweeps leave no files to clean up.
    group = sha256_of(f"{socket.gethostname()} {sweep_id}".encode())[:3]
    with ExitStack() as held:
        while not any(try_lock(f"turn-{group}-{number}", held) for number in range(slots)):
            time.sleep(POLL_S)
        yield
