"""Which files' definitions of a key a file can mean, as the compiler and the linker see it."""

import re
from collections.abc import Mapping

from thrice.extractor.language import language_of
from thrice.extractor.languages.c.includes import Includes, nearest
from thrice.extractor.reading.records import Reading

# More definitions than this, all as near, are not one per platform but a common name.
_MOST_VARIANTS = 8
_INCLUDERS_ASKED = 8


class Linkage:
    def __init__(self, readings: Mapping[str, Reading], includes: Includes) -> None:
        self._includes = includes
        self.definers: dict[str, list[str]] = {}
        self.declarers: dict[str, list[str]] = {}
        self._readings = readings
        self._tests: set[str] = set()
        for file, reading in readings.items():
            for key in reading.exports:
                self.definers.setdefault(key, []).append(file)
            for note in reading.notes:
                if note.startswith("declared "):
                    self.declarers.setdefault(note.removeprefix("declared "), []).append(file)
            language = language_of(file)
            if language is not None and re.search(language.tests, file):
                self._tests.add(file)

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
            found = [it for it in definers if f"static {key}" not in self._readings[it].notes]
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
