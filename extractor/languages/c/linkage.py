"""Which files' definitions of a key a file can mean, as the compiler and the linker see it."""

import re
from collections.abc import Iterable, Sequence

from thrice.extractor.languages.c.includes import Includes, nearest
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import Reading

# More definitions than this, all as near, are not one per platform but a common name.
_MOST_VARIANTS = 8
_INCLUDERS_ASKED = 8


class Keys:
    """Which files define, declare and keep to themselves each key."""

    def __init__(self) -> None:
        self.definers: dict[str, Sequence[str]] = {}
        self.declarers: dict[str, Sequence[str]] = {}
        self.statics: dict[str, Sequence[str]] = {}
        self.tests: set[str] = set()

    def add(self, file: str, language: Language, reading: Reading) -> None:
        list_under(self.definers, reading.exports, file)
        for mark, table in (("declared ", self.declarers), ("static ", self.statics)):
            list_under(
                table, [it[len(mark) :] for it in reading.notes if it.startswith(mark)], file
            )
        if re.search(language.tests, file):
            self.tests.add(file)


def list_under(table: dict[str, Sequence[str]], keys: Iterable[str], file: str) -> None:
    # A kernel has millions of keys that one file has alone. They share this tuple.
    alone = (file,)
    for key in keys:
        files = table.setdefault(key, alone)
        if isinstance(files, list):
            files.append(file)
        elif files is not alone:
            table[key] = [*files, file]


class Linkage:
    def __init__(self, keys: Keys, includes: Includes) -> None:
        self._includes = includes
        self.definers, self.declarers = keys.definers, keys.declarers
        self._statics, self._tests = keys.statics, keys.tests

    def is_known(self, key: str) -> bool:
        return key in self.definers or key in self.declarers

    def is_declared(self, file: str, key: str) -> bool:
        return bool(self._includes.visible(file, self.declarers.get(key, ())))

    def places(self, file: str, key: str) -> list[str]:
        """Its own, else those that it includes, else those that a declaration leads to."""
        definers = self.definers.get(key)
        if definers is None:
            return []
        found = self._includes.visible(file, definers)
        if file in found:
            return [file]
        if not found and self.is_declared(file, key):
            statics = set(self._statics.get(key, ()))
            found = [it for it in definers if it not in statics]
            if file not in self._tests:
                found = [it for it in found if it not in self._tests]
        return self._best(file, found)

    def places_around(self, file: str, key: str) -> list[str]:
        """What a header means by a name that only the files which include it have."""
        definers = self.definers.get(key)
        if definers is None or file not in self._includes.includers:
            return []
        includers = self._includes.includers[file][:_INCLUDERS_ASKED]
        found = [place for it in includers for place in self.places(it, key)]
        if not found and key.startswith("struct ") and len(definers) <= _MOST_VARIANTS:
            found = [it for it in definers if self._includes.visible(it, [file])]
        return self._best(file, sorted(set(found)))

    def _best(self, file: str, places: list[str]) -> list[str]:
        if len(places) < 2:
            return places
        places = nearest(file, [it for it in places if it not in self._tests] or places)
        return places if len(places) <= _MOST_VARIANTS else []
