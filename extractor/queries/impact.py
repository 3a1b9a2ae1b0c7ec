"""What depends on a symbol, directly and through others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import ClassVar, Final

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.answers import Answer, EnclosedRow, place_of
from thrice.extractor.queries.graph import Graph, Use

DEFAULT_DEPTH: Final = 3

_BY_PLACE = attrgetter("file", "line", "source")


class Dependent(EnclosedRow, frozen=True, kw_only=True):
    """The symbol or file `source`, at a line where it uses `target`, which is a step nearer."""

    target: str
    distance: int

    def group(self) -> int:
        return self.distance


class Impact(Answer, frozen=True, kw_only=True):
    ROWS: ClassVar[str] = "dependents"

    depth: int
    # Whether a greater depth would find more.
    beyond_depth: bool
    # The number of dependents at distance 1, 2 and so on, shown or not.
    distance_counts: tuple[int, ...]
    dependents: tuple[Dependent, ...]

    def heading(self, group: int) -> str:
        return f"distance {group} ({self.distance_counts[group - 1]}):"

    def more_counts(self) -> dict[str, int]:
        return {"depth": self.depth, "beyond_depth": self.beyond_depth}


def impact_of(graph: Graph, symbol: SymbolFact, depth: int = DEFAULT_DEPTH) -> Impact:
    rings = _rings(graph, {symbol.id})
    dependents = _rows(islice(rings, depth))
    return Impact(
        symbol=place_of(symbol),
        total_count=len(dependents),
        shown_count=len(dependents),
        unresolved_count=sum(graph.unresolved(symbol.name).values()),
        depth=depth,
        beyond_depth=next(rings, None) is not None,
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
        ids = {it.source or it.file for uses in graph.users.values() for it in uses}
        starts |= whole | {it for it in ids.union(graph.users) if it.startswith(within)}
    return _rows(islice(_rings(graph, starts), depth))


def _rings(graph: Graph, starts: set[str]) -> Iterator[dict[str, Use]]:
    """For each distance in turn, the ids that are first reached there and the use that does it."""
    users, seen, nearer = graph.users, set(starts), sorted(starts)
    while True:
        ring: dict[str, Use] = {}
        for target in nearer:
            for use in users.get(target, ()):
                if (source := use.source or use.file) not in seen:
                    seen.add(source)
                    ring[source] = use
        if not ring:
            return
        yield ring
        # The walk stops at a file: that it imports the symbol does not affect its importers.
        nearer = [source for source, use in ring.items() if source != use.file]


def _rows(rings: Iterable[dict[str, Use]]) -> list[Dependent]:
    return [
        Dependent(
            file=use.file,
            line=use.line,
            test=use.test,
            source=use.source or use.file,
            target=use.target or "",
            distance=distance,
        )
        for distance, ring in enumerate(rings, 1)
        for use in sorted(ring.values(), key=_BY_PLACE)
    ]
