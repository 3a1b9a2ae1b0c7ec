"""What a local name holds, or which parameter it is, in any grammar.

Languages keep only as much of this in a binding as their types need, so the tree fills the gaps.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import node_at, value_at
from thrice.extractor.reading.records import ELEMENT, INSTANCE, NO_SYMBOL, SYMBOL
from thrice.extractor.reading.scopes import Binding, look_up

_NAMES = ("identifier", "simple_identifier", "variable_name", "shorthand_property_identifier")
_FIRST_INSIDE = ("parenthesized_expression", "await", "await_expression", "try_expression")
_LAST_INSIDE = ("argument", "value_argument", "attribute_argument", "reference_expression")
_NO_PARAMETERS = ("self_parameter", "keyword_separator", "positional_separator", "attribute_item")
_ASSIGNMENT = rb"(?<![\w$.])([\w$]++) *+(?::[^=\n;]{1,80}+)?:?=(?![=>])\s{0,80}+"


class Locals:
    def __init__(self, expressions: Expressions, roots: Sequence[Node]) -> None:
        self.expressions = expressions
        self.declared = expressions.declared
        self.source = self.declared.source
        self.roots = roots

    def bare(self, node: Node) -> Node:
        """An expression without what leaves its value alone: parentheses, `await`, `&`."""
        for _ in range(limits.EXPRESSION_DEPTH):
            kind = node.type
            if not node.named_child_count:
                break
            if kind in _FIRST_INSIDE or kind in self.declared.syntax.wrappers:
                node = node.named_children[0]
            elif kind in _LAST_INSIDE or (
                kind == "unary_expression" and self.source.startswith(b"&", node.start_byte)
            ):
                node = node.named_children[-1]
            else:
                break
        return node

    def local(self, node: Node) -> Binding | None:
        """The binding of a name, if it is a local or a parameter."""
        if node.type not in _NAMES:
            return None
        binding = self._binding(self.declared.text(node), node.start_byte)
        return None if binding is None or binding.is_linked else binding

    def _binding(self, name: bytes, offset: int) -> Binding | None:
        return look_up(self.declared.scopes.at(offset), name, offset)

    def assigned(self, node: Node) -> Node | None:
        """The expression that gave a local its value."""
        binding = self.local(node)
        if binding is None or (binding.origin and ELEMENT in binding.origin.steps):
            return None
        origin = binding.origin
        if origin and isinstance(origin.value, Node) and INSTANCE not in origin.steps:
            return origin.value
        name = self.declared.text(node)
        offsets = self._assignments.get(name, [])
        last = bisect_right(offsets, node.start_byte)
        for offset in reversed(offsets[max(last - 2, 0) : last]):
            value = value_at(self.roots, offset)
            is_before = value is not None and value.end_byte <= node.start_byte
            # A name may be bound one byte past its value, as after the semicolon in Rust.
            ends = (value.end_byte, value.end_byte + 1) if value and is_before else ()
            if any(self._binding(name, end) is binding for end in ends):
                return value
        return None

    @cached_property
    def _assignments(self) -> dict[bytes, list[int]]:
        """Where the value starts in each assignment to a name."""
        offsets: dict[bytes, list[int]] = {}
        for found in re.finditer(_ASSIGNMENT, self.source):
            name = node_at(self.roots, *found.span(1))
            if name is not None and name.type in _NAMES:
                offsets.setdefault(found[1], []).append(found.end())
        return offsets

    def parameter(self, node: Node) -> tuple[Node, int] | None:
        """The function whose parameter a name is, and its position after any receiver."""
        binding, name = self.local(node), self.declared.text(node)
        if binding is None or self._is_receiver(binding, node.start_byte):
            return None
        function: Node | None = node
        for _ in range(limits.EXPRESSION_DEPTH):
            function = function and function.parent
            if function is None or function.end_byte <= binding.at:
                break
            listed = parameter_list(function)
            if listed is None:
                continue
            if (
                binding.at
                > (function.child_by_field_name("body") or function.children[-1]).start_byte
            ):
                break
            names = [self.declared.text(it) for it in _parameter_names(listed)]
            first = self._binding(names[0], node.start_byte) if names else None
            if first is not None and self._is_receiver(first, node.start_byte):
                del names[0]
            if name in names:
                return function, names.index(name)
        return None

    def _is_receiver(self, binding: Binding, offset: int) -> bool:
        receiver = self.declared.scopes.at(offset).receiver
        return binding.origin is None and bool(receiver) and binding.term == receiver

    def draft(self, term: int) -> Draft | None:
        """The definition in this file that a term names."""
        operation, number = self.declared.terms.parts(term)
        return self.declared.drafts[number] if operation == SYMBOL else None

    def number_of(self, definition: Node) -> int:
        """The number of the function or class that a node defines; NO_SYMBOL if it has no name."""
        name = definition.child_by_field_name("name")
        if name is None and definition.type.endswith("_declaration"):
            name = next((it for it in definition.children if it.type.endswith("identifier")), None)
        if name is not None:
            place = (self.declared.string(name), self.declared.line(name.start_byte))
            return self._numbers.get(place, NO_SYMBOL)
        # A literal is named by the variable that holds it.
        scope = self.declared.scopes.at(definition.start_byte)
        return scope.symbol if scope.end == definition.end_byte else NO_SYMBOL

    @cached_property
    def _numbers(self) -> dict[tuple[str, int], int]:
        drafts = enumerate(self.declared.drafts)
        return {(draft.name, line): number for number, draft in drafts for _, line in draft.sites}


def parameter_list(function: Node) -> Node | None:
    listed = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    if listed is None and function.type == "function_declaration":
        kotlin = (it for it in function.named_children if it.type == "function_value_parameters")
        return next(kotlin, None)
    return listed


def _parameter_names(listed: Node) -> list[Node]:
    names = [] if listed.named_child_count else [listed]
    for it in listed.named_children:
        if not it.is_extra and it.type not in _NO_PARAMETERS:
            first = (child for child in it.named_children if child.type in _NAMES)
            named = it.child_by_field_name("pattern") or next(first, it)
            names += it.children_by_field_name("name") or [named]
    return names
