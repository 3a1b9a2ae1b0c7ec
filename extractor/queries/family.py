"""The symbols that must change their name together: overrides, twins, parts, constructors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import cache, partial
from posixpath import dirname

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.graph import POSSIBLE, Graph
from thrice.extractor.queries.keys import OVERRIDABLE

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
    by_id = {it.id: it for it in graph.symbols(symbol.name)}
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
    symbols, ties = graph.symbols(name), defaultdict[str, list[tuple[str, str]]](list)

    def tie(one: str, other: str, roles: tuple[str, str]) -> None:
        ties[one].append((other, roles[1]))
        ties[other].append((one, roles[0]))

    for it in graph.relations(name):
        if it.kind != POSSIBLE and it.target:
            tie(it.source, it.target, _ROLES.get(it.kind, ("twin", "twin")))
    bases = {(it.source, it.line): it.target for it in graph.uses(name) if it.kind == "inheritance"}
    for symbol in symbols:
        rules, place = renaming_of(symbol.language), (symbol.parent, symbol.line)
        if rules.embeds_by_name and symbol.symbol_kind == "field" and (base := bases.get(place)):
            tie(symbol.id, base, ("definition", "definition"))
        if rules.factories_spell_type and symbol.symbol_kind == "function":
            for made in filter(partial(_is_made_by, symbol), symbols):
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
    return _reached([symbol.id], steps.__getitem__)


def overridden_by(graph: Graph, symbol: SymbolFact) -> set[str]:
    """The members above one in its hierarchy. A use of any of them may reach it."""
    symbols = graph.symbols(symbol.name)
    if symbol.symbol_kind not in _MEMBERS or len(symbols) < 2:
        return set()
    steps = defaultdict[str, list[str]](list)
    for it in graph.relations(symbol.name):
        if it.kind == "override" and it.target:
            steps[it.source].append(it.target)
    held = _held(graph, symbols)
    holders = defaultdict[str, list[str]](list)
    for holder, member in held.items():
        holders[member].append(holder)

    def above(member: str) -> list[str]:
        types = (it for holder in holders[member] for it in _ancestors(graph, holder))
        return [*steps[member], *(held[it] for it in types if it in held)]

    return _reached([symbol.id], above) - {symbol.id}


class StandIns:
    """For a walk that asks about many symbols."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._ties = cache(graph.ties)
        self._ancestors = cache(partial(_ancestors, graph))
        self._held = cache(lambda name: _held(graph, _overridable(graph.symbols(name))))

    def of(self, identity: str) -> list[str]:
        """The symbols whose uses can reach one: the members above it, and its twins."""
        graph, ties = self._graph, self._ties(identity)
        found = [it.target or "" for it in ties if it.kind == "override" and it.source == identity]
        own = graph.overridable(identity)
        for holder in _held(graph, own):
            if above := self._ancestors(holder):
                held = self._held_among([holder, *above], own[0].name)
                if held.get(holder) == identity:
                    found += [held[it] for it in above if it in held]
        twins = (it for it in ties if it.kind == "twin")
        return found + [(it.target or "") if it.source == identity else it.source for it in twins]

    def _held_among(self, types: list[str], name: str) -> dict[str, str]:
        """Most members are within their types, which spares a search for all of their name."""
        graph = self._graph
        if graph.has_members_apart(name):
            return self._held(name)
        return _held(graph, [it for holder in types for it in graph.members(holder, name)])

    def is_twin(self, identity: str) -> bool:
        return any(it.kind == "twin" for it in self._ties(identity))


def _overridable(symbols: list[SymbolFact]) -> list[SymbolFact]:
    return [it for kind in OVERRIDABLE for it in symbols if it.symbol_kind == kind]


def _held(graph: Graph, symbols: list[SymbolFact]) -> dict[str, str]:
    """Of members that have one name, the id of each that can override, by the id of its type."""
    held = {}
    for it in symbols:
        rules = renaming_of(it.language)
        is_virtual = it.symbol_kind != "field" or rules.fields_override_methods
        if is_virtual and not rules.overrides_are_stated and it.name not in _INITIALIZERS:
            # A member may be defined apart from its type, which then has the start of its name.
            held[it.parent if it.parent != it.file else graph.type_of(it.id)] = it.id
    return held


def _ancestors(graph: Graph, holder: str) -> list[str]:
    return sorted(_reached([holder], graph.bases) - {holder})


def _relatives(graph: Graph, symbol: SymbolFact) -> dict[str, str]:
    """Its parts, and the members of its name in its type's hierarchy."""
    named = graph.symbols(symbol.name)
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
    bases, heirs = graph.bases, graph.heirs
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
    types = set(family)
    found = graph.constructors(types | {symbol.name})
    if renaming_of(symbol.language).constructors_spell_type:
        names = (symbol.name, f"~{symbol.name}", "<init>")
        found += [it for name in names for it in graph.symbols(name)]
    return [
        it
        for it in found
        if it.symbol_kind in ("constructor", "method") and _holder(graph, it) in types
    ]


def setters_of(graph: Graph, symbol: SymbolFact, family: Container[str]) -> list[SymbolFact]:
    """Those that have no name of their own in the text, as after Ruby's `attr_accessor`."""
    if not (suffix := renaming_of(symbol.language).setter_suffix):
        return []
    places = {(it.file, it.line) for it in graph.symbols(symbol.name) if it.id in family}
    return [it for it in graph.symbols(symbol.name + suffix) if (it.file, it.line) in places]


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
    qualified = member.qualified_name.rpartition(".")[0]
    declared = (it.id for it in graph.symbols(name) if it.qualified_name == qualified)
    spelled = (it.target for it in graph.uses(name) if it.source == member.id)
    return next(declared, None) or next(spelled, None)


def _reached(starts: Iterable[str], steps: Callable[[str], Iterable[str]]) -> set[str]:
    reached = set(starts)
    pending = list(reached)
    for it in pending:
        for further in steps(it):
            if further not in reached:
                reached.add(further)
                pending.append(further)
    return reached
