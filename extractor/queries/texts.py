"""The text of a repository's files, source or not, for the queries that look beyond the facts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language, language_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.inventory import Inventory
from thrice.extractor.sources.walk import read_bytes

_WORDS_APART = bytes(it if re.match(rb"\w", bytes([it])) else ord(" ") for it in range(256))


class Texts:
    def __init__(self, root: bytes, inventory: Inventory) -> None:
        self._root = root
        self._inventory = inventory

    def language_of(self, path: str) -> Language | None:
        return self._inventory.claimed.get(path) or language_of(path)

    def is_test(self, path: str) -> bool:
        language = self.language_of(path)
        return language is not None and re.search(language.tests, path) is not None

    def holding(self, name: str, *, any_case: bool) -> Iterator[tuple[str, str]]:
        """The path and text of each file that may have this word, with a newline at its end."""
        needle = name.encode().lower() if any_case else name.encode()
        for path, content in self._candidates(b"" if any_case else needle):
            if needle in (content.lower() if any_case else content):
                yield path, content.decode() + "\n"

    def _candidates(self, needle: bytes) -> Iterator[tuple[str, bytes]]:
        """As UTF-8. Files that are binary, too large or unreadable are left out."""
        for path in self._inventory.files:
            try:
                content = to_utf8(read_bytes(self._root, path, limits.SOURCE_BYTES) or b"")
            except OSError:
                continue
            if content:
                yield path, content


class LoadedTexts(Texts):
    """For many questions: each file is kept, with its distinct words to search in its place."""

    def __init__(self, root: bytes, inventory: Inventory, earlier: LoadedTexts | None) -> None:
        super().__init__(root, inventory)
        known = earlier.words if earlier else {}
        self._contents = dict(super()._candidates(b""))
        self.words: dict[bytes, bytes] = {
            it: known.get(it) or b" %b " % b" ".join(set(it.translate(_WORDS_APART).split()))
            for it in self._contents.values()
        }

    def _candidates(self, needle: bytes) -> Iterator[tuple[str, bytes]]:
        parts = needle.translate(_WORDS_APART).split()
        word, words = b" %b " % parts[0] if parts else b"", self.words
        return (it for it in self._contents.items() if word in words[it[1]])
