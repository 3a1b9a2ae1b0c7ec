"""Tell that a file has not changed without reading it, by what the file system notes of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from operator import attrgetter
from typing import Final

# The stamp that equals no other, and that of a path which leads nowhere.
UNSURE: Final = -1
ABSENT: Final = 1

# No program can set a file's ctime back. The rest is for file systems that keep none.
_status = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


def stamp_of(status: os.stat_result) -> int:
    """Python's hash of numbers has 64 bits, is the same in each run, and is never -1."""
    return hash(_status(status))


def take_stamps(root: bytes, paths: Iterable[bytes], read_since: int) -> list[int]:
    """Stamps for what is read after that time. A path that changed in or after its tick is UNSURE.

    A second change within one tick of the clock would leave the same status behind.
    """
    stamps, folder = [], os.open(root, os.O_RDONLY)
    try:
        for path in paths:
            try:
                status = os.lstat(path, dir_fd=folder)
            except OSError:
                stamps.append(ABSENT)
            else:
                stamps.append(hash(_status(status)) if status.st_ctime_ns < read_since else UNSURE)
    finally:
        os.close(folder)
    return stamps


def all_hold(root: bytes, paths: Sequence[bytes], stamps: list[int]) -> bool:
    """The quick way to a yes. It says no if a path is absent."""
    folder = os.open(root, os.O_RDONLY)
    try:
        return list(map(hash, map(_status, map(partial(os.lstat, dir_fd=folder), paths)))) == stamps
    except OSError:
        return False
    finally:
        os.close(folder)


def entries_of(root: bytes, folder: bytes) -> dict[bytes, os.DirEntry[bytes]] | None:
    """By name. None if the folder cannot be listed."""
    try:
        with os.scandir(root + b"/" + folder) as found:
            return {entry.name: entry for entry in found}
    except OSError:
        return None


def digest_of(entries: Mapping[bytes, os.DirEntry[bytes]] | None) -> bytes:
    """Of names and kinds. It stays the same when an editor saves by renaming a new file."""
    if entries is None:
        return b""
    names = sorted(entries)
    kinds = [
        1 if it.is_file(follow_symlinks=False) else 2 if it.is_symlink() else 3 + it.is_dir()
        for it in map(entries.__getitem__, names)
    ]
    return sha256(b"/".join(names) + b"\0" + bytes(kinds)).digest()[:12]
