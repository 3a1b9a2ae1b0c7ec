"""Sorting more lines than fit in memory."""

import heapq
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

from thrice.results.support.text import MIB

HELD_BYTES = 8 * MIB
_MOST_FILES = 64


def sorted_lines(
    lines: Iterable[bytes], key: Callable[[bytes], Any], held_bytes: int = HELD_BYTES
) -> Iterator[bytes]:
    """Each line ends with its only line break."""
    with ExitStack() as opened:

        def spilled(in_order: Iterable[bytes]) -> IO[bytes]:
            file = opened.enter_context(tempfile.TemporaryFile())
            file.writelines(in_order)
            file.seek(0)
            return file

        files: list[IO[bytes]] = []
        held, size = [], 0
        for line in lines:
            held.append(line)
            size += len(line)
            if size >= held_bytes:
                files.append(spilled(sorted(held, key=key)))
                held, size = [], 0
            if len(files) == _MOST_FILES:
                merged = spilled(heapq.merge(*files, key=key))
                for file in files:
                    file.close()
                files = [merged]
        held.sort(key=key)
        yield from heapq.merge(*files, held, key=key) if files else held
