"""Walk from a handler to all that it reaches, nearest first."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.services.call_graph import CALLABLE, STORED, Graph
from thrice.extractor.services.conventions import WalkStep, conventions_for, step_of

_CONSTRUCTORS = ("<init>", "__init__", "initialize", "constructor", "__construct")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")

Path = tuple[WalkStep, ...]


class Reach(Struct, frozen=True, kw_only=True):
    # The shortest path to each symbol, and the most telling one to each model.
    symbols: dict[str, Path]
    models: dict[str, Path]
    cut_short: bool


class Walk:
    def __init__(self, graph: Graph, handler: SymbolFact, method: str) -> None:
        self._graph, self._handler, self._method = graph, handler, method.lower()
        self._is_class = handler.symbol_kind not in (*CALLABLE, *STORED)
        self._own_classes = graph.lineage(handler.id if self._is_class else handler.parent)
        self._conventions = conventions_for(handler.file)(graph, self._own_classes)

    def reach(self, depth: int | None) -> Reach:
        paths: dict[str, Path] = {self._handler.id: ()}
        models: dict[str, Path] = {}
        pending, cut_short = deque([self._handler]), False
        while pending:
            symbol = pending.popleft()
            for step in self._steps(symbol):
                target, path = self._graph.symbols.get(step.target), (*paths[symbol.id], step)
                if target is None or (target.test and not self._handler.test):
                    continue
                if depth is not None and len(path) > depth:
                    cut_short |= target.id not in paths
                    continue
                for witness in self._to_model(target, path):
                    known = models.setdefault(witness[-1].target, witness)
                    if _weakness(witness) < _weakness(known):
                        models[witness[-1].target] = witness
                if target.id not in paths:
                    paths[target.id] = path
                    pending.append(target)
        return Reach(symbols=paths, models=models, cut_short=cut_short)

    def _to_model(self, symbol: SymbolFact, path: Path) -> Iterator[Path]:
        holder = self._graph.holder(symbol)
        if symbol.id in self._graph.tables:
            yield path
        elif holder and holder.id in self._graph.tables and path[-1].how != "override":
            yield (*path, WalkStep("member_of", holder.id, symbol.file, symbol.line))

    def _steps(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        graph = self._graph
        if symbol is self._handler and self._is_class:
            yield from self._of_class_handler()
        elif symbol.symbol_kind in (*CALLABLE, *STORED):
            # A class's own uses are those of all its fields, so it is entered only by a member.
            for use in graph.uses.get(symbol.id, ()):
                yield step_of(use)
                if use.kind == "construction" and (made := self._constructor(use.target)):
                    yield WalkStep("call", made.id, use.file, use.line)
            yield from self._inside(symbol)
            yield from self._overrides(symbol)
        yield from self._conventions.implied(symbol)
        if symbol is self._handler:
            yield from self._conventions.around(symbol)

    def _of_class_handler(self) -> Iterator[WalkStep]:
        """All of it but the methods for other verbs."""
        others = [it for it in _VERBS if it != self._method and self._method in _VERBS]
        yield from map(step_of, self._graph.uses.get(self._handler.id, ()))
        seen = set(others)
        for member in (it for c in self._own_classes for it in self._graph.members.get(c, ())):
            if member.name.lower() not in seen:
                seen.add(member.name.lower())
                yield WalkStep("contains", member.id, member.file, member.line)

    def _constructor(self, identity: str) -> SymbolFact | None:
        members = self._graph.members.get(identity, ())
        declared = next((it for it in members if it.symbol_kind == "constructor"), None)
        return declared or self._graph.member(self._graph.lineage(identity), *_CONSTRUCTORS)

    def _inside(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        """Nested functions, and the methods of local and anonymous classes."""
        for member in self._graph.members.get(symbol.id, ()):
            if member.symbol_kind in CALLABLE:
                yield WalkStep("contains", member.id, member.file, member.line)
            elif member.symbol_kind not in STORED:
                yield from self._inside(member)

    def _overrides(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        if symbol.symbol_kind not in CALLABLE or symbol.name in _CONSTRUCTORS:
            return
        heirs = self._graph.heirs(symbol.parent)
        if symbol.parent in self._own_classes:
            # Here the object is known to be the handler's own.
            heirs = [it for it in heirs if it in self._own_classes]
        for heir in heirs:
            if found := self._graph.member([heir], symbol.name):
                yield WalkStep("override", found.id, found.file, found.line)


def _weakness(witness: Path) -> tuple[bool, int]:
    """A model that is only the type of something says the least about a query."""
    return witness[-1].how in ("type_use", "record"), len(witness)
