"""The symbols that must change their name together: overrides, parts, and constructors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.graph import Graph


def family_of(graph: Graph, symbol: SymbolFact) -> dict[str, str]:
    """By id, whether each is a `definition` of the symbol, an `override` or `overridden`."""
    named = graph.named(symbol.name).symbols
    parts = {it.id: "definition" for it in named if _whole(it) == _whole(symbol)}
    if symbol.symbol_kind not in ("method", "property", "field") and symbol.parent == symbol.file:
        return parts
    members: dict[str | None, list[str]] = {}
    for it in named:
        is_alike = (it.symbol_kind == "method") == (symbol.symbol_kind == "method")
        if is_alike or renaming_of(it.language).fields_override_methods:
            members.setdefault(_holder(graph, it), []).append(it.id)
    if (holder := _holder(graph, symbol)) is None or len(members) == 1:
        return parts
    bases, heirs = graph.hierarchy
    # A type that inherits the name from two sides ties those two together, as a mixin does.
    holders: set[str] = set()
    found = {holder}
    while found != holders:
        holders = found
        found = {it for it in _reached(_reached(holders, heirs), bases) if it in members}
    above = _reached([holder], bases)
    return {
        member: "overridden" if it in above else "override"
        for it in holders - {holder}
        for member in members[it]
    } | parts


def constructors_of(graph: Graph, symbol: SymbolFact, family: Iterable[str]) -> list[SymbolFact]:
    """Those of a type, with its destructor. In many languages they spell its name."""
    if symbol.symbol_kind not in ("class", "struct", "enum"):
        return []
    found = list(graph.constructors)
    if renaming_of(symbol.language).constructors_spell_type:
        names = (symbol.name, f"~{symbol.name}", "<init>")
        found += [it for name in names for it in graph.named(name).symbols]
    types = set(family)
    return [
        it
        for it in found
        if it.symbol_kind in ("constructor", "method") and _holder(graph, it) in types
    ]


def _path(symbol: SymbolFact) -> str:
    return symbol.id[len(symbol.file) + 1 :]


def _whole(symbol: SymbolFact) -> tuple[str, ...]:
    """What the parts of one thing have in common."""
    rules = renaming_of(symbol.language)
    if symbol.symbol_kind in rules.reopened_kinds:
        return symbol.language, _path(symbol)
    if rules.joins_qualified_names and "#" not in symbol.id:
        return symbol.symbol_kind, symbol.qualified_name
    return (symbol.id,)


def _holder(graph: Graph, member: SymbolFact) -> str | None:
    """The id of the type that a member belongs to, also if that is in another file."""
    if member.parent != member.file:
        return member.parent
    if not (name := _path(member).rpartition(".")[0].rpartition(".")[2]):
        return None
    named = graph.named(name)
    qualified = member.qualified_name.rpartition(".")[0]
    declared = (it.id for it in named.symbols if it.qualified_name == qualified)
    spelled = (it.target for it in named.uses if it.source == member.id)
    return next(declared, None) or next(spelled, None)


def _reached(starts: Iterable[str], steps: Mapping[str, list[str]]) -> set[str]:
    reached = set(starts)
    pending = list(reached)
    for it in pending:
        for further in steps.get(it, ()):
            if further not in reached:
                reached.add(further)
                pending.append(further)
    return reached
