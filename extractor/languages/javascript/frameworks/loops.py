"""How JavaScript writes loops and literal collections."""

from __future__ import annotations

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of


def _loop(view: Calls, word: Node) -> Loop | None:
    node = word.parent
    if node is not None and node.type == "for_in_statement":
        target, operator, over = map(node.child_by_field_name, ("left", "operator", "right"))
        if operator is not None and operator.type == "in":
            return over and Loop(node, over, None, target)
    else:
        call = view.call_of(word)
        node, over = (call.argument(0), call.receiver) if call else (None, None)
        listed = node and parameter_list(node)
        target = listed and (children_of(listed) or [listed])[0]
        target = target and (target.child_by_field_name("pattern") or target)
    if node is None or over is None or target is None:
        return None
    call, parts = view.call(over), children_of(target)
    if (
        call is not None
        and call.receiver is not None
        and call.name == "entries"
        and not call.arguments
    ):
        is_map = view.call(view.assigned(call.receiver) or view.constant(call.receiver))
        return Loop(node, call.receiver, target) if is_map else None
    if call is None or view.string(call.receiver) != "Object" or not call.arguments:
        return Loop(node, over, target)
    if call.name == "entries" and len(parts) == 2:
        return Loop(node, call.arguments[0], parts[1], parts[0])
    if call.name == "keys":
        return Loop(node, call.arguments[0], None, target)
    return Loop(node, call.arguments[0], target) if call.name == "values" else None


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    made = view.call(node) if node.type == "new_expression" else None
    if made is not None and made.name in ("Map", "Set") and made.arguments:
        node = made.arguments[0]
    if node.type == "array":
        return [Entry(None if it.type == "spread_element" else it) for it in children_of(node)]
    return list(map(_property, children_of(node))) if node.type == "object" else None


def _property(node: Node) -> Entry:
    if node.type == "spread_element":
        return Entry(None)
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node
    return Entry(node.child_by_field_name("value") or node, key)


LOOP_SYNTAX = LoopSyntax(
    words=rb"(?:for|forEach|map)(?= ?\()",
    loop=_loop,
    entries=_entries,
    members={"member_expression": ("object", "property")},
    subscripts={"subscript_expression": ("object", "index")},
)
