"""Which of the assignments to a local can have been the last one, at a given place."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.rules import Branching
from thrice.extractor.reading.scopes import Binding

# Of a name that is assigned more often, only the nearest assignments are looked at.
_NEAREST = 16


class _Branch(Struct, frozen=True, gc=False):
    """A part of a statement that may not run."""

    part: range
    statement: range
    is_loop: bool
    # Whether the other parts of the statement do not run if this one does.
    is_exclusive: bool
    # Whether nothing after the statement runs if this part does.
    exits: bool


class Reaching:
    def __init__(self, rules: Branching) -> None:
        self._rules = rules
        self._kinds = rules.choices | rules.loops | rules.others | rules.functions
        self._branches: dict[int, list[_Branch]] = {}

    def at(
        self, bindings: Sequence[Binding], current: Binding, offset: int, runs_later: bool
    ) -> list[Binding]:
        """`current` is the last binding before the offset, which may be in an inner function."""
        index = next((n for n, it in enumerate(bindings) if it is current), None)
        if index is None or current.at > offset:
            return [current]
        found, certain = [], -1
        later = list(bindings[index + 1 : index + _NEAREST])
        for binding in reversed(bindings[max(index - _NEAREST, 0) : index + 1]):
            left = [it for it in self._around(binding) if offset not in it.part]
            if any(it.exits for it in left):
                continue
            if any(it.is_exclusive and offset in it.statement for it in left):
                later.append(binding)
                continue
            found.append(binding)
            if not left and not binding.keeps_earlier:
                certain = binding.at
                break
        # A loop brings later assignments back, unless it assigns to the name again first.
        for binding in later:
            loops = (it.part for it in self._around(binding) if it.is_loop)
            if runs_later or any(offset in it and certain < it.start for it in loops):
                found.append(binding)
        return found or [current]

    def _around(self, binding: Binding) -> list[_Branch]:
        node = binding.origin and binding.origin.value
        # A parameter and its default are bound at 0.
        if not binding.at or not isinstance(node, Node):
            return []
        if node.id not in self._branches:
            self._branches[node.id] = self._climb(node)
        return self._branches[node.id]

    def _climb(self, node: Node) -> list[_Branch]:
        rules, found = self._rules, []
        for _ in range(limits.EXPRESSION_DEPTH):
            if (parent := node.parent) is None:
                break
            kind = parent.type
            if kind in self._kinds and node != parent.child_by_field_name("condition"):
                is_exclusive = kind in rules.choices
                exits = is_exclusive and ends_early(node, rules)
                spans = range(*node.byte_range), range(*parent.byte_range)
                found.append(_Branch(*spans, kind in rules.loops, is_exclusive, exits))
                if kind in rules.functions:
                    break
            node = parent
        return found


def ends_early(block: Node | None, rules: Branching) -> bool:
    """Whether a block's last statement leaves the function."""
    for _ in range(3):
        if block is None or block.type in rules.exits:
            break
        is_plain = block.type not in rules.choices and block.type not in rules.loops
        count = block.named_child_count if is_plain else 0
        block = block.named_child(count - 1) if count else None
    return block is not None and block.type in rules.exits
