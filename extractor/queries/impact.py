"""What depends on a symbol, directly and through others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import ClassVar, Final

from msgspec import Struct

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries import doubts
from thrice.extractor.queries.answers import EnclosedRow, place_of
from thrice.extractor.queries.doubts import WithPossibleUses
from thrice.extractor.queries.family import StandIns
from thrice.extractor.queries.graph import POSSIBLE, Graph, Use
from thrice.extractor.queries.view import View

DEFAULT_DEPTH: Final = 3

# How many ids are tried at once to learn whether a walk would go on.
_PROBED = 64
_BY_PLACE = attrgetter("use.file", "use.line", "use.source")


class Dependent(EnclosedRow, frozen=True, kw_only=True):
    """The symbol or file `source`, at a line where it uses `target`, which is a step nearer."""

    target: str
    distance: int
    # The use may lead elsewhere: it has several candidates, or goes through an overridden member.
    possible: bool = False

    def group(self) -> int:
        return self.distance

    def label(self) -> str:
        return f"{self.line}{'?' * self.possible}"


class _Step(Struct, frozen=True, gc=False):
    use: Use
    is_possible: bool


class Impact(WithPossibleUses, frozen=True, kw_only=True):
    ROWS: ClassVar[str] = "dependents"

    depth: int
    # Whether a greater depth would find more.
    beyond_depth: bool
    # The number of dependents at distance 1, 2 and so on, shown or not.
    distance_counts: tuple[int, ...]
    dependents: tuple[Dependent, ...]

    def heading(self, group: int) -> str:
        return super().heading(group) or f"distance {group} ({self.distance_counts[group - 1]}):"

    def more_counts(self) -> dict[str, int]:
        return {"depth": self.depth, "beyond_depth": self.beyond_depth}


def impact_of(view: View, symbol: SymbolFact, depth: int = DEFAULT_DEPTH) -> Impact:
    """An answer that has no rows also lists where else the name is written."""
    graph = view.graph
    walk = _Walk(graph, {symbol.id})
    dependents = _rows(islice(walk.rings(), depth))
    possible = doubts.with_other_spellings([], view, symbol, anywhere=not dependents)
    return Impact(
        symbol=place_of(symbol),
        total_count=len(dependents),
        shown_count=len(dependents),
        unresolved_count=doubts.unresolved_count(graph, symbol, possible),
        caveats=() if dependents else (doubts.NOTHING_FOUND,),
        possible_count=len(possible),
        possible=tuple(possible),
        depth=depth,
        beyond_depth=walk.goes_on(),
        distance_counts=tuple(Counter(it.distance for it in dependents).values()),
        dependents=tuple(dependents),
    )


def find_dependents(
    graph: Graph,
    *,
    symbols: Iterable[str] = (),
    paths: Iterable[str] = (),
    depth: int = DEFAULT_DEPTH,
) -> list[Dependent]:
    """What depends on these symbols, given by id, or on these files and folders, nearest first.

    A path stands for all that it holds: what imports it or uses its symbols from outside is at
    distance 1. It need not exist.
    """
    starts = set(symbols)
    whole = {path.rstrip("/") for path in paths}
    if within := tuple(path + mark for path in whole for mark in ":/"):
        starts |= whole | {it for it in graph.ends() if it.startswith(within)}
    return _rows(islice(_Walk(graph, starts).rings(), depth))


class _Walk:
    def __init__(self, graph: Graph, starts: set[str]) -> None:
        self._graph, self._others = graph, StandIns(graph)
        self._seen, self._visited, self._nearer = set(starts), set(starts), sorted(starts)

    def rings(self) -> Iterator[dict[str, _Step]]:
        """For each distance in turn, the ids that are first reached there, and by which use."""
        while self._nearer:
            ring = self._step(self._nearer)
            # The walk stops at a file: that it imports the symbol does not affect its importers.
            self._nearer = [source for source, step in ring.items() if source != step.use.file]
            if ring:
                yield ring

    def goes_on(self) -> bool:
        """Whether there is one more ring. It ends the walk."""
        nearer = self._nearer
        return any(self._step(nearer[at : at + _PROBED]) for at in range(0, len(nearer), _PROBED))

    def _step(self, nearer: list[str]) -> dict[str, _Step]:
        others, seen, visited = self._others, self._seen, self._visited
        targets = dict.fromkeys(nearer, False)
        for target in (pending := list(nearer)):
            for other in others.of(target):
                if other not in visited:
                    visited.add(other)
                    pending.append(other)
                    are_twins = others.is_twin(target) and others.is_twin(other)
                    targets[other] = targets[target] or not are_twins
        ring: dict[str, _Step] = {}
        users = self._graph.users(targets)
        for target, is_indirect in targets.items():
            for use in users.get(target, ()):
                source, is_possible = use.source or use.file, is_indirect or use.kind == POSSIBLE
                if source not in seen:
                    seen.add(source)
                    ring[source] = _Step(use, is_possible)
                elif not is_possible and source in ring and ring[source].is_possible:
                    ring[source] = _Step(use, is_possible)
        return ring


def _rows(rings: Iterable[dict[str, _Step]]) -> list[Dependent]:
    return [
        Dependent(
            file=step.use.file,
            line=step.use.line,
            test=step.use.test,
            source=step.use.source or step.use.file,
            target=step.use.target or "",
            distance=distance,
            possible=step.is_possible,
        )
        for distance, ring in enumerate(rings, 1)
        for step in sorted(ring.values(), key=_BY_PLACE)
    ]
