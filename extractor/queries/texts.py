"""The text of a repository's files, source or not, for the queries that look beyond the facts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from thrice.extractor import limits
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.walk import read_bytes


class Texts:
    def __init__(self, root: bytes, files: Sequence[str]) -> None:
        self._root = root
        self._files = files

    def holding(self, name: str) -> Iterator[tuple[str, str]]:
        """The path and text of each file that has these characters, with a newline at its end."""
        needle = name.encode()
        for path, content in self.contents.items():
            if needle in content:
                yield path, content.decode() + "\n"

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """As UTF-8. Files that are binary, too large or unreadable are left out."""
        contents = {}
        for path in self._files:
            try:
                content = to_utf8(read_bytes(self._root, path, limits.SOURCE_BYTES) or b"")
            except OSError:
                continue
            if content:
                contents[path] = content
        return contents
