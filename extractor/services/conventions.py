"""What runs, or is reached, without a reference that says so.

The index holds none of this: only the few files that a walk meets are parsed again for it.
A language gives its own rules as `CONVENTIONS`, in `frameworks/conventions.py`.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, cast

from msgspec import Struct

from thrice.extractor.model.facts import ReferenceFact, SymbolFact
from thrice.extractor.model.language import language_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.services.call_graph import STORED, Graph

if TYPE_CHECKING:
    from thrice.extractor.native.core import Node

How = Literal[
    "call",
    "construction",
    "value_use",
    "type_use",
    "contains",
    "override",
    "callback",
    "association",
    "repository",
    "record",
    "member_of",
]


class WalkStep(Struct, frozen=True):
    """How a walk comes to `target`, and the line that shows it."""

    how: How
    target: str
    file: str
    line: int


def step_of(use: ReferenceFact) -> WalkStep:
    return WalkStep(cast(How, use.kind), use.target, use.file, use.line)


class File:
    def __init__(self, repo: str, path: str) -> None:
        from thrice.extractor.reading.grammar import grammar_of

        try:
            with open(os.path.join(repo, path), "rb") as stream:
                self.source = to_utf8(stream.read()) or b""
        except OSError:
            self.source = b""
        language = language_of(path)
        parsed = grammar_of(language).parse(self.source) if language and self.source else None
        self._roots = parsed.roots if parsed else []
        self._starts = [0, *(it.end() for it in re.finditer(b"\n", self.source))]

    def statement(self, offset: int, bodies: tuple[str, ...]) -> Node | None:
        """The node around an offset that lies directly in one of these types of node."""
        root = next((it for it in self._roots if it.start_byte <= offset < it.end_byte), None)
        node = root.descendant_for_byte_range(offset, offset + 1) if root else None
        while node and node.parent and node.parent.type not in bodies:
            node = node.parent
        return node

    def offset_of(self, symbol: SymbolFact) -> int:
        start = self._starts[min(symbol.line, len(self._starts)) - 1]
        name = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(symbol.name.encode()))
        found = name.search(self.source, start)
        return found.start() if found else start

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""

    def lines(self, node: Node) -> range:
        first, last = (bisect_right(self._starts, it) for it in node.byte_range)
        return range(first, last + 1)


class Conventions:
    """The rules of a language that has none of its own."""

    # The types of node that hold declarations.
    bodies: tuple[str, ...] = ()

    def __init__(self, graph: Graph, own_classes: list[str]) -> None:
        self.graph = graph
        # The handler's class and its bases.
        self.own_classes = own_classes
        self._files: dict[str, File] = {}
        self._declarations: dict[str, Node | None] = {}

    def around(self, handler: SymbolFact) -> Iterator[WalkStep]:
        """What the framework runs before or after a handler."""
        return iter(())

    def implied(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        """What a declaration leads to, apart from the uses that the facts give it."""
        if symbol.symbol_kind in STORED:
            yield from self.declared_with(symbol, self.declaration(symbol))

    def declared_with(self, symbol: SymbolFact, node: Node | None) -> Iterator[WalkStep]:
        """The facts give the uses in a declaration to the definition around it."""
        lines = self.file(symbol).lines(node) if node else range(symbol.line, symbol.line + 1)
        holder = self.graph.holder(symbol)
        source = holder.id if holder else symbol.parent
        return map(step_of, self.graph.uses_within(source, symbol.file, lines))

    def declaration(self, symbol: SymbolFact) -> Node | None:
        if self.bodies and symbol.id not in self._declarations:
            file = self.file(symbol)
            self._declarations[symbol.id] = file.statement(file.offset_of(symbol), self.bodies)
        return self._declarations.get(symbol.id)

    def file(self, symbol: SymbolFact) -> File:
        if symbol.file not in self._files:
            self._files[symbol.file] = File(self.graph.repo, symbol.file)
        return self._files[symbol.file]


def conventions_for(path: str) -> type[Conventions]:
    """The rules for a file's language."""
    language = language_of(path)
    try:
        rules = language.module("frameworks.conventions").CONVENTIONS if language else Conventions
    except ModuleNotFoundError:
        rules = Conventions
    return cast(type[Conventions], rules)
