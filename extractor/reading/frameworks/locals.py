"""What a local name holds, or which parameter it is, in any grammar.

Languages keep only as much of this in a binding as their types need, so the tree fills the gaps.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.assignments import NAMES, Assignments, Reach, Write
from thrice.extractor.reading.frameworks.choices import Choices
from thrice.extractor.reading.nodes import value_at
from thrice.extractor.reading.records import ELEMENT, INSTANCE, NO_SYMBOL, SYMBOL, VARIABLE
from thrice.extractor.reading.scopes import Binding, look_up

_FIRST_INSIDE = ("parenthesized_expression", "await", "await_expression", "try_expression")
_LAST_INSIDE = ("argument", "value_argument", "attribute_argument", "reference_expression")
_NO_PARAMETERS = ("self_parameter", "keyword_separator", "positional_separator", "attribute_item")


class Locals:
    def __init__(self, expressions: Expressions, roots: Sequence[Node]) -> None:
        self.expressions = expressions
        self.declared = expressions.declared
        self.source = self.declared.source
        self.roots = roots
        self.assignments = Assignments(self.declared, roots)
        self.choices = Choices()
        # A reader may be run many times, and finding a node's parent is slow.
        self._parameters: dict[Node, tuple[Node, int] | None] = {}
        self._first_values: dict[Node, Node | None] = {}

    def item(self, node: Node) -> Node | None:
        """What a loop's variable holds in this run."""
        return None

    def bare(self, node: Node) -> Node:
        """An expression without what leaves its value alone: parentheses, `await`, `&`.

        While a reader explores, a loop's variable is one of the loop's items.
        """
        for _ in range(limits.EXPRESSION_DEPTH):
            if self.choices.is_exploring and (item := self.item(node)):
                node = item
                continue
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
        if node.type not in NAMES:
            return None
        binding = self._binding(self.declared.text(node), node.start_byte)
        return None if binding is None or binding.is_linked else binding

    def _binding(self, name: bytes, offset: int) -> Binding | None:
        return look_up(self.declared.scopes.at(offset), name, offset)

    def assigned(self, node: Node) -> Node | None:
        """The expression that gave a local, or any variable that is assigned again, its value."""
        if node.type not in NAMES:
            return None
        write = self.last_write(node)
        for _ in range(limits.EXPRESSION_DEPTH):
            # What is added to a list leaves it the same list.
            if write is None or not write.is_added:
                break
            write = self.last_write(write.name)
        if write is not None:
            return write.value
        if node not in self._first_values:
            self._first_values[node] = self._first_value(node)
        return self._first_values[node]

    def _first_value(self, node: Node) -> Node | None:
        binding = self.local(node)
        if binding is None or (binding.origin and ELEMENT in binding.origin.steps):
            return None
        origin = binding.origin
        if origin and isinstance(origin.value, Node) and INSTANCE not in origin.steps:
            return origin.value
        name = self.declared.text(node)
        offsets = self.assignments.offsets(name)
        last = bisect_right(offsets, node.start_byte)
        for offset in reversed(offsets[max(last - 2, 0) : last]):
            value = value_at(self.roots, offset)
            is_before = value is not None and value.end_byte <= node.start_byte
            # A name may be bound one byte past its value, as after the semicolon in Rust.
            ends = (value.end_byte, value.end_byte + 1) if value and is_before else ()
            if any(self._binding(name, end) is binding for end in ends):
                return value
        return None

    def constant(self, node: Node) -> Node | None:
        """The expression that one of this file's variables or fields is declared with."""
        draft = self.draft(self.expressions.term(node))
        origins = draft.origins if draft and draft.nature == VARIABLE else ()
        values = (it.value for it in origins if not it.steps and isinstance(it.value, Node))
        if (value := next(values, None)) is None and self.local(node) is None:
            reach = self.reach(node, 1)
            return reach.writes[-1].value if reach and reach.writes else None
        return value

    def reach(self, node: Node, least: int = 2) -> Reach | None:
        """The assignments that reach a name, if the file has at least so many to that name."""
        if node.type not in NAMES or self.assignments.count(self.declared.text(node)) < least:
            return None
        return self.assignments.reaching(node)

    def last_write(self, node: Node) -> Write | None:
        """For a variable that is assigned again, the assignment that this run takes to be last."""
        reach = self.reach(node, 1 if self.local(node) else 2)
        if reach is None or not reach.writes:
            return None
        if self._parameter(node) is not None:
            return self.choices.branch([*[None] * (not reach.is_certain), *reach.writes], reach)
        is_changed = len(self.assignments.of(node)) > 1
        return self.choices.branch(reach.writes, reach) if is_changed else None

    def parameter(self, node: Node) -> tuple[Node, int] | None:
        """The function whose parameter a name is, and its position after any receiver."""
        found = self._parameter(node) if node.type in NAMES else None
        return None if found is None or self.last_write(node) else found

    def _parameter(self, node: Node) -> tuple[Node, int] | None:
        if node not in self._parameters:
            self._parameters[node] = self._find_parameter(node)
        return self._parameters[node]

    def _find_parameter(self, node: Node) -> tuple[Node, int] | None:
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
            names = [self.declared.text(it) for it in parameter_names(listed)]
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


def parameter_names(listed: Node | None) -> list[Node]:
    names = [listed] if listed and not listed.named_child_count else []
    for it in listed.named_children if listed else ():
        if not it.is_extra and it.type not in _NO_PARAMETERS:
            first = (child for child in it.named_children if child.type in NAMES)
            named = it.child_by_field_name("pattern") or next(first, it)
            names += it.children_by_field_name("name") or [named]
    return names
