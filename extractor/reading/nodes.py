"""Small helpers for tree-sitter's nodes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node

Captures = dict[str, Node]
Marks = Mapping[str, list[Node]]


def first_named(node: Node) -> Node | None:
    """After a syntax error, even a child that the grammar requires may be absent."""
    return node.named_child(0) if node.named_child_count else None


def children_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [it for it in node.named_children if not it.is_extra]


def value_at(roots: Sequence[Node], start: int) -> Node | None:
    """The longest expression that starts at an offset."""
    node = node_at(roots, start, start + 1)
    for _ in range(limits.EXPRESSION_DEPTH):
        parent = node and node.parent
        if parent is None or parent.start_byte != start or parent.type == "expression_list":
            break
        node = parent
    return node if node is not None and node.start_byte == start else None


def node_at(roots: Sequence[Node], start: int, end: int) -> Node | None:
    """The smallest node that holds a range. A file that was parsed in pieces has several roots."""
    for root in roots:
        if root.start_byte <= start < root.end_byte:
            return root.descendant_for_byte_range(start, end)
    return None
