"""The processes of a run: finding them, sizing them and ending them."""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from .machine import read

_PAGE = os.sysconf("SC_PAGE_SIZE")
_SET_DUMPABLE, _SET_CHILD_SUBREAPER = 4, 36


def in_container() -> bool:
    return os.getpid() == 1


def resident_sizes() -> dict[int, int]:
    """RSS in bytes for each process that descends from the agent."""
    if in_container():
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        return {pid: int((read(f"/proc/{pid}/statm") or "0 0").split()[1]) * _PAGE for pid in pids}
    import psutil  # only the process sandbox has it

    sizes = {}
    if os.path.exists("/proc/thread-self/children"):
        pids = _descendants(os.getpid())
    else:
        pids = [child.pid for child in psutil.Process().children(recursive=True)]
    for pid in pids:
        with suppress(psutil.Error):
            sizes[pid] = psutil.Process(pid).memory_info().rss
    return sizes


def _descendants(pid: int) -> list[int]:
    """From Linux's own lists. psutil reads every process on the machine, too slow to sample."""
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            for child in map(int, read(f"/proc/{pid}/task/{thread}/children").split()):
                found += [child, *_descendants(child)]
    return found


def kill_all(group: int | None = None) -> None:
    # In a container, -1 is every process but this one, with no race against a fork.
    targets = [-1] if in_container() else [*resident_sizes(), *([-group] if group else [])]
    for target in targets:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    with suppress(ImportError, AttributeError, OSError):  # only Linux has it
        import ctypes

        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def adopt_orphans() -> None:
    """Keep daemonized children ours to measure and to end, and our pipes out of their reach."""
    _prctl(_SET_CHILD_SUBREAPER, 1)
    if in_container():
        _prctl(_SET_DUMPABLE, 0)


def volunteer_for_oom() -> None:
    """Make the kernel end the subject rather than the agent when memory runs out."""
    _prctl(_SET_DUMPABLE, 1)  # or the file belongs to root
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as stream:
        stream.write("1000")
