"""The symbols that must change their name together: overrides, twins, parts, constructors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import partial
from posixpath import dirname

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.graph import POSSIBLE, Graph, Use

_MEMBERS = ("method", "property", "field")
_ROLES = {"override": ("override", "overridden")}
# A class's own is called, and never that of a class below it.
_INITIALIZERS = (
    "__init__",
    "__new__",
    "__construct",
    "constructor",
    "initialize",
    "init",
    "<init>",
)


def family_of(graph: Graph, symbol: SymbolFact) -> dict[str, str]:
    """By id, whether each is a `definition`, a `twin`, an `override` or `overridden`."""
    by_id = {it.id: it for it in graph.named(symbol.name).symbols}
    ties, family = _ties(graph, symbol.name), _relatives(graph, symbol)
    pending = list(family)
    for member in pending:
        for other, role in ties.get(member, ()):
            if other not in family and other in by_id:
                found = dict.fromkeys(_relatives(graph, by_id[other]), "override") | {other: role}
                pending += [it for it in found if it not in family]
                family = found | family
    return family


def _ties(graph: Graph, name: str) -> dict[str, list[tuple[str, str]]]:
    """By id, the symbols that are tied to one, and what each is to it."""
    named, ties = graph.named(name), defaultdict[str, list[tuple[str, str]]](list)

    def tie(one: str, other: str, roles: tuple[str, str]) -> None:
        ties[one].append((other, roles[1]))
        ties[other].append((one, roles[0]))

    for it in graph.relations(name):
        if it.kind != POSSIBLE and it.target:
            tie(it.source, it.target, _ROLES.get(it.kind, ("twin", "twin")))
    bases = {(it.source, it.line): it.target for it in named.uses if it.kind == "inheritance"}
    for symbol in named.symbols:
        rules, place = renaming_of(symbol.language), (symbol.parent, symbol.line)
        if rules.embeds_by_name and symbol.symbol_kind == "field" and (base := bases.get(place)):
            tie(symbol.id, base, ("definition", "definition"))
        if rules.factories_spell_type and symbol.symbol_kind == "function":
            for made in filter(partial(_is_made_by, symbol), named.symbols):
                tie(symbol.id, made.id, ("constructor", "definition"))
    return ties


def _is_made_by(factory: SymbolFact, other: SymbolFact) -> bool:
    """A call of the name may be of either, and one import brings both."""
    names = {it.qualified_name.partition("#")[0] for it in (factory, other)}
    is_beside = dirname(factory.file) == dirname(other.file) and len(names) == 1
    return is_beside and other.symbol_kind in ("class", "interface")


def twins_of(graph: Graph, symbol: SymbolFact) -> set[str]:
    """The symbol and its other declarations. A use of one is a use of each."""
    steps = defaultdict[str, list[str]](list)
    for it in graph.relations(symbol.name):
        if it.kind == "twin" and it.target:
            steps[it.source].append(it.target)
            steps[it.target].append(it.source)
    return _reached([symbol.id], steps)


def overridden_by(graph: Graph, symbol: SymbolFact) -> set[str]:
    """The members above one in its hierarchy. A use of any of them may reach it."""
    named = graph.named(symbol.name)
    if symbol.symbol_kind not in _MEMBERS or len(named.symbols) < 2:
        return set()
    return _reached([symbol.id], _upward(graph, named.symbols, graph.relations(symbol.name))) - {
        symbol.id
    }


def stand_ins(graph: Graph) -> dict[str, list[str]]:
    """By id, the symbols whose uses can reach one: its twins, and the members above it."""
    if graph.stand_ins is None:
        steps = graph.stand_ins = _upward(graph, graph.members, graph.ties)
        for it in graph.ties:
            if it.kind == "twin" and it.target:
                steps.setdefault(it.source, []).append(it.target)
                steps.setdefault(it.target, []).append(it.source)
    return graph.stand_ins


def _upward(graph: Graph, symbols: list[SymbolFact], ties: list[Use]) -> dict[str, list[str]]:
    bases, heirs = graph.hierarchy
    steps: dict[str, list[str]] = {}
    for tie in ties:
        if tie.kind == "override" and tie.target:
            steps.setdefault(tie.source, []).append(tie.target)
    # A member may be defined apart from its type, which then has the start of its name.
    types = {_qualified_type(it): it for it in (*bases, *heirs)}
    held: dict[str, dict[str, str]] = {}
    for it in symbols:
        holder = it.parent if it.parent != it.file else types.get(_qualified_type(it.id, 1), "")
        rules = renaming_of(it.language)
        is_virtual = it.symbol_kind != "field" or rules.fields_override_methods
        if is_virtual and not rules.overrides_are_stated and it.name not in _INITIALIZERS:
            held.setdefault(holder, {})[it.name] = it.id
    for holder in filter(bases.__contains__, held):
        for above in sorted(_reached([holder], bases) - {holder}):
            for name in sorted(held[holder].keys() & held.get(above, {}).keys()):
                steps.setdefault(held[holder][name], []).append(held[above][name])
    return steps


def _qualified_type(identity: str, members: int = 0) -> tuple[str, str]:
    file, _, path = identity.rpartition(":")
    return file.rpartition("/")[0], path.rsplit(".", members)[0]


def _relatives(graph: Graph, symbol: SymbolFact) -> dict[str, str]:
    """Its parts, and the members of its name in its type's hierarchy."""
    named = graph.named(symbol.name).symbols
    parts = {it.id: "definition" for it in named if _whole(it) == _whole(symbol)}
    is_top_level = symbol.symbol_kind not in _MEMBERS and symbol.parent == symbol.file
    if is_top_level or renaming_of(symbol.language).overrides_are_stated:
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


def setters_of(graph: Graph, symbol: SymbolFact, family: Container[str]) -> list[SymbolFact]:
    """Those that have no name of their own in the text, as after Ruby's `attr_accessor`."""
    if not (suffix := renaming_of(symbol.language).setter_suffix):
        return []
    places = {(it.file, it.line) for it in graph.named(symbol.name).symbols if it.id in family}
    return [it for it in graph.named(symbol.name + suffix).symbols if (it.file, it.line) in places]


def is_homeless(graph: Graph, symbol: SymbolFact) -> bool:
    """Whether it is a method that is added to a type which the repository does not define."""
    return symbol.symbol_kind == "method" and _holder(graph, symbol) is None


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
