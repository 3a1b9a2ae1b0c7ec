"""The file that the malloc probe counts in, as `images/heap_probe.c` lays it out."""

from __future__ import annotations

import os
import struct
from contextlib import suppress
from typing import NamedTuple

_SIZE, _MOST_PROCESSES, _STRIDE = 1 << 20, 4096, 128
_HEADER, _PROCESS, _FAREWELL = struct.Struct("7q"), struct.Struct("5qI84x"), struct.Struct("5q")
_ALIVE, _OWNER_DIED = 2, 0x40000000


class Header(NamedTuple):
    memory_limit: int
    peak: int
    allocations: int
    total: int
    alive: int
    highest: int
    farewell_count: int


class Share(NamedTuple):
    """One process's part of the count."""

    now: int
    peak: int
    maps_a_heap: bool


class Farewell(NamedTuple):
    """What a process that maps a heap of its own said as it exited."""

    pid: int
    peak: int
    others: int
    highest_rss: int
    file_rss: int


class Counters:
    def __init__(self, scratch: str, memory_limit: int) -> None:
        # Memory-backed if possible: writing a mapped file back to disk would stall the subject.
        folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else scratch
        self.path = f"{folder}/thrice-heap-{os.getpid()}"
        self._file = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)
        os.write(self._file, struct.pack("q", memory_limit))
        os.ftruncate(self._file, _SIZE)

    def header(self) -> Header:
        return Header(*_HEADER.unpack(self._read(0, _HEADER, 1)))

    def shares(self) -> dict[int, Share]:
        """Of the processes that are alive, by pid."""
        rows = _PROCESS.iter_unpack(self._read(_STRIDE, _PROCESS, self.header().highest))
        return {
            pid: Share(now, peak, bool(maps))
            for state, pid, now, peak, maps, life in rows
            if state == _ALIVE and not life & _OWNER_DIED
        }

    def farewells(self) -> list[Farewell]:
        rows = self._read(_STRIDE * (1 + _MOST_PROCESSES), _FAREWELL, self.header().farewell_count)
        return [Farewell(*row) for row in _FAREWELL.iter_unpack(rows)]

    def close(self) -> None:
        os.close(self._file)
        with suppress(OSError):
            os.unlink(self.path)

    def _read(self, start: int, row: struct.Struct, rows: int) -> bytes:
        """The subject can write anything to this file, or cut it short."""
        size = row.size * min(max(rows, 0), _MOST_PROCESSES)
        return os.pread(self._file, size, start).ljust(size, b"\0")
