"""How Java and Kotlin write loops and literal collections."""

from __future__ import annotations

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of, first_named

_MAKERS = ("List.of", "Set.of", "Arrays.asList", ".listOf", ".setOf", ".arrayOf")


def _loop(view: Calls, word: Node) -> Loop | None:
    node, parts = word.parent, children_of(word.parent)
    if node is not None and node.type == "enhanced_for_statement":
        over = node.child_by_field_name("value")
        return over and Loop(node, over, node.child_by_field_name("name"))
    if node is None or len(parts) < 2 or parts[0].type != "variable_declaration":
        return None
    return Loop(node, parts[1], first_named(parts[0]))


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    if call := view.call(node):
        is_made = f"{view.string(call.receiver)}.{call.name}" in _MAKERS
        return list(map(Entry, call.arguments)) if is_made else None
    listed = node.child_by_field_name("value") if node.type == "array_creation_expression" else node
    is_listed = listed is not None and listed.type == "array_initializer"
    return list(map(Entry, children_of(listed))) if is_listed else None


LOOP_SYNTAX = LoopSyntax(words=rb"for\b", loop=_loop, entries=_entries)
