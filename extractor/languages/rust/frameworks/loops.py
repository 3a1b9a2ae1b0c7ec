"""How Rust writes loops and literal collections."""

from __future__ import annotations

from thrice.extractor.languages.rust.frameworks.tokens import macro_name, split
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of

_SAME_ITEMS = ("iter", "into_iter", "copied", "cloned")


def _loop(view: Calls, word: Node) -> Loop | None:
    node = word.parent
    if node is None or node.type != "for_expression":
        return None
    target, over = map(node.child_by_field_name, ("pattern", "value"))
    while (call := view.call(over)) and call.name in _SAME_ITEMS:
        over = call.receiver
    if target is not None and target.type == "reference_pattern":
        target = target.named_children[-1]
    return over and Loop(node, over, target)


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    if node.type in ("array_expression", "tuple_expression"):
        return list(map(Entry, children_of(node)))
    if node.type == "struct_expression":
        fields = children_of(node.child_by_field_name("body"))
        return [Entry(*map(it.child_by_field_name, ("value", "field"))) for it in fields]
    if node.type == "macro_invocation" and macro_name(view.expressions, node) == "vec":
        node = node.children[-1]
    if node.type != "token_tree":
        return None
    return [Entry(it[0] if len(it) == 1 else None) for it in split(node)]


LOOP_SYNTAX = LoopSyntax(
    words=rb"for\b",
    loop=_loop,
    entries=_entries,
    members={"field_expression": ("value", "field")},
)
