"""How Go writes loops and literal collections."""

from __future__ import annotations

from thrice.extractor.languages.go.nodes import core
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls
from thrice.extractor.reading.frameworks.loops import Entry, Loop, LoopSyntax
from thrice.extractor.reading.nodes import children_of, first_named

_NESTING = 4


def _loop(view: Calls, word: Node) -> Loop | None:
    clause = word.parent
    over = clause and clause.child_by_field_name("right")
    if clause is None or clause.parent is None or over is None:
        return None
    names: list[Node | None] = [*children_of(clause.child_by_field_name("left")), None, None]
    return Loop(clause.parent, over, names[1], names[0])


def _entries(view: Calls, node: Node) -> list[Entry] | None:
    body = node.child_by_field_name("body") if node.type == "composite_literal" else node
    if body is None or body.type != "literal_value":
        return None
    fields = iter(_fields(view, _type_of(view, body)))
    return [
        Entry(*(first_named(part) for part in children_of(it)[::-1]))
        if it.type == "keyed_element"
        else Entry(first_named(it), next(fields, None))
        for it in children_of(body)
    ]


def _type_of(view: Calls, body: Node, depth: int = 0) -> Node | None:
    """A literal inside another may leave its type out."""
    above = body.parent
    if above is None or above.type == "composite_literal":
        return _underlying(view, above and above.child_by_field_name("type"))
    while above is not None and above.type in ("literal_element", "keyed_element"):
        above = above.parent
    outer = _type_of(view, above, depth + 1) if above and depth < _NESTING else None
    inner = outer and (outer.child_by_field_name("element") or outer.child_by_field_name("value"))
    return _underlying(view, inner)


def _underlying(view: Calls, written: Node | None) -> Node | None:
    """For the name of a type of this file, what it is declared as."""
    name = core(written) if written and written.type == "pointer_type" else written
    if name is None or name.type != "type_identifier":
        return name
    for word in view.words(rb"\b(%b) ++(?:struct\b|\[)" % view.declared.text(name)):
        if word.parent is not None and word.parent.type == "type_spec":
            return word.parent.child_by_field_name("type")
    return None


def _fields(view: Calls, struct: Node | None) -> list[Node]:
    listed = first_named(struct) if struct and struct.type == "struct_type" else None
    return [
        name
        for field in children_of(listed)
        for name in field.children_by_field_name("name") or [field]
        if name.is_named
    ]


LOOP_SYNTAX = LoopSyntax(
    words=rb"\brange\b",
    loop=_loop,
    entries=_entries,
    members={"selector_expression": ("operand", "field")},
    subscripts={"index_expression": ("operand", "index")},
)
