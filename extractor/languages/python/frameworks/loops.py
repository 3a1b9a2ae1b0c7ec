"""How Python writes loops and literal collections."""

from __future__ import annotations

from msgspec.structs import replace

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of

_COPIES = ("list", "tuple", "sorted", "reversed", "set")


def _loop(view: Calls, word: Node) -> Loop | None:
    head = word.parent
    target, over = (head and head.child_by_field_name(it) for it in ("left", "right"))
    if head is None or target is None or over is None:
        return None
    node = head if head.type == "for_statement" else head.parent or head
    call, parts = view.call(over), children_of(target)
    if call is not None and call.receiver is not None and not call.arguments:
        if call.name == "items" and len(parts) == 2:
            return Loop(node, call.receiver, parts[1], parts[0])
        if call.name == "values":
            return Loop(node, call.receiver, target)
        return Loop(node, call.receiver, None, target) if call.name == "keys" else None
    if call is not None and call.name == "enumerate" and call.arguments and len(parts) == 2:
        return Loop(node, call.arguments[0], parts[1])
    if call is not None and call.name == "zip" and len(parts) == len(call.arguments) > 1:
        first, *rest = (Loop(node, *it) for it in zip(call.arguments, parts, strict=True))
        return replace(first, beside=tuple(rest))
    return Loop(node, over, target, takes_keys=True)


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    if node.type in ("list", "tuple", "set", "expression_list"):
        return [Entry(None if it.type == "list_splat" else it) for it in children_of(node)]
    if node.type == "dictionary":
        pairs = children_of(node)
        return [Entry(*map(it.child_by_field_name, ("value", "key"))) for it in pairs]
    call = view.call(node)
    if call is not None and call.name in _COPIES and len(call.arguments) == 1:
        return _entries(view, call.arguments[0])
    # A record, such as a dataclass, keeps its keyword arguments as its fields.
    listed = children_of(node.child_by_field_name("arguments")) if call else []
    is_record = call is not None and (call.name == "dict" or call.name[:1].isupper())
    if is_record and listed and all(it.type == "keyword_argument" for it in listed):
        return [Entry(*map(it.child_by_field_name, ("value", "name"))) for it in listed]
    return None


LOOP_SYNTAX = LoopSyntax(
    words=rb"for\b",
    loop=_loop,
    entries=_entries,
    members={"attribute": ("object", "attribute")},
    subscripts={"subscript": ("value", "subscript")},
)
