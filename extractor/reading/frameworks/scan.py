"""What a framework's reader is given: one parsed file with its names bound, and its wiring."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.names import written_name
from thrice.extractor.reading.frameworks.recorder import Recorder
from thrice.extractor.reading.frameworks.records import RESULT, Router, Wiring
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import (
    CALL,
    FUNCTION,
    IMPORT,
    LITERAL,
    NO_SYMBOL,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK


class Scan(Recorder):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], language: Language) -> None:
        super().__init__(expressions, roots, language)
        self._values: dict[Node, Router] = {}
        # The routers of locals whose value is not known, by binding.
        self._unset: dict[int, Router] = {}

    def term(self, node: Node | None) -> int:
        return self.expressions.term(node)

    def enclosing(self, node: Node) -> int:
        """The term of the innermost definition around a node."""
        owner = self.owner(node)
        return UNKNOWN if owner == NO_SYMBOL else self.declared.drafts[owner].term

    def defined(self, definition: Node) -> int:
        """The term of the function or class that a node defines."""
        number = self.number_of(definition)
        return UNKNOWN if number == NO_SYMBOL else self.declared.drafts[number].term

    def written(self, term: int) -> str:
        """A term's dotted name, from its import on. An instance has its class's: `httpx.Client`."""
        terms = self.declared.terms
        return written_name(term, terms.parts, terms.name, self.declared.imports)

    def imports(self, *packages: str) -> bool:
        """Whether the file imports one of these, or something inside one."""
        inside = tuple(package + mark for package in packages for mark in "./:\\")
        specifiers = (it.specifier for it in self.declared.imports)
        return any(it in packages or it.startswith(inside) for it in specifiers)

    def imported(self, specifier: str, name: str, node: Node) -> int:
        """The term of something that a string names. It makes no import fact."""
        return self.declared.add_import(specifier, name, node.start_byte, implied=True)

    def router(self, node: Node) -> Router:
        """The router or client that an expression stands for.

        Any expression has one, and a variable, field or result shares that of its value.
        """
        node = self._source_of(node)
        if (binding := self.local(node)) is None:
            term = self.term(node)
            return Router(term) if term > LITERAL and self._is_name(node) else self.value(node)
        if parameter := self.parameter(node):
            return self.received(*parameter)
        if self._is_receiver(binding, node.start_byte):
            return Router(self.term(node))
        return self._unset.setdefault(id(binding), Router(UNKNOWN, f"@{node.start_byte}"))

    def received(self, function: Node, position: int) -> Router:
        """A parameter of a function, which is given by its definition, its literal or its name."""
        function = self._source_of(function)
        if parameter_list(function) is None and (term := self.term(function)):
            return Router(term, f"#{position}")
        term = self.defined(function)
        return Router(term, f"#{position}" if term else f"@{function.start_byte}#{position}")

    def returned(self, node: Node) -> None:
        """Record that an expression is its function's result. A `return` needs no such call."""
        if function := self.enclosing(node):
            self.add_alias(Router(function, RESULT), self.router(node))

    def value(self, node: Node) -> Router:
        """The new router that this expression makes. Unlike `router`, it follows no name."""
        router = self._values.get(node)
        if router is None:
            router = Router(UNKNOWN, f"@{node.start_byte}-{node.end_byte}")
            self._values[node] = router
            operation, callee = self.declared.terms.parts(self.term(node))
            if operation == CALL:
                self.wiring.results.append((router, callee))
        return router

    def finish(self) -> Wiring:
        """Tie each variable, field and result to the router that is its value."""
        if not self._values:
            return self.wiring
        same = self.wiring.same
        for draft in self.declared.drafts:
            holder = Router(draft.term, RESULT if draft.nature == FUNCTION else "")
            for origin in draft.origins if draft.nature in (VARIABLE, FUNCTION) else ():
                if isinstance(origin.value, Node) and (value := self._made(origin.value)):
                    same.append((holder, value))
        for word in self.words(rb"return\b"):
            result = word.next_named_sibling
            if result is not None and result.type in ("expression_list", "argument_list"):
                result = first_named(result)
            if result is not None and self._made(result) and self._returns_from_owner(word):
                self.returned(result)
        for node, value in list(self._values.items()):
            target = _assigned_to(node)
            if target is not None and self.local(target) is None and (term := self.term(target)):
                same.append((Router(term), value))
        return self.wiring

    def _returns_from_owner(self, word: Node) -> bool:
        scope = self.declared.scopes.at(word.start_byte)
        while scope.parent is not None and scope.owner == scope.parent.owner:
            if scope.sort != BLOCK:
                return False
            scope = scope.parent
        return scope.parent is not None

    def _source_of(self, node: Node) -> Node:
        """The expression that a local's value comes from, or else the node itself."""
        for _ in range(limits.EXPRESSION_DEPTH):
            node = self.bare(node)
            value = self.assigned(node)
            if value is None or self.parameter(node):
                break
            node = value
        return node

    def _made(self, node: Node) -> Router | None:
        return self._values.get(node) or self._values.get(self._source_of(node))

    def _is_name(self, node: Node) -> bool:
        """Whether the expression names something that exists, rather than making a value."""
        if self.source[node.end_byte - 1 : node.end_byte] not in b")]}":
            return "call" not in node.type or not node.child_by_field_name("arguments")
        return self.declared.terms.parts(self.term(node))[0] == IMPORT


def _assigned_to(value: Node) -> Node | None:
    """The target of the assignment that a value is the right side of."""
    parent = value.parent
    if parent is not None and parent.type == "expression_list":
        value, parent = parent, parent.parent
    if parent is None or parent.child_by_field_name("right") != value:
        return None
    target = parent.child_by_field_name("left") if "assignment" in parent.type else None
    return first_named(target) if target and target.type == "expression_list" else target
