"""The members that must keep sharing a name: those that override one another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from thrice.extractor.facts import SymbolFact
from thrice.extractor.queries.graph import Graph

_ONE_NAMESPACE = ("python", "javascript", "typescript", "tsx", "scala", "dart", "ruby")


def family_of(graph: Graph, symbol: SymbolFact) -> dict[str, str]:
    """By id, the symbol as `definition`, and each `override` and `overridden` tied to it."""
    members: dict[str, list[str]] = {}
    for it in graph.named(symbol.name).symbols:
        if it.parent != it.file and _is_called(it) == _is_called(symbol):
            members.setdefault(it.parent, []).append(it.id)
    if symbol.parent not in members or len(members) == 1:
        return {symbol.id: "definition"}
    bases, heirs = graph.hierarchy
    # A type that inherits the name from two sides ties those two together, as a mixin does.
    holders: set[str] = set()
    found = {symbol.parent}
    while found != holders:
        holders, found = found, _reached(_reached(found, heirs), bases) & members.keys()
    above = _reached([symbol.parent], bases)
    family = {
        member: "overridden" if holder in above else "override"
        for holder in holders - {symbol.parent}
        for member in members[holder]
    }
    return family | {symbol.id: "definition"}


def _is_called(symbol: SymbolFact) -> bool:
    """Where a field and a method are two symbols of one name, neither overrides the other."""
    return symbol.symbol_kind == "method" or symbol.language in _ONE_NAMESPACE


def _reached(starts: Iterable[str], steps: Mapping[str, list[str]]) -> set[str]:
    reached = set(starts)
    pending = list(reached)
    for it in pending:
        for further in steps.get(it, ()):
            if further not in reached:
                reached.add(further)
                pending.append(further)
    return reached
