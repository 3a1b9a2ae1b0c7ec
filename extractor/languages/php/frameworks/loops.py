"""How PHP writes loops and literal arrays."""

from __future__ import annotations

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of


def _loop(view: Calls, word: Node) -> Loop | None:
    parts = children_of(word.parent)
    if word.parent is None or word.parent.type != "foreach_statement" or len(parts) < 2:
        return None
    over, target = parts[:2]
    entry = _entry(children_of(target) if target.type == "pair" else [target])
    return Loop(word.parent, over, entry.value, entry.key)


def _entry(parts: list[Node]) -> Entry:
    return Entry(parts[-1] if parts else None, parts[0] if len(parts) > 1 else None)


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    if node.type != "array_creation_expression":
        return None
    return [_entry(children_of(it)) for it in children_of(node)]


LOOP_SYNTAX = LoopSyntax(
    words=rb"foreach\b",
    loop=_loop,
    entries=_entries,
    subscripts={"subscript_expression": ("", "")},
)
