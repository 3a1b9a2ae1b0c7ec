"""Spell types in one way, so that the resolver can compare methods across files."""

import re

from thrice.extractor.languages.go.nodes import Slot, slots
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer

_DEEPEST = 8
_NOISE = re.compile(r"/\*.*?\*/|//[^\n]*|\s+", re.DOTALL)


def signature(declarer: Declarer, taken: list[Slot], given: list[Slot], depth: int = 0) -> str:
    """The types of the parameters and the results, without their names."""
    lists = (
        ",".join(
            ("..." if declaration.type[0] == "v" else "") + spelling(declarer, declared, depth)
            for declaration, _, declared in side
        )
        for side in (taken, given)
    )
    return "({})({})".format(*lists)


def spelling(declarer: Declarer, node: Node | None, depth: int = 0) -> str:
    if node is None or depth > _DEEPEST:
        return "?"
    text = declarer.string(node)
    if "(" not in text:
        return _NOISE.sub("", text.replace("chan ", "chan:")) if " " in text else text
    if node.type == "function_type":
        taken, given = (slots(node.child_by_field_name(it)) for it in ("parameters", "result"))
        return "func" + signature(declarer, taken, given, depth + 1)
    return ":".join(spelling(declarer, child, depth + 1) for child in node.children)
