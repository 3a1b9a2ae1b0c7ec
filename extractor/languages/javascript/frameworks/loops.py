"""A call in a loop over an array literal stands for one call for each item."""

from __future__ import annotations

from msgspec.structs import replace
from tree_sitter import Node

from thrice.extractor.languages.javascript.frameworks.values import entries, items, value_of
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import first_named

# A statement, a block and the loop or its callback.
_LEVELS = 3


def unrolled(scan: Scan, call: Invocation) -> list[Invocation]:
    is_named = bool(call.arguments) and "string" not in call.arguments[0].type
    loop = _loop_around(scan, call.node) if is_named else None
    if loop is None or value_of(scan, loop[1]).type != "array":
        return [call]
    variable, array = loop
    calls = [
        replace(call, arguments=[_filled(scan, it, variable, item) for it in call.arguments])
        for item in items(scan, array)
    ]
    return calls if any(it.arguments != call.arguments for it in calls) else [call]


def _loop_around(scan: Scan, node: Node) -> tuple[Node, Node] | None:
    """The variable or pattern of a `for ... of` or a `forEach`, and what it runs over."""
    for _ in range(_LEVELS):
        node = node.parent or node
        if node.type == "for_in_statement":
            left, operator, right = map(node.child_by_field_name, ("left", "operator", "right"))
            return (left, right) if left and right and operator and operator.type == "of" else None
        if listed := parameter_list(node):
            each = scan.call(node.parent and node.parent.parent)
            first = first_named(listed) or listed
            if each is None or each.name != "forEach" or each.receiver is None:
                return None
            return first.child_by_field_name("pattern") or first, each.receiver
    return None


def _filled(scan: Scan, argument: Node, variable: Node, item: Node) -> Node:
    name, written = scan.string(variable), scan.string(argument)
    if written == name:
        return item
    holder, _, key = written.rpartition(".")
    is_unpacked = not holder and key in map(scan.string, variable.named_children)
    return entries(scan, item).get(key, argument) if holder == name or is_unpacked else argument
