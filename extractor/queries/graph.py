"""facts.jsonl as the queries see it. Only the lines that a question needs are decoded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Final, get_args

from msgspec import Struct, json

from thrice.extractor.model.facts import ReferenceKind, RelationFact, SymbolFact, UnresolvedFact

if TYPE_CHECKING:
    from thrice.extractor.model.service_facts import RouteFact

_REFERENCE_KINDS: Final = frozenset(get_args(ReferenceKind))
POSSIBLE: Final = "possible_use"
_SYMBOL = b'{"kind":"symbol"'


class Use(Struct, frozen=True, gc=False):
    """What a reference and an import have in common. Any fact can be decoded as one."""

    kind: str
    file: str
    line: int
    name: str = ""
    source: str = ""
    target: str | None = None
    test: bool = False


class Named(Struct, frozen=True):
    """The symbols that have one name, and the uses of any of them, in the order of the facts."""

    symbols: list[SymbolFact]
    uses: list[Use]


_decode_use = json.Decoder(Use).decode
_decode_symbol = json.Decoder(SymbolFact).decode


class Graph:
    def __init__(self, facts: bytes) -> None:
        self.facts = facts
        self._named: dict[str, Named] = {}
        # What `family.py` has worked out: by a symbol's id, those whose uses can reach it.
        self.stand_ins: dict[str, list[str]] | None = None

    def named(self, name: str) -> Named:
        if name not in self._named:
            found = self._named[name] = Named([], [])
            for line in self._lines_with(b',"name":%b,' % json.encode(name)):
                if line.startswith(_SYMBOL):
                    found.symbols.append(_decode_symbol(line))
                elif (use := _decode_use(line)).kind in _REFERENCE_KINDS:
                    found.uses.append(use)
        return self._named[name]

    def symbol(self, identity: str) -> SymbolFact | None:
        lines = self._lines_with(b',"id":%b,"qualified_name":' % json.encode(identity))
        return next(map(_decode_symbol, lines), None)

    def unresolved(self, name: str) -> dict[str, int]:
        """For each file, how many uses of this name could not be worked out."""
        return {it.file: it.names[name] for it in self._unresolved if name in it.names}

    @cached_property
    def components(self) -> list[SymbolFact]:
        return list(map(_decode_symbol, self._lines_with(b'"symbol_kind":"component"')))

    @cached_property
    def constructors(self) -> list[SymbolFact]:
        return list(map(_decode_symbol, self._lines_with(b'"symbol_kind":"constructor"')))

    @cached_property
    def members(self) -> list[SymbolFact]:
        """The methods and properties, which can override each other."""
        kinds = (b'"symbol_kind":"method"', b'"symbol_kind":"property"')
        return [_decode_symbol(line) for kind in kinds for line in self._lines_with(kind)]

    @cached_property
    def interfaces(self) -> set[str]:
        """The ids of the interfaces, and of the types that are only aliases."""
        kinds = (b'"symbol_kind":"interface"', b'"symbol_kind":"type"')
        return {_decode_symbol(line).id for kind in kinds for line in self._lines_with(kind)}

    def relations(self, name: str) -> list[Use]:
        """The possible uses of the symbols of one name, and the facts that tie two of them."""
        return self._relations.get(name, [])

    @cached_property
    def ties(self) -> list[Use]:
        return [it for named in self._relations.values() for it in named if it.kind != POSSIBLE]

    @cached_property
    def _relations(self) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for it in map(json.Decoder(RelationFact).decode, self._lines_with(b'","other":"')):
            use = Use(it.kind, it.file, it.line, it.name, it.symbol, it.other, it.test)
            found.setdefault(it.name, []).append(use)
        return found

    @cached_property
    def routes(self) -> list[RouteFact]:
        from thrice.extractor.model.service_facts import RouteFact, facts_of_kind

        return facts_of_kind(self.facts, "route", RouteFact)

    @cached_property
    def hierarchy(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """By the id of a type: those that it extends or implements, and those that do so to it."""
        bases: dict[str, list[str]] = {}
        heirs: dict[str, list[str]] = {}
        for start in (b'{"kind":"inheritance"', b'{"kind":"implementation"'):
            for use in map(_decode_use, self._lines_with(start)):
                bases.setdefault(use.source, []).append(use.target or "")
                heirs.setdefault(use.target or "", []).append(use.source)
        return bases, heirs

    @cached_property
    def users(self) -> dict[str, list[Use]]:
        """By the id of a symbol, its uses and possible uses; by the path of a file, its imports."""
        users: dict[str, list[Use]] = defaultdict(list)
        possible = [it for named in self._relations.values() for it in named if it.kind == POSSIBLE]
        for use in chain(self._every_fact, possible):
            if use.target and use.kind != "link":
                users[use.target].append(use)
        return dict(users)

    @cached_property
    def _every_fact(self) -> list[Use]:
        return json.Decoder(Use).decode_lines(self.facts)

    @cached_property
    def _unresolved(self) -> list[UnresolvedFact]:
        lines = self._lines_with(b'{"kind":"unresolved"')
        return list(map(json.Decoder(UnresolvedFact).decode, lines))

    def _lines_with(self, needle: bytes) -> Iterator[bytes]:
        # Quotes inside a JSON string are escaped, so a quoted search text only matches keys.
        facts, end = self.facts, 0
        while (found := facts.find(needle, end)) >= 0:
            start, end = facts.rfind(b"\n", 0, found) + 1, facts.index(b"\n", found)
            yield facts[start:end]


class LoadedGraph(Graph):
    """For many questions: all is decoded at once, so that none has to search the file."""

    def __init__(self, facts: bytes) -> None:
        super().__init__(facts)
        named: dict[str, Named] = defaultdict(lambda: Named([], []))
        self._symbols: dict[str, SymbolFact] = {}
        for symbol in map(_decode_symbol, self._lines_with(_SYMBOL)):
            named[symbol.name].symbols.append(symbol)
            self._symbols.setdefault(symbol.id, symbol)
        for use in self._every_fact:
            if use.kind in _REFERENCE_KINDS:
                named[use.name].uses.append(use)
        self._named = dict(named)
        _ = self.components, self.constructors, self.hierarchy, self.users, self._unresolved
        _ = self.members, self.ties, self.interfaces

    def named(self, name: str) -> Named:
        return self._named.get(name) or Named([], [])

    def symbol(self, identity: str) -> SymbolFact | None:
        return self._symbols.get(identity)
