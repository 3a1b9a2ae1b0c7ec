"""Which file is the store. Only one that this installation wrote for this folder is opened.

A repository can ship a `.thrice` with any content. It cannot know when the extractor's files were
installed, to the nanosecond, so it cannot name the store or the journal beside it.
"""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from hashlib import sha256

from thrice.extractor.indexing.output import OutputFolder, locked_folder
from thrice.extractor.indexing.store import Store, StoreError
from thrice.extractor.indexing.version import code_stamp

_PREFIX, _SUFFIX = "index-", ".sqlite"
_BESIDE = ("-journal", "-wal", "-shm")
_FORMER_CACHES = ("readings.cache", "places.cache")


def store_path(output: OutputFolder) -> str:
    place = os.path.realpath(output.path)
    seal = sha256(code_stamp() + os.fsencode(place)).hexdigest()[:16]
    return os.path.join(place, f"{_PREFIX}{seal}{_SUFFIX}")


def open_store(output: OutputFolder) -> Store:
    """The folder must be locked. Stores that are another installation's or folder's are deleted."""
    path = store_path(output)
    folder, own = os.path.split(path)
    is_writable = os.access(folder, os.W_OK)
    for name in os.listdir(folder):
        is_store = name.startswith(_PREFIX) and name.endswith(
            (_SUFFIX, *(_SUFFIX + it for it in _BESIDE))
        )
        if is_store or name.removesuffix(".partial") in _FORMER_CACHES:
            place = os.path.join(folder, name)
            if name not in (own, f"{own}-journal") or not stat.S_ISREG(os.lstat(place).st_mode):
                with suppress(OSError):
                    os.unlink(place)
    if not os.path.lexists(path) and is_writable:
        return Store(path)
    if os.path.islink(path) or not os.path.isfile(path):
        raise StoreError("there is none, and none can be made")
    return Store(path, is_writable=is_writable and os.access(path, os.W_OK))


def discard_store(output: OutputFolder) -> bool:
    """Say whether a new one can take its place."""
    path = store_path(output)
    for ending in ("", *_BESIDE):
        with suppress(OSError):
            os.unlink(path + ending)
    return os.access(output.path, os.W_OK) and not os.path.lexists(path)


def lend_store(repo: str, copy: str) -> None:
    """Let a copy of a repository start from the original's index, which is only read."""
    import shutil

    source, target = OutputFolder(repo), OutputFolder(copy)
    # Without a store, or with one that a killed run has left, the copy is indexed from nothing.
    with suppress(OSError), locked_folder(source.path):
        path = store_path(source)
        if os.path.isfile(path) and not os.path.lexists(f"{path}-journal"):
            os.makedirs(target.path, exist_ok=True)
            shutil.copyfile(path, store_path(target))
