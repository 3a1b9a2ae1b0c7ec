"""The facts of one repository, arranged for walking forwards."""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from thrice.extractor.model.facts import ReferenceFact, SymbolFact
from thrice.extractor.model.service_facts import TableFact, facts_of_kind

CALLABLE: Final = ("function", "method", "constructor", "property", "macro")
STORED: Final = ("field", "variable")


class Graph:
    def __init__(self, repo: str, facts: bytes) -> None:
        self.repo = repo
        self.symbols: dict[str, SymbolFact] = {}
        self.members: defaultdict[str, list[SymbolFact]] = defaultdict(list)
        for symbol in facts_of_kind(facts, "symbol", SymbolFact):
            if self.symbols.setdefault(symbol.id, symbol) is symbol:
                self.members[symbol.parent].append(symbol)
        self.uses: defaultdict[str, list[ReferenceFact]] = defaultdict(list)
        for use in facts_of_kind(facts, "(?:call|construction|value_use|type_use)", ReferenceFact):
            self.uses[use.source].append(use)
        self._bases: defaultdict[str, list[str]] = defaultdict(list)
        self._heirs: defaultdict[str, list[str]] = defaultdict(list)
        for it in facts_of_kind(facts, "(?:inheritance|implementation)", ReferenceFact):
            if not it.test:
                self._bases[it.source].append(it.target)
                self._heirs[it.target].append(it.source)
        self.tables = {it.model: it for it in facts_of_kind(facts, "table", TableFact)}

    def holder(self, symbol: SymbolFact) -> SymbolFact | None:
        """The definition around a symbol. A class holds what its singleton does."""
        parent = self.symbols.get(symbol.parent)
        return self.holder(parent) if parent and parent.symbol_kind == "singleton" else parent

    def lineage(self, identity: str) -> list[str]:
        """A class, then its bases, the last declared first."""
        return _closure(identity, self._bases)

    def heirs(self, identity: str) -> list[str]:
        return _closure(identity, self._heirs)[1:]

    def member(self, classes: list[str], *names: str) -> SymbolFact | None:
        """The first method of these classes that has one of the names."""
        members = (it for holder in classes for it in self.members.get(holder, ()))
        return next((it for it in members if it.name in names and it.symbol_kind in CALLABLE), None)

    def uses_within(self, source: str, file: str, lines: range) -> list[ReferenceFact]:
        return [it for it in self.uses.get(source, ()) if it.file == file and it.line in lines]


def _closure(start: str, edges: dict[str, list[str]]) -> list[str]:
    found: dict[str, None] = {}
    pending = [start]
    while pending:
        if (it := pending.pop()) not in found:
            found[it] = None
            pending += edges.get(it, ())
    return list(found)
