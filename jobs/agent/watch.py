"""Setting files up for a command, and seeing what the command then changed."""

from __future__ import annotations

import hashlib
import io
import os
import stat

from . import files

# Content, permissions, and what tells a file that was written again from one left alone.
State = tuple[str, int, tuple[int, int]]

_FOLDER = "folder"
_last: dict[str, State] = {}


def plant(texts: dict[str, str]) -> str | None:
    """Write each text to its path. Returns what stood in the way, if anything did."""
    for path, text in texts.items():
        content = text.encode()
        row = [path, len(content), text.startswith("#!"), None, None]
        try:
            files.write("/", [row], io.BytesIO(content))
        except OSError as error:
            return f"{path} cannot be written: {error.strerror}"
    return None


def changes(roots: list[str]) -> list[tuple[str, str]]:
    """What differs below these folders since the last call, as paths and kinds."""
    global _last
    before, _last = _last, survey(roots)
    return compare(before, _last)


def contents(root: str) -> dict[str, str]:
    """What each file of a repository holds, by its path from the root. Git's own are left out."""
    names = os.listdir(root) if os.path.isdir(root) else []
    found = survey([os.path.join(root, name) for name in names if name != ".git"])
    return {path[len(root) + 1 :]: it[0] for path, it in found.items() if it[0] != _FOLDER}


def survey(roots: list[str]) -> dict[str, State]:
    found, waiting = {}, list(roots)
    while waiting:
        path = waiting.pop()
        try:
            status = os.lstat(path)
        except OSError:
            continue
        is_folder = stat.S_ISDIR(status.st_mode)
        try:
            content = _FOLDER if is_folder else _content(path, status)
            waiting += [os.path.join(path, name) for name in os.listdir(path)] if is_folder else []
        except OSError:
            content = _FOLDER if is_folder else f"unreadable {status.st_size}"
        # A folder's time moves with its entries, which speak for themselves.
        written = (0, 0) if is_folder else (status.st_ino, status.st_mtime_ns)
        found[path] = (content, stat.S_IMODE(status.st_mode), written)
    return found


def _content(path: str, status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return f"link {os.readlink(path)}"
    if not stat.S_ISREG(status.st_mode):
        return "special"
    digest = hashlib.sha256()
    with open(path, "rb") as stream:
        while chunk := stream.read(files.CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def compare(before: dict[str, State], after: dict[str, State]) -> list[tuple[str, str]]:
    kinds = {}
    for path in before.keys() | after.keys():
        old, new = before.get(path), after.get(path)
        if not old or not new:
            kinds[path] = "removed" if old else "created"
        elif old != new:
            same_mode = "rewritten" if old[1] == new[1] else "mode"
            kinds[path] = same_mode if old[0] == new[0] else "modified"
    # A folder that came or went with its files is no change of its own.
    parents = {os.path.dirname(path) for path in kinds}
    return sorted(
        (path, kind)
        for path, kind in kinds.items()
        if path not in parents or kind in ("mode", "modified")
    )
