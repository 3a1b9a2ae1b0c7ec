"""The agent's side of the malloc probe: the file of counters, and who escaped it."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable

from .machine import read

_COUNTERS_SIZE = 1 << 20


class Counters:
    def __init__(self, library: str, scratch: str) -> None:
        # Memory-backed if possible: writing a mapped file back to disk would stall the subject.
        folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else scratch
        self._path = f"{folder}/thrice-heap-{os.getpid()}"
        self._stream = open(self._path, "w+b")  # noqa: SIM115 - closed by finish
        self._stream.truncate(_COUNTERS_SIZE)
        self._suspects: set[tuple[int, str, str]] = set()
        self._counted: set[tuple[int, str, str]] = set()
        self._escaped: str | None = None
        self.environment = {
            "LD_PRELOAD": library,
            "THRICE_HEAP_COUNTERS": self._path,
            "PYTHONMALLOC": "malloc",
        }

    def check(self, pids: Iterable[int]) -> None:
        """Look for a process without the counters. One sighting may be of a starting program."""
        suspects = set()
        for pid in pids:
            program = _program(pid)
            if program not in self._counted and (maps := read(f"/proc/{pid}/maps")):
                if self._path in maps:
                    self._counted.add(program)
                elif program in self._suspects and _has_run(pid):
                    self._escaped = program[1]
                else:
                    suspects.add(program)
        self._suspects = suspects

    def finish(self) -> dict[str, object]:
        with self._stream as stream:
            peak, allocations, uncounted = struct.unpack("3q", stream.read(24).ljust(24, b"\0"))
        if os.path.exists(self._path):
            os.unlink(self._path)
        if self._escaped or uncounted or not allocations:
            return {"heap_escaped": self._escaped or "the command"}
        return {"peak_heap_bytes": peak, "allocations": allocations}


def _program(pid: int) -> tuple[int, str, str]:
    """With the start of its stack, since a child may start a program of its parent's name."""
    name, _, rest = read(f"/proc/{pid}/stat").partition("(")[2].rpartition(")")
    return pid, name, "".join(rest.split()[25:26])


def _has_run(pid: int) -> bool:
    """Whether a process is past its loader, which on a busy core can outlast two samples."""
    fields = read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return len(fields) > 12 and int(fields[11]) + int(fields[12]) >= 3
