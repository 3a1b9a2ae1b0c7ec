"""Run one program, bounded in time and in output, and leave none of its processes behind."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Final

MOST_OUTPUT_BYTES: Final = 64 * 1024 * 1024

_KEPT_STDERR_BYTES = 2000
_POLL_SECONDS = 0.05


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
    with process:
        try:
            output, complaint = _collect(process, seconds)
        finally:
            _kill_group(process)
    if code := process.returncode:
        how = f"exited with {code}" if code > 0 else f"was ended by signal {-code}"
        said = complaint.decode(errors="replace").strip().rpartition("\n")[2][-300:]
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
                _kill_group(process)
            elif not pipes.get_map():
                time.sleep(_POLL_SECONDS / 10)
                continue
            for pipe, _ in pipes.select(_POLL_SECONDS) if pipes.get_map() else ():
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


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
