"""Counting a process tree's instructions with the processor's own counter."""

from __future__ import annotations

import os
import platform
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence

INSTRUCTIONS = (0, 1)
_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
_WITH_TIMES, _CLOSE_ON_EXEC = 3, 8
_DISABLED, _INHERIT, _NO_KERNEL, _NO_HYPERVISOR, _ENABLE_ON_EXEC = 1, 2, 1 << 5, 1 << 6, 1 << 12


class HardwareCounter:
    """It is the agent's, and off. A child inherits it, turns it on by exec, and adds its count."""

    def __init__(self, event: tuple[int, int] = INSTRUCTIONS) -> None:
        import ctypes

        flags = _DISABLED | _INHERIT | _NO_KERNEL | _NO_HYPERVISOR | _ENABLE_ON_EXEC
        wanted = struct.pack("2I5Q16x", event[0], 64, event[1], 0, 0, _WITH_TIMES, flags)
        call = _PERF_EVENT_OPEN[platform.machine()]
        libc = ctypes.CDLL(None, use_errno=True)
        self._file: int = libc.syscall(
            call, wanted, *map(ctypes.c_long, (0, -1, -1, _CLOSE_ON_EXEC))
        )
        if self._file < 0:
            raise OSError(ctypes.get_errno(), "the hardware counter cannot be opened")

    def command(self, command: Sequence[str]) -> list[str]:
        return list(command)

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        return {}

    def count(self) -> int | None:
        """None if it had to take turns with another, which would make the count a guess."""
        count, wanted_ns, counting_ns = struct.unpack("3Q", os.read(self._file, 24))
        return count if count and counting_ns >= wanted_ns else None

    def close(self) -> None:
        os.close(self._file)


def can_count() -> bool:
    """A virtual machine, a container's filter or the kernel's settings may each forbid it."""
    try:
        counter = HardwareCounter()
    except (OSError, KeyError, ImportError):
        return False
    try:
        subprocess.run([sys.executable, "-ISc", ""], check=False)
        return counter.count() is not None
    finally:
        counter.close()
