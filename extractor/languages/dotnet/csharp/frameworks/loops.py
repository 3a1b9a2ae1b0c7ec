"""How C# writes loops and literal collections."""

from __future__ import annotations

from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of

_LISTS = ("collection_expression", "initializer_expression", "tuple_expression")
_ELEMENTS = ("collection_element", "expression_element", "argument")


def _loop(view: Calls, word: Node) -> Loop | None:
    node = word.parent
    over = node and node.child_by_field_name("right")
    return node and over and Loop(node, over, node.child_by_field_name("left"))


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    listed = node if node.type in _LISTS else child_of_type(node, "initializer_expression")
    return None if listed is None else list(map(_entry, children_of(listed)))


def _entry(node: Node) -> Entry:
    key = node.child_by_field_name("name") if node.type == "argument" else None
    while node.type in _ELEMENTS and node.named_child_count:
        node = node.named_children[-1]
    if node.type == "assignment_expression":
        return Entry(*map(node.child_by_field_name, ("right", "left")))
    return Entry(None if node.type == "spread_element" else node, key)


LOOP_SYNTAX = LoopSyntax(
    words=rb"foreach\b",
    loop=_loop,
    entries=_entries,
    members={"member_access_expression": ("expression", "name")},
)
