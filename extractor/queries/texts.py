"""The text of a repository's files, source or not, for the queries that look beyond the facts."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from thrice.extractor.indexing.places import StoredPlaces
from thrice.extractor.model import limits
from thrice.extractor.model.language import Language, language_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.inventory import Inventory
from thrice.extractor.sources.walk import read_bytes

_WORDS_APART = bytes(it if re.match(rb"\w", bytes([it])) else ord(" ") for it in range(256))


class Texts:
    def __init__(self, root: bytes, inventory: Inventory, places: StoredPlaces) -> None:
        self.places = places
        self._root = root
        self._inventory = inventory

    def language_of(self, path: str) -> Language | None:
        return self._inventory.claimed.get(path) or language_of(path)

    def is_test(self, path: str) -> bool:
        language = self.language_of(path)
        return language is not None and re.search(language.tests, path) is not None

    def text_of(self, path: str) -> str:
        return self._content(path).decode()

    def holding(
        self, names: Iterable[str], also: Container[str], *, any_case: bool
    ) -> Iterator[tuple[str, str]]:
        """The path and text of each file that may have one of these words, or is in `also`.

        The text has a newline at its end.
        """
        needles = [it.encode().lower() if any_case else it.encode() for it in names]
        for path, content in self._candidates([b""] if any_case else needles, also):
            searched = content.lower() if any_case else content
            if path in also or any(it in searched for it in needles):
                yield path, content.decode() + "\n"

    def _candidates(
        self, needles: list[bytes], also: Container[str]
    ) -> Iterator[tuple[str, bytes]]:
        return ((path, it) for path in self._inventory.files if (it := self._content(path)))

    def _content(self, path: str) -> bytes:
        """As UTF-8. A file that is binary, too large or unreadable has none."""
        most = limits.SEARCHED_BYTES if self.language_of(path) else limits.SOURCE_BYTES
        try:
            return to_utf8(read_bytes(self._root, path, most) or b"") or b""
        except OSError:
            return b""


class LoadedTexts(Texts):
    """For many questions: each file is kept, with its distinct words to search in its place."""

    def __init__(
        self, root: bytes, inventory: Inventory, places: StoredPlaces, earlier: LoadedTexts | None
    ) -> None:
        super().__init__(root, inventory, places)
        known = earlier.words if earlier else {}
        self._contents = dict(super()._candidates([], ()))
        self.words: dict[bytes, bytes] = {
            it: known.get(it) or b" %b " % b" ".join(set(it.translate(_WORDS_APART).split()))
            for it in self._contents.values()
        }

    def _candidates(
        self, needles: list[bytes], also: Container[str]
    ) -> Iterator[tuple[str, bytes]]:
        found, words = set[str](), self.words
        for needle in needles:
            parts = needle.translate(_WORDS_APART).split()
            word = b" %b " % parts[0] if parts else b""
            found.update([path for path, it in self._contents.items() if word in words[it]])
        return (it for it in self._contents.items() if it[0] in found or it[0] in also)
