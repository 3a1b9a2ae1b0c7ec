"""The text of a repository's files, source or not, for the queries that look beyond the facts."""

from __future__ import annotations

import re
from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from msgspec import msgpack

from thrice.extractor.indexing.index import Index
from thrice.extractor.model.language import Language, all_languages, language_of
from thrice.extractor.model.places import Places, Positions
from thrice.extractor.queries.postings import FLEETING, Postings, key_of
from thrice.extractor.queries.words import content_of, keys_in, words_in
from thrice.extractor.sources.stamps import UNSURE, take_stamps


class Texts:
    def __init__(self, index: Index) -> None:
        self._index, self._catalog = index, index.catalog

    def language_of(self, path: str) -> Language | None:
        claimed = self._catalog.claimed.get(path)
        return language_of(path) if claimed is None else all_languages()[claimed]

    def is_test(self, path: str) -> bool:
        language = self.language_of(path)
        return language is not None and re.search(language.tests, path) is not None

    def text_of(self, path: str) -> str:
        return self._content(path).decode()

    def places_of(self, path: str) -> tuple[Positions, Places]:
        store, catalog = self._index.store, self._catalog
        if path not in catalog.rows or path not in self._keys:
            return Positions(), Places()
        positions = store.get("positions", self._keys[path])
        places = store.get("places", catalog.numbers[path], catalog.rows[path].places)
        return msgpack.decode(positions, type=Positions), msgpack.decode(places, type=Places)

    @cached_property
    def _keys(self) -> dict[str, bytes]:
        return dict(self._catalog.sources)

    def holding(
        self, names: Iterable[str], also: Collection[str], *, any_case: bool
    ) -> Iterator[tuple[str, str]]:
        """The path and text of each file that may have one of these words, or is in `also`.

        The text has a newline at its end.
        """
        needles = [it.encode().lower() if any_case else it.encode() for it in names]
        for path in self._candidates(needles, also):
            content = self._content(path)
            searched = content.lower() if any_case else content
            if content and (path in also or any(it in searched for it in needles)):
                yield path, content.decode() + "\n"

    @cached_property
    def postings(self) -> Postings:
        """The words of each file. They are as old as the file's stamp."""
        index, files, numbers = self._index, self._catalog.files, self._catalog.numbers
        marks = array("q", [0]) * (max(numbers.values(), default=-1) + 1)
        stamps = take_stamps(index.root, map(str.encode, files), index.since)
        for path, stamp in zip(files, stamps, strict=True):
            marks[numbers[path]] = FLEETING if stamp == UNSURE else stamp or FLEETING
        paths = {numbers[path]: path for path in files}
        return Postings(index.store, "words", marks, lambda it: keys_in(self._content(paths[it])))

    def _candidates(self, needles: list[bytes], also: Collection[str]) -> list[str]:
        files, numbers, found = self._catalog.files, self._catalog.numbers, set[int]()
        for needle in needles:
            if not (words := words_in(needle)):
                return files
            found |= self.postings.files_with(key_of(words[0]))
        return [path for path in files if numbers[path] in found or path in also]

    def _content(self, path: str) -> bytes:
        return content_of(self._index.root, path, is_source=bool(self.language_of(path)))
