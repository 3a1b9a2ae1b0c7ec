"""Run one program, bounded in time and in output, and leave none of its processes behind."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from glob import glob
from typing import Final

from thrice.extractor.support.urls import redacted

MOST_OUTPUT_BYTES: Final = 64 * 1024 * 1024

_KEPT_STDERR_BYTES = 2000
_POLL_SECONDS = 0.02
_ENDING = (signal.SIGTERM, signal.SIGHUP)


class ProviderError(Exception):
    """Why a provider adds nothing."""


def output_of(
    command: Sequence[str], folder: bytes, environment: Mapping[str, str], seconds: float
) -> bytes:
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise ProviderError(
            f'"{command[0]}" could not be started: {error.strerror}. Check `command`.'
        ) from error
    with process, _unwinding_on_signals():
        try:
            output, complaint = _collect(process, seconds)
        finally:
            _kill_all(process)
    if code := process.returncode:
        how = f"exited with {code}" if code > 0 else f"was ended by signal {-code}"
        said = redacted(complaint.decode(errors="replace")).strip().rpartition("\n")[2][-300:]
        raise ProviderError(f"it {how}{f', saying {said!r}' * bool(said)}.")
    return output


def _collect(process: subprocess.Popen[bytes], seconds: float) -> tuple[bytes, bytes]:
    assert process.stdout and process.stderr
    output, complaint = bytearray(), bytearray()
    deadline = time.monotonic() + seconds
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, output)
        pipes.register(process.stderr, selectors.EVENT_READ, complaint)
        while pipes.get_map() or process.returncode is None:
            if time.monotonic() > deadline:
                raise ProviderError(f"it was killed after {seconds:g} s. Raise its `timeout`.")
            if process.returncode is None and process.poll() is not None:
                # A child that it left running would hold the pipes open.
                _kill_all(process)
            for pipe, _ in pipes.select(_POLL_SECONDS):
                if chunk := os.read(pipe.fd, 1 << 16):
                    pipe.data.extend(chunk)
                else:
                    pipes.unregister(pipe.fileobj)
            del complaint[:-_KEPT_STDERR_BYTES]
            if len(output) > MOST_OUTPUT_BYTES:
                raise ProviderError(
                    f"it was killed for printing {MOST_OUTPUT_BYTES >> 20} MiB. Print fewer facts."
                )
    return bytes(output), bytes(complaint)


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    for group in _groups_below(process.pid):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _groups_below(leader: int) -> set[int]:
    """Its process group and, where /proc tells, those that its descendants have made."""
    rows = []
    for path in glob("/proc/[0-9]*/stat"):
        with suppress(OSError, ValueError), open(path, "rb") as stream:
            parent, group, session = map(int, stream.read().rpartition(b")")[2].split()[1:4])
            rows.append((int(path.split("/")[2]), parent, group, session))
    groups, family = {leader}, {leader}
    while found := [it for it in rows if it[0] not in family and family & {it[1], it[3]}]:
        family.update(it[0] for it in found)
        groups.update(it[2] for it in found)
    return groups


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A provider has a session of its own, so a signal that ends us would leave it running."""
    is_main = threading.current_thread() is threading.main_thread()
    deadly = [it for it in _ENDING if is_main and signal.getsignal(it) == signal.SIG_DFL]
    for ending in deadly:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in deadly:
            signal.signal(ending, signal.SIG_DFL)
