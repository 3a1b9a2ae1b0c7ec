"""How much disk a job's files take, at next to no cost while that is far from its limit."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

# What an empty file counts as, since a disk can also run out of those.
_ENTRY = 4096
_MOST_RESERVED = 1 << 30


class Disk:
    """Whatever the file system loses may be ours. Only if that could pass the limit, we count."""

    def __init__(self, folders: list[str]) -> None:
        self._folders, self._at_most = folders, 0
        self._free, self._entries = self._left()
        self._reserve = min(_MOST_RESERVED, self._free // 10)

    @property
    def free(self) -> int:
        """Bytes beyond those that are kept for the rest of the machine."""
        return max(self._left()[0] - self._reserve, 0)

    def exceeds(self, limit: int, pids: Iterable[int] = ()) -> bool:
        free, entries = self._left()
        self._at_most += max(self._free - free, _ENTRY * (self._entries - entries), 0)
        self._free, self._entries = free, entries
        if self._at_most > limit:
            files = chain(_below(self._folders), _unlinked(pids))
            self._at_most = sum(max(512 * it.st_blocks // _shares(it), _ENTRY) for it in files)
        return self._at_most > limit

    def _left(self) -> tuple[int, int]:
        found = os.statvfs(self._folders[0])
        return found.f_bavail * found.f_frsize, found.f_favail


def _shares(status: os.stat_result) -> int:
    """A file with several names is met once for each."""
    return max(status.st_nlink, 1) if stat.S_ISREG(status.st_mode) else 1


def _below(folders: list[str]) -> Iterator[os.stat_result]:
    waiting = list(folders)
    while waiting:
        path = waiting.pop()
        with suppress(OSError):
            status = os.lstat(path)
            yield status
            if stat.S_ISDIR(status.st_mode):
                if not os.access(path, os.R_OK | os.X_OK):
                    os.chmod(path, status.st_mode | 0o500)
                waiting += [os.path.join(path, name) for name in os.listdir(path)]


def _unlinked(pids: Iterable[int]) -> Iterator[os.stat_result]:
    """Temporary files that are open and have no name."""
    seen = set()
    for pid in pids:
        with suppress(OSError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    status = os.stat(f"/proc/{pid}/fd/{descriptor}")
                    is_unlinked = stat.S_ISREG(status.st_mode) and not status.st_nlink
                    if is_unlinked and status.st_ino not in seen:
                        seen.add(status.st_ino)
                        yield status
