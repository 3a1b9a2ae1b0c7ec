"""Annotations of the repository's own that stand for Spring's, at any depth."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.reading.frameworks.records import Router
from thrice.extractor.services.network import Network

_DEPTH = 8


class Mapping(Struct, frozen=True):
    module: Module
    line: int
    methods: list[str]
    paths: list[str]


class Mark(Struct, frozen=True):
    """One use of an annotation, on a class or on its member."""

    holder: Symbol
    member: str
    annotation: str
    line: int
    values: dict[str, list[str]]


class Composed:
    def __init__(self, network: Network, declared: dict[str, dict[str, list[Mapping]]]) -> None:
        self._declared = declared
        self.marks: defaultdict[str, list[Mark]] = defaultdict(list)
        for module, note in network.notes("spring", "marked"):
            holder, key = network.symbol(module, note.term), network.key(module, note.router)
            if holder is not None and key is not None:
                member, *pairs = network.texts(module, note)
                values = defaultdict[str, list[str]](list)
                for name, value in zip(pairs[::2], pairs[1::2], strict=True):
                    values[name].append(value)
                self.marks[holder.id].append(Mark(holder, member, key[0], note.line, values))
        # For each annotation: its element, the one that this stands for, and its default values.
        self._aliases: defaultdict[str, list[list[str]]] = defaultdict(list)
        for annotation, texts in network.notes_on("spring", "alias"):
            self._aliases[annotation.id].append(texts)
        self.abstract = {it.id for it, _ in network.notes_on("spring", "abstract")}
        self._stereotypes = {
            key[0]
            for module, it in network.notes("spring", "stereotype")
            if (key := network.key(module, Router(it.term, "type")))
        }

    def annotations(self, holder: str, depth: int = 0) -> Iterator[str]:
        """The ids of those on a class, and of those on them."""
        for mark in self.marks.get(holder, ()) if depth < _DEPTH else ():
            if not mark.member and mark.annotation != holder:
                yield mark.annotation
                yield from self.annotations(mark.annotation, depth + 2)

    def is_controller(self, holder: str) -> bool:
        return not self._stereotypes.isdisjoint(self.annotations(holder))

    def mapping(self, mark: Mark, depth: int = 0) -> Mapping | None:
        """What a use of an annotation maps, with the values that it is given."""
        own = self._declared.get(mark.annotation, {}).get("", [])
        further = self.marks.get(mark.annotation, ()) if depth < _DEPTH else ()
        inner = (self.mapping(it, depth + 2) for it in further if not it.member)
        found = own[0] if own else next(filter(None, inner), None)
        if found is None:
            return None
        found = replace(found, module=mark.holder.module, line=mark.line)
        aliases = sorted(self._aliases[mark.annotation], key=lambda it: it[0] in mark.values)
        for name, target, *default in aliases:
            if values := [it for it in mark.values.get(name, default) if it]:
                is_path = target != "method"
                found = replace(found, paths=values) if is_path else replace(found, methods=values)
        return found
