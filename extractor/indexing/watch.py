"""The stamps of all that an index depends on, and what has changed since they were taken."""

from __future__ import annotations

import marshal
import os
from collections.abc import Iterable, Mapping
from hashlib import sha256

from thrice.extractor.indexing.state import State
from thrice.extractor.indexing.store import Store
from thrice.extractor.sources.stamps import UNSURE, all_hold, digest_of, entries_of, take_stamps
from thrice.extractor.sources.worktree import work_tree_of

# A change to a source needs that file read, and one to a setting needs a walk. A folder is listed
# again to see whether it does.
_SOURCES, _FOLDERS, _SETTINGS = range(3)
# Stamps are loaded a row at a time, so that a query's memory does not grow with the repository.
_PATHS_PER_ROW = 1024
_VARIABLES = ("GIT_CONFIG", "GIT_COMMON_DIR", "HOME", "XDG_CONFIG_HOME", "PATH")


class Changes:
    """What has changed since the last run. `since` is a time before anything here is read."""

    def __init__(self, root: bytes, store: Store, state: State, since: int) -> None:
        self._root, self._store, self._state, self._since = root, store, state, since
        self._surroundings = _surroundings(root)
        self._rows: dict[int, bytes] = {}
        self.sources: list[str] = []
        self.needs_walk = self._surroundings != state.surroundings
        for number, mark in enumerate(state.watch):
            sort, paths, stamps, digests = marshal.loads(
                store.get("parts", f"watch {number}", mark)
            )
            if not all_hold(root, paths, stamps):
                now = take_stamps(root, paths, since)
                for at, stamp in enumerate(now):
                    if stamp != stamps[at] or stamp == UNSURE:
                        self._note(sort, paths[at], digests[at] if digests else b"")
                if now != stamps:
                    self._rows[number] = marshal.dumps((sort, paths, now, digests))

    def _note(self, sort: int, path: bytes, digest: bytes) -> None:
        if sort == _SOURCES:
            self.sources.append(path.decode())
        elif not self.needs_walk:
            self.needs_walk = sort == _SETTINGS or digest_of(entries_of(self._root, path)) != digest

    def restamp(self) -> bool:
        """Keep the new stamps, once the changes have been dealt with. Say if there were any."""
        for number, row in self._rows.items():
            self._state.watch[number] = self._store.put("parts", f"watch {number}", row)
        return bool(self._rows)

    def watch(
        self, sources: Iterable[str], folders: Mapping[str, bytes], settings: Iterable[str]
    ) -> None:
        """After a walk, stamp these in place of all that was stamped."""
        marks: list[int] = []
        for sort, listed in ((_SOURCES, sources), (_FOLDERS, folders), (_SETTINGS, settings)):
            every = [it.encode(errors="surrogateescape") for it in listed]
            digests = list(folders.values()) if sort == _FOLDERS else []
            for start in range(0, len(every), _PATHS_PER_ROW):
                paths = every[start : start + _PATHS_PER_ROW]
                stamps = take_stamps(self._root, paths, self._since)
                row = marshal.dumps((sort, paths, stamps, digests[start : start + _PATHS_PER_ROW]))
                marks.append(self._store.put("parts", f"watch {len(marks)}", row))
        for number in range(len(marks), len(self._state.watch)):
            self._store.delete("parts", f"watch {number}")
        self._state.watch, self._state.surroundings = marks, self._surroundings


def _surroundings(root: bytes) -> bytes:
    """Who may read what, which work tree the repository is in, and where git finds its settings."""
    variables = sorted(it for it in os.environ.items() if it[0].startswith(_VARIABLES))
    found = (os.path.realpath(root), work_tree_of(root), os.geteuid(), os.getgroups(), variables)
    return sha256(ascii(found).encode()).digest()
