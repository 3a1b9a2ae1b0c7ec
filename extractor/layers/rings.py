"""Settle each file's ring by the direction of its dependencies, and say whether they form rings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Set

from thrice.extractor.layers.dependencies import files_implemented, files_used
from thrice.extractor.layers.parts import Part
from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.vocabulary import (
    ADAPTER,
    APPLICATION,
    CONFIG,
    DOMAIN,
    HANDLER,
    INNER,
    OUTER,
    PORT,
)

_DEPTHS = {CONFIG: 0, HANDLER: 1, ADAPTER: 2, APPLICATION: 3, PORT: 4, DOMAIN: 5}
_ROUNDS = 3
# A ring has this share of the files. A stray folder that is called `application` is none.
_LEAST_SHARE = 0.05
# How many dependencies must point inward for each that leaves the inner rings: where the folders
# have the names of rings, and where only the dependencies show them.
_WITH_NAMES, _WITHOUT_NAMES = 2, 10


class Rings:
    def __init__(self, parts: Mapping[str, Part], survey: Survey, *, are_projects: bool) -> None:
        self._parts, self._survey, self._are_projects = parts, survey, are_projects
        self._pairs = [(path, it) for path, it, _ in files_used(parts, survey)]
        self._implemented = [
            (path, it) for path in parts for it in files_implemented(path, survey) if it in parts
        ]
        self._uses: dict[Part, Counter[Part]] = {part: Counter() for part in parts.values()}
        self._users: dict[Part, Counter[Part]] = {part: Counter() for part in parts.values()}
        for path, target in self._pairs:
            if parts[path] != parts[target]:
                self._uses[parts[path]][parts[target]] += 1
                self._users[parts[target]][parts[path]] += 1
        heirs = {(parts[path], parts[base]) for path, base in self._implemented}
        self._heirs = sorted((part, base) for part, base in heirs if part != base)
        self._ring = {part: part.rings[0] for part in self._uses if part.rings}
        for _ in range(_ROUNDS):
            for part in sorted(self._ring):
                self._ring[part] = self._best(part)
        self._place_the_unnamed()
        self._by_file = {path: self._ring[it] for path, it in parts.items() if it in self._ring}
        # A use case's index makes it, with its controller and its adapters.
        leaving = [path for path, _ in self._between({APPLICATION}, OUTER)]
        self._by_file |= {
            it: CONFIG for it in leaving if it.rpartition("/")[2].startswith("index.")
        }

    def _best(self, part: Part) -> str:
        """Its usual ring, unless another leaves at most half as many dependencies pointing out."""
        usual, *others = part.rings
        best, against = usual, self._against(part, usual)
        for ring in others:
            # One stray import is a violation, and no reason to move a folder across the boundary.
            least = 1 if _alike(usual, ring) or ring == PORT else 2
            fewer = self._against(part, ring)
            if fewer <= min(against / 2, against - least) and self._acts_as(part, ring):
                best, against = ring, fewer
        return best

    def _acts_as(self, part: Part, ring: str) -> bool:
        """Without this, enough violations would move a folder to where they are none."""
        usual, used = part.rings[0], {self._ring.get(it) for it in self._uses[part]}
        if ring == CONFIG:
            return HANDLER in used
        if usual in INNER and ring == HANDLER:
            return APPLICATION in used
        if usual == APPLICATION and ring == ADAPTER:
            return any(self._ring.get(base) in INNER for it, base in self._heirs if it == part)
        if usual in OUTER and ring == PORT:
            return any(base == part for _, base in self._heirs)
        return True

    def _against(self, part: Part, ring: str) -> int:
        def depth(other: Part) -> int:
            found = self._ring.get(other, CONFIG)
            return _DEPTHS[ring if found == CONFIG else found]

        own = _DEPTHS[ring]
        outward = sum(count for it, count in self._uses[part].items() if depth(it) < own)
        return outward + sum(count for it, count in self._users[part].items() if depth(it) > own)

    def _place_the_unnamed(self) -> None:
        """A folder that adapters implement is inside, and one that implements the inside is not."""
        for part, base in self._heirs:
            used = {self._ring.get(it) for it in self._uses[base]}
            is_inside = DOMAIN in used and OUTER.isdisjoint(used)
            if base not in self._ring and self._ring.get(part) == ADAPTER and is_inside:
                self._ring[base] = APPLICATION
        for part, base in self._heirs:
            users = {self._ring.get(it) for it in self._users[part]}
            used = {self._ring.get(it) for it in self._uses[part]}
            is_outside = INNER.isdisjoint(users) and HANDLER not in users | used
            if part not in self._ring and self._ring.get(base) in INNER and is_outside:
                self._ring[part] = ADAPTER

    def by_file(self) -> dict[str, str]:
        """An abstraction that the inside uses is a port, even where it lies among its adapters."""
        rings, survey = self._by_file, self._survey
        wanted = {target for _, target in self._between(INNER, {ADAPTER})}
        bases = {base for path, base in self._implemented if rings.get(path) == ADAPTER}
        tied = {path for path, _ in self._between({ADAPTER}, OUTER)}
        ports = wanted & (survey.only_interfaces | bases) - tied
        return rings | dict.fromkeys(ports, PORT)

    def _between(self, sources: Set[str], targets: Set[str]) -> Iterator[tuple[str, str]]:
        ring = self._by_file.get
        return ((a, b) for a, b in self._pairs if ring(a) in sources and ring(b) in targets)

    def named(self) -> set[str]:
        """The rings whose names the folders of some of the application bear."""
        parts = [it for it in self._parts.values() if it.named]
        names = {name for it in parts for name in it.named if _alike(name, self._ring[it])}
        inside = sum(not INNER.isdisjoint(it.named) for it in parts)
        is_meant = self._are_projects or inside >= _LEAST_SHARE * len(self._parts)
        return names if is_meant else names - INNER

    def inversions(self) -> int:
        """How many adapters implement an interface of the inner rings.

        Not every language has interfaces, so any base in a folder with a ring's name counts too.
        """
        ring, abstract = self._by_file.get, self._survey.with_interfaces
        inverted = (
            it for it in self._implemented if ring(it[0]) == ADAPTER and ring(it[1]) in INNER
        )
        return len({path for path, base in inverted if base in abstract or self._parts[base].named})

    def are_stated(self) -> bool:
        """Whether the folders have the names of rings, and most dependencies bear that out."""
        named, present = self.named(), set(self._by_file.values())
        leaving = [target for _, target in self._between(INNER, OUTER)]
        if named.isdisjoint((APPLICATION, PORT)):
            has_rings = named >= {DOMAIN, ADAPTER}
        elif any(self._between({ADAPTER}, INNER)):
            has_rings = DOMAIN in present or ADAPTER in named
        else:
            # Where types are not declared, an adapter need not import anything to fit.
            has_rings = named >= {DOMAIN, ADAPTER} or (present >= OUTER and not leaving)
        # An interface is often declared in the file of its one implementation.
        outward = sum(it not in self._survey.with_interfaces for it in leaving)
        inward = self._inward()
        within = sum(1 for _ in self._between({APPLICATION, PORT}, {DOMAIN}))
        return has_rings and inward > 0 and inward + within >= _WITH_NAMES * outward

    def are_shown(self) -> bool:
        """Whether the inside owns the interfaces of its adapters, and next to never uses them.

        In a layered design, it is the other way round. A library can have a core and plug-ins
        too, so there must be handlers, and more to the inside than a core.
        """
        named, sizes = self.named(), Counter(self._by_file.values())
        present = {it for it, size in sizes.items() if size >= _LEAST_SHARE * len(self._parts)}
        has_inside = present >= {APPLICATION, DOMAIN} or not INNER.isdisjoint(named)
        has_inside |= self._are_projects and ADAPTER in named
        outward = sum(1 for _ in self._between(INNER, OUTER))
        is_inverted = self.inversions() > 0 and self._inward() >= max(1, _WITHOUT_NAMES * outward)
        return has_inside and HANDLER in sizes and ADAPTER in present and is_inverted

    def _inward(self) -> int:
        return sum(1 for _ in self._between(OUTER, INNER))


def _alike(named: str, ring: str) -> bool:
    return {named, ring} <= INNER or {named, ring} <= OUTER
