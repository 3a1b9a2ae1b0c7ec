"""Keep the linker's answers, such that none depends on which files were linked before.

Otherwise one file could not be linked alone. A term that needs itself is cut off, and where depends
on the term that was asked for first. So an answer that rests on a cut is provisional: it is
forgotten before the next file.
"""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from thrice.extractor.linking.module_cache import ModuleCache
from thrice.extractor.linking.referents import UNSETTLED, Lineage, Module, Referent, Symbol
from thrice.extractor.linking.resolver import EXTERNAL, Unit
from thrice.extractor.model import limits
from thrice.extractor.reading.records import CALL, MEMBER, SYMBOL

# How many of a file's failed terms are tried again. Each can cost the whole of its cycle.
_RETRIES = 64
# The most calls from one level of depth to the next.
_FRAMES_PER_LEVEL = 12


@contextmanager
def room_to_link() -> Iterator[None]:
    """Our limit on depth must be met before Python's."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(usual + _FRAMES_PER_LEVEL * limits.LINK_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


class Answers(ABC):
    def __init__(self, cache: ModuleCache) -> None:
        self._cache, self._exported, self._known_lineages = cache, cache.exported, cache.lineages
        self._depth = 0
        # The depth that the work in hand would have reached if no answer had been kept.
        self._deepest = 0
        self._cuts = 0
        self._provisional: dict[tuple[Module, int], Referent] = {}
        self._retried: set[tuple[Module, int]] = set()
        self._lineages: dict[str, Lineage] = {}

    @abstractmethod
    def member(self, holder: Referent, name: str) -> Referent: ...

    @abstractmethod
    def _evaluate(self, module: Module, operation: int, first: int, second: int) -> Referent: ...

    @abstractmethod
    def _find_lineage(self, symbol: Symbol) -> Lineage: ...

    @abstractmethod
    def _find_export(self, unit: Unit, name: str) -> Referent: ...

    def start_file(self, *, from_nothing: bool = False) -> None:
        self._forget_provisional()
        self._retried.clear()
        self._deepest = 0
        if from_nothing:
            self._cache.unload_all()

    def _forget_provisional(self) -> None:
        for module, term in self._provisional:
            module.heights[term] = 0
        self._provisional.clear()
        self._lineages.clear()

    def is_near_limit(self) -> bool:
        """Whether the limit on depth was met in this file, or would have been with less known."""
        return self._deepest >= limits.LINK_DEPTH

    def resolve(self, module: Module, term: int) -> Referent:
        referents = module.referents
        found, heights, depth = referents[term], module.heights, self._depth
        if found is not False:
            if depth + heights[term] > self._deepest:
                self._deepest = depth + heights[term]
            return found
        if heights[term] == UNSETTLED or depth >= limits.LINK_DEPTH:
            self._cuts += 1
            found = self._provisional.get((module, term))
            is_spent = (module, term) in self._retried or len(self._retried) >= _RETRIES
            if found is not None or depth or is_spent:
                return found
            # It may have failed only because it was met inside a cycle, so it is asked for itself.
            self._forget_provisional()
            self._retried.add((module, term))
        terms, at = module.terms, 3 * term
        operation, first = terms[at], terms[at + 1]
        # Most terms need no other, or only one that is known to be nothing of the repository's.
        if operation == SYMBOL:
            found, height = self.symbol(module, first), 1
        elif MEMBER <= operation <= CALL and ((it := referents[first]) is None or it is EXTERNAL):
            found, height = it if operation == MEMBER else None, heights[first] + 1
        else:
            heights[term] = UNSETTLED
            outer, cuts = self._deepest, self._cuts
            self._deepest = self._depth = depth + 1
            if operation != MEMBER:
                found = self._evaluate(module, operation, first, terms[at + 2])
            else:
                if it is False:
                    it = self.resolve(module, first)
                else:
                    self._deepest += heights[first]
                is_ours = it is not None and it is not EXTERNAL
                found = self.member(it, module.reading.names[terms[at + 2]]) if is_ours else it
            self._depth, height = depth, self._deepest - depth
            if outer > self._deepest:
                self._deepest = outer
            if cuts != self._cuts:
                self._provisional[module, term] = found
                return found
        referents[term] = found
        heights[term] = height if height < UNSETTLED else UNSETTLED - 1
        if depth + height > self._deepest:
            self._deepest = depth + height
        return found

    def symbol(self, module: Module, number: int) -> Symbol:
        symbol = module.symbols[number]
        if symbol is None:
            definition = module.reading.definitions[number]
            symbol = Symbol(module, number, definition, f"{module.path}:{definition.path}")
            module.symbols[number] = symbol
        return symbol

    def lineage(self, symbol: Symbol) -> Lineage:
        """Itself and its base classes, in the order that members are looked up."""
        depth = self._depth
        if known := self._known_lineages.get(symbol.id):
            if depth + known[1] > self._deepest:
                self._deepest = depth + known[1]
            return known[0]
        if symbol.id in self._lineages:
            self._cuts += 1
            return self._lineages[symbol.id]
        outer, cuts = self._deepest, self._cuts
        if not self._descend():
            return (symbol,)
        self._deepest = self._depth
        self._lineages[symbol.id] = (symbol,)  # A base that is looked up in the class finds this.
        found = self._find_lineage(symbol)
        if cuts == self._cuts:
            self._known_lineages[symbol.id] = (found, self._deepest - depth)
            del self._lineages[symbol.id]
        else:
            self._lineages[symbol.id] = found
        self._depth, self._deepest = depth, max(outer, self._deepest)
        return found

    def exported(self, unit: Unit, name: str) -> Referent:
        key, depth, outer = (unit, name), self._depth, self._deepest
        if known := self._exported.get(key):
            found, height = known
        else:
            cuts, self._deepest = self._cuts, depth
            found = self._find_export(unit, name)
            height = self._deepest - depth
            if cuts == self._cuts:
                self._exported[key] = (found, height)
        self._deepest = outer if outer > depth + height else depth + height
        return found

    def _descend(self) -> bool:
        """Go one level down, unless that is too deep."""
        if self._depth >= limits.LINK_DEPTH:
            self._cuts += 1
            return False
        self._depth += 1
        self._deepest = max(self._deepest, self._depth)
        return True
