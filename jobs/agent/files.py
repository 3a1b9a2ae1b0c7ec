"""Writing a repository, and opening what a subject wrote without being misled by it."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

CHUNK = 1 << 20


class RefusedError(Exception):
    pass


def copy(source: IO[bytes], destination: IO[bytes], size: int) -> None:
    while size:
        chunk = source.read(min(size, CHUNK))
        if not chunk:
            raise EOFError("the content ended early")
        destination.write(chunk)
        size -= len(chunk)


def write(root: str, files: Iterable[list[Any]], content: IO[bytes]) -> None:
    made = set()
    for name, size, executable, link, modified in files:
        path = os.path.join(root, name)
        if (folder := os.path.dirname(path)) not in made:
            os.makedirs(folder, exist_ok=True)
            made.add(folder)
        if link:
            os.symlink(link, path)
            continue
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW
        with open(os.open(path, flags, 0o755 if executable else 0o644), "wb") as stream:
            copy(content, stream, size)
        if modified:
            os.utime(path, (modified, modified))


def empty(folder: str) -> None:
    """Remove a folder's content, even what a tool has made read-only."""
    for parent, names, _ in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path):
                with suppress(OSError):
                    os.chmod(path, 0o700)
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path, ignore_errors=True)
        else:
            with suppress(OSError):
                os.unlink(entry.path)


def open_output(root: str, name: str, limit: int) -> tuple[IO[bytes], os.stat_result]:
    """A plain file below `root`, reached through no link. The subject is no longer running."""
    path = root
    try:
        for part in name.split("/"):
            path = os.path.join(path, part)
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                raise RefusedError("was refused: it is a link, or lies below one")
        if not stat.S_ISREG(status.st_mode):
            raise RefusedError("was refused: it is a folder, a pipe or a device, not a file")
        if status.st_size > limit:
            raise RefusedError(f"was refused: it is larger than max_output, {limit:,} bytes")
        return open(path, "rb"), status
    except (FileNotFoundError, NotADirectoryError):
        raise RefusedError("was not written") from None
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from None


def identity(root: str, name: str) -> list[int] | None:
    """Changes whenever the file is written, even with the same bytes and a restored mtime."""
    try:
        status = os.lstat(os.path.join(root, name))
    except OSError:
        return None
    return [status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size]
