"""Tell that no file has changed without reading any, by what the file system notes of each."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from thrice.extractor.indexing.output import locked_output

_COARSEST_TICK_NS = 2 * 10**9

# No program can set a file's ctime back. The rest is for file systems that keep none.
_Status = tuple[int, int, int, int]
_status = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


class Stamp(Struct, frozen=True):
    repo: str
    paths: list[bytes]
    statuses: list[_Status]

    def holds(self) -> bool:
        try:
            return _statuses(self.repo, self.paths) == self.statuses
        except OSError:
            return False


def file_system_time(repo: str) -> int:
    """Now, by the clock that dates this repository's files. It can be coarse, or another host's."""
    with locked_output(repo) as output:
        try:
            os.utime(output.path)
        except OSError:
            # A current index can be served from a folder that is not ours to write.
            return time.time_ns() - _COARSEST_TICK_NS
        return os.stat(output.path).st_ctime_ns


def take_stamp(repo: str, paths: Iterable[str], read_since: int) -> Stamp | None:
    """A stamp for what was read after that time, unless a path has changed in or after its tick.

    A second change within one tick of the clock would leave the same status behind.
    """
    encoded = [path.encode() for path in paths]
    try:
        statuses = _statuses(repo, encoded)
    except OSError:
        return None
    return None if max(statuses)[0] >= read_since else Stamp(repo, encoded, statuses)


def _statuses(repo: str, paths: list[bytes]) -> list[_Status]:
    root, lstat = os.open(repo, os.O_RDONLY), os.lstat
    try:
        return [_status(lstat(path, dir_fd=root)) for path in paths]
    finally:
        os.close(root)
