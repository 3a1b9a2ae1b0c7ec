"""Each file's lines of facts.jsonl. Those that the last facts.jsonl has are not kept twice."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import BinaryIO

from thrice.extractor.indexing.output import FACTS_FILE, RECEIPT_FILE, OutputFolder
from thrice.extractor.indexing.state import State
from thrice.extractor.indexing.store import Store, StoreError, length_in, mark_of

# Given a file's number and its lines, it keeps them and returns their mark.
Keep = Callable[[int, bytes], int]


class Publisher:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._size = stream, 0
        self.digest, self.places = sha256(), array("q")

    def keep(self, number: int, lines: bytes, mark: int = 0) -> int:
        """Lines that were just checked come with their mark."""
        mark, places = mark or mark_of(number, lines), self.places
        places.extend([0] * (2 * number + 2 - len(places)))
        places[2 * number], places[2 * number + 1] = mark, self._size
        self._size += self._stream.write(lines)
        self.digest.update(lines)
        return mark


class StoredFacts:
    def __init__(self, store: Store, state: State, output: OutputFolder) -> None:
        self._store, self._state, self._output = store, state, output
        self._stream: BinaryIO | None = None
        # For each number, the mark and the offset of its lines in facts.jsonl.
        self._places: array[int] | None = None

    def are_whole(self) -> bool:
        """If not, facts.jsonl has been changed or deleted, and is no longer counted on."""
        if self._state.published and self._state.published_stamp != self._stamp():
            self._state.published = 0
            return False
        return True

    def get(self, number: int, mark: int) -> bytes:
        offset = self._offset(number, mark)
        if offset is None:
            return self._store.get("facts", number, mark)
        self._stream = self._stream or self._output.open(FACTS_FILE)
        lines = os.pread(self._stream.fileno(), length_in(mark), offset) if self._stream else b""
        if mark_of(number, lines) != mark:
            raise StoreError(f"{FACTS_FILE} is damaged")
        return lines

    def keep(self, number: int, lines: bytes) -> int:
        mark = mark_of(number, lines)
        if self._offset(number, mark) is not None and self.get(number, mark) == lines:
            self._store.delete("facts", number)
        elif self._store.find("facts", number) != lines:
            self._store.put("facts", number, lines)
        return mark

    @contextmanager
    def publishing(self) -> Iterator[Publisher]:
        """Write facts.jsonl anew. Every file must be given, in order."""
        state = self._state
        self._output.remove(RECEIPT_FILE)
        with self._output.replace(FACTS_FILE, state.outputs) as stream:
            yield (publisher := Publisher(stream))
        self.close()
        self._store.clear("facts")
        self._places, state.facts_digest = publisher.places, publisher.digest.hexdigest()
        state.published = self._store.put("parts", "published", self._places.tobytes())
        state.published_stamp = self._stamp()

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None

    def _offset(self, number: int, mark: int) -> int | None:
        if not self._state.published:
            return None
        if self._places is None:
            self._places = array("q", self._store.get("parts", "published", self._state.published))
        is_there = 2 * number < len(self._places) and self._places[2 * number] == mark
        return self._places[2 * number + 1] if is_there else None

    def _stamp(self) -> int:
        """Without the ctime, which also changes when the file is made read-only."""
        try:
            status = os.lstat(os.path.join(self._output.path, FACTS_FILE))
        except OSError:
            return 0
        return hash((status.st_mtime_ns, status.st_size, status.st_ino))
