"""Join the extensions of a type across files. `reading/flow/extensions.py` records them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import takewhile

from msgspec import Struct

from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Resolver, Unit
from thrice.extractor.reading.flow.markers import (
    EXTENDED,
    FIRST_LINK,
    HOLDER,
    LINK,
    NEXT_LINK,
    VIEW,
)
from thrice.extractor.reading.records import Import, Reading

Found = tuple[Unit | External, str] | None
# The file that defines a type, or for an external one the package that extends it; and its name.
_Type = tuple[str, str]


class ModuleSummary(Struct, frozen=True, gc=False):
    """What the resolver keeps of a reading, so that the rest can be unloaded."""

    exports: Mapping[str, int]
    imports: Sequence[Import]
    notes: Mapping[str, Sequence[str]]


def shared_depth(one: str, other: str) -> int:
    """How many folders two paths start with in common."""
    steps = zip(one.split("/"), other.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))


class ExtendingResolver(Resolver):
    """An external type has no file, so the first file of a package to extend it stands in."""

    def __init__(self, repository: Repository, suffix: str) -> None:
        super().__init__(repository)
        self.readings = {
            path: ModuleSummary(reading.exports, reading.imports, reading.notes)
            for path, reading in readings_of(repository, (suffix,)).items()
            if not reading.skipped
        }
        self.units = {path: Unit(path, (path,), self) for path in self.readings}
        self._first: dict[_Type, Found] = {}
        self._next: dict[_Type, Found] = {}

    @abstractmethod
    def definer(self, file: str, name: str) -> tuple[str, str] | None:
        """The file that defines what `file` calls `name`, and its name there."""

    @abstractmethod
    def lookup(self, file: str, name: str) -> Found:
        """What `implied` gives for a name that is not about extensions."""

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        """Every name from another file comes through `implied`."""
        return ()

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        return False

    def visible_packages(self, file: str) -> Sequence[str]:
        """The packages whose extensions of external types the file sees, its own first."""
        return ("",)

    def link_extensions(self) -> None:
        """To be called once `definer` works."""
        last: dict[_Type, _Type] = {}
        for file, reading in self.readings.items():
            for name in reading.notes.get("extended", ()):
                defined = self.definer(file, name)
                key = defined or ("\0" + self.visible_packages(file)[0], name)
                if name in reading.notes["conforming"] or not (defined or key in last):
                    link = (self.units[file], LINK + name)
                    if key in last:
                        self._next[last[key]] = link
                    else:
                        self._first[key] = link
                    last[key] = (file, name)
        for (package, _), (file, name) in last.items():
            if package.startswith("\0"):
                others = (
                    self._first.get(("\0" + it, name)) for it in self.visible_packages(file)[1:]
                )
                self._next[file, name] = next(filter(None, others), (EXTERNAL, ""))

    def implied(self, file: str, name: str) -> Found:
        asked, rest = name[:2], name[2:]
        if asked == EXTENDED:
            if VIEW + rest in self.readings[file].exports:
                return self.units[file], VIEW + rest
            return self._external(file, rest)
        if asked == FIRST_LINK:
            return self._first.get((file, rest))
        if asked == NEXT_LINK:
            return self._next.get((file, rest))
        if asked == HOLDER:
            defined = self.definer(file, rest)
            return (self.units[defined[0]], defined[1]) if defined else self._external(file, rest)
        return self.lookup(file, name)

    def _external(self, file: str, name: str) -> Found:
        for package in self.visible_packages(file):
            if found := self._first.get(("\0" + package, name)):
                return found
        return None
