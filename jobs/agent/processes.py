"""The processes of a run: finding them, sizing them and ending them."""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from .machine import read

_PAGE = os.sysconf("SC_PAGE_SIZE")


def in_container() -> bool:
    return os.getpid() == 1


def resident_sizes() -> dict[int, int]:
    """RSS in bytes for each process that descends from the agent."""
    if in_container():
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        return {pid: int((read(f"/proc/{pid}/statm") or "0 0").split()[1]) * _PAGE for pid in pids}
    import psutil  # only the process sandbox has it

    sizes = {}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            sizes[child.pid] = child.memory_info().rss
    return sizes


def kill_all(group: int | None = None) -> None:
    # In a container, -1 is every process but this one, with no race against a fork.
    targets = [-1] if in_container() else [*resident_sizes(), *([-group] if group else [])]
    for target in targets:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def adopt_orphans() -> None:
    """Keep daemonized children ours to measure and to end, and our pipes out of their reach."""
    set_dumpable, set_child_subreaper = 4, 36
    with suppress(ImportError, AttributeError, OSError):
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        prctl(set_child_subreaper, 1, 0, 0, 0)
        if in_container():
            prctl(set_dumpable, 0, 0, 0, 0)


def volunteer_for_oom() -> None:
    """Make the kernel end the subject rather than the agent when memory runs out."""
    with suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(4, 1, 0, 0, 0)  # a process that is not dumpable may not write this
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as stream:
        stream.write("1000")
