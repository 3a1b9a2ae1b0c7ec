"""Which files may have a key. The postings are made by the first question that needs them.

An entry is a key's checksum and a file's number. A segment is a sorted run of entries, in pages.
Nothing is ever taken out of a segment: a file that has changed is posted again in a later one, and
its old entries only cost a needless look at it.
"""

from __future__ import annotations

import marshal
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import Final
from zlib import crc32

from thrice.extractor.indexing.store import Store

# The mark of a file that may change again without getting another. It is posted for each question.
FLEETING: Final = -1

_PAGE_ENTRIES = 1024
# It bounds the memory of posting.
_SEGMENT_ENTRIES = 400_000
# So few files are posted in memory, for one question.
_FEW_FILES = 16
_MOST_ADDITIONS = 12
_PAGES_KEPT = 512

Keys = Callable[[int], Iterable[int]]

# Given a text and, if keys are of several sorts, a number for its sort.
key_of: Final = crc32


class Postings:
    def __init__(self, store: Store, name: str, marks: array[int], keys_of: Keys) -> None:
        """By a file's number, `marks` has what changes with its keys, or 0 if there is no file."""
        self._store, self._name, self._marks, self._keys_of = store, name, marks, keys_of
        self._posted = array("q")
        self._additions = self._files = 0
        # Of each segment: the first entry of each page, and the page's mark.
        self._segments: list[tuple[array[int], array[int]]] = []
        self._in_memory: list[array[int]] = []
        self._page = lru_cache(_PAGES_KEPT)(self._read_page)
        if content := store.find("postings", name):
            posted, self._additions, self._files, segments = marshal.loads(content)
            self._posted.frombytes(posted)
            self._segments = [(array("Q", one), array("q", other)) for one, other in segments]
        unposted = self._unposted()
        if store.is_writable and sum(marks[it] != FLEETING for it in unposted) > _FEW_FILES:
            self._post(len(unposted))
            unposted = self._unposted()
        self._in_memory = list(self._runs(unposted))

    def files_with(self, key: int) -> set[int]:
        low, high = key << 32, key + 1 << 32
        entries: list[int] = []
        for segment, (firsts, _) in enumerate(self._segments):
            for page in range(max(bisect_left(firsts, low) - 1, 0), bisect_left(firsts, high)):
                entries += _between(self._page(segment, page), low, high)
        for run in self._in_memory:
            entries += _between(run, low, high)
        marks = self._marks
        return {it - low for it in entries if it - low < len(marks) and marks[it - low]}

    def _unposted(self) -> list[int]:
        marks, posted = self._marks, self._posted
        if marks == posted:
            return []
        changed = [*compress(count(), map(ne, marks, posted)), *range(len(posted), len(marks))]
        return [it for it in changed if marks[it]]

    def _post(self, unposted: int) -> None:
        store, marks = self._store, self._marks
        present = len(marks) - marks.count(0)
        if self._additions >= _MOST_ADDITIONS or self._files + unposted > 2 * present:
            for segment, (firsts, _) in enumerate(self._segments):
                for page in range(len(firsts)):
                    store.delete("postings", f"{self._name} {segment} {page}")
            self._posted, self._segments = array("q"), []
            self._additions = self._files = 0
        files = [it for it in self._unposted() if marks[it] != FLEETING]
        for run in self._runs(files):
            name, pages = f"{self._name} {len(self._segments)}", array("q")
            for page, at in enumerate(range(0, len(run), _PAGE_ENTRIES)):
                content = run[at : at + _PAGE_ENTRIES].tobytes()
                pages.append(store.put("postings", f"{name} {page}", content))
            self._segments.append((run[::_PAGE_ENTRIES], pages))
        self._posted = array("q", (0 if it == FLEETING else it for it in marks))
        self._additions += 1
        self._files += len(files)
        segments = [(one.tobytes(), other.tobytes()) for one, other in self._segments]
        root = (self._posted.tobytes(), self._additions, self._files, segments)
        store.put("postings", self._name, marshal.dumps(root))
        store.commit()

    def _runs(self, files: Iterable[int]) -> Iterable[array[int]]:
        entries: list[int] = []
        for number in files:
            entries += [key << 32 | number for key in self._keys_of(number)]
            if len(entries) >= _SEGMENT_ENTRIES:
                entries.sort()
                yield array("Q", entries)
                entries = []
        if entries:
            yield array("Q", sorted(entries))

    def _read_page(self, segment: int, page: int) -> array[int]:
        mark = self._segments[segment][1][page]
        return array("Q", self._store.get("postings", f"{self._name} {segment} {page}", mark))


def _between(entries: Sequence[int], low: int, high: int) -> Sequence[int]:
    return entries[bisect_left(entries, low) : bisect_left(entries, high)]
