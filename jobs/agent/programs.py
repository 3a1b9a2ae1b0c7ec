"""The programs of a run as /proc shows them: what each runs on, and its anonymous memory."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterable
from contextlib import suppress

from .machine import read

_FORKED_WITHOUT_EXEC = 0x40
# A busy core can keep a program in its loader for several samples, but not for this much CPU time.
_LOADING_TICKS = 3
_EARLY_SIGHTINGS = 16
_LIBRARIES = {"/libjvm.so": "jvm", "/libcoreclr.so": "dotnet", "/libnode.so": "node"}
_SIZES = re.compile(r"^(VmHWM|VmRSS|RssAnon|RssFile|RssShmem):\s+(\d+)", re.MULTILINE)


class Program:
    """A process, from its start or its last exec."""

    def __init__(self, pid: int, forked_from: Program | None = None) -> None:
        self.pid, self.forked_from = pid, forked_from
        self.runtime: str | None = forked_from.runtime if forked_from else None
        self.is_loaded = False
        """Whether it is past the point at which it would have loaded the malloc probe."""
        self.rss = self.anonymous = self.highest_sampled = self.highest_rss = self.file_rss = 0
        self._inherited: int | None = None
        self._sightings = 0

    @property
    def peak(self) -> int:
        """The kernel's high-water mark sees a spike between samples, and what a fork inherited."""
        between = 0 if self.forked_from else self.highest_rss - self.file_rss
        return max(self.highest_sampled, between)

    def saw(self, highest_rss: int, file_rss: int) -> None:
        self.highest_rss = max(self.highest_rss, highest_rss)
        self.file_rss = max(self.file_rss, file_rss)

    def look(self, ticks: int) -> None:
        sizes = {key: 1024 * int(it) for key, it in _SIZES.findall(self._read("status"))}
        anonymous = sizes.get("RssAnon", 0) + sizes.get("RssShmem", 0)
        if self._inherited is None:
            self._inherited = min(anonymous, self.forked_from.peak) if self.forked_from else 0
        self.anonymous = max(anonymous - self._inherited, 0)
        self.highest_sampled = max(self.highest_sampled, self.anonymous)
        self.saw(sizes.get("VmHWM", 0), sizes.get("RssFile", 0))
        self.is_loaded |= ticks >= _LOADING_TICKS
        # On its way to exec, a child shows all its parent's memory, and would double it by chance.
        is_passing = self.forked_from and ticks < _LOADING_TICKS
        self.rss = self.anonymous if is_passing else sizes.get("VmRSS", 0)
        self._sightings += 1
        # A launcher loads its runtime after a while, so we look again, ever less often.
        is_due = self._sightings < _EARLY_SIGHTINGS or not self._sightings & (self._sightings - 1)
        if is_due and not self.runtime:
            self._identify()

    def _identify(self) -> None:
        maps = self._read("maps")
        self.is_loaded |= "[stack]" in maps and "/ld-" not in maps
        self.runtime = next((name for file, name in _LIBRARIES.items() if file in maps), None)
        with suppress(OSError, ValueError, struct.error):
            file = f"/proc/{self.pid}/exe"
            if os.path.basename(os.readlink(file)) in ("node", "nodejs"):
                self.runtime = "node"
            elif self._sightings == 1 and b".go.buildinfo\0" in _section_names(file):
                self.runtime = "go"

    def _read(self, name: str) -> str:
        return read(f"/proc/{self.pid}/{name}")


class Programs:
    def __init__(self) -> None:
        self._by_stack: dict[tuple[int, str], Program] = {}
        self._origins: dict[str, Program] = {}

    @property
    def all(self) -> list[Program]:
        return list(self._by_stack.values())

    def sample(self, pids: Iterable[int]) -> list[Program]:
        """Those that are alive. Where its stack starts tells a program from the next in its pid."""
        alive = []
        for pid in sorted(pids):
            fields = read(f"/proc/{pid}/stat").rpartition(")")[2].split()
            if len(fields) < 26 or int(fields[24]) <= 1:  # it has ended, or is amid an exec
                continue
            stack = fields[25]
            if not (program := self._by_stack.get((pid, stack))):
                is_fork = int(fields[6]) & _FORKED_WITHOUT_EXEC
                if is_fork and stack not in self._origins:  # of the agent, or of a brief parent
                    self._origins[stack] = Program(pid)
                program = Program(pid, self._origins[stack] if is_fork else None)
                self._by_stack[pid, stack] = program
                self._origins[stack] = program.forked_from or program
            program.look(int(fields[11]) + int(fields[12]))
            alive.append(program)
        return alive


def _section_names(path: str) -> bytes:
    """Of a 64-bit ELF file. Stripping leaves Go's."""
    with open(path, "rb") as stream:
        table, entry, _, names = struct.unpack_from("<40xQ10x3H", stream.read(64))
        stream.seek(table + entry * names)
        start, size = struct.unpack_from("<24x2Q", stream.read(64))
        stream.seek(start)
        return stream.read(min(size, 1 << 16))
