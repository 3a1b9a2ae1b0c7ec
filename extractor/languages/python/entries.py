"""The keys of a `TypedDict`: in a subscript, and in a literal whose place declares its type."""

from typing import Final

from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import AS_KEY, ELEMENT, ENTRY, ITEM, LITERAL, UNKNOWN
from thrice.extractor.reading.scopes import ROUTINE, Scope

# Only this deep in other literals is a literal's type looked for.
_DEEPEST: Final = 4


def use_keys(expressions: Expressions, subscripts: list[Node], literals: list[Node]) -> None:
    for node in subscripts:
        key = node.child_by_field_name("subscript")
        if key is not None and key.type == "string":
            _use(expressions, expressions.term(node.child_by_field_name("value")), key)
    for node in literals:
        if node.named_child_count and (holder := _expected(expressions, node, _DEEPEST)) > LITERAL:
            for pair in node.named_children:
                key = pair.child_by_field_name("key")
                if key is not None and key.type == "string":
                    _use(expressions, holder, key)


def entry(expressions: Expressions, holder: int, key: Node | None) -> int:
    """The field that a string names, if the holder is a `TypedDict`."""
    if holder <= LITERAL or key is None or key.type != "string":
        return UNKNOWN
    name = expressions.declared.text(key)[1:-1]
    return (
        expressions.terms.add(ENTRY, holder, name) if name.replace(b"_", b"").isalnum() else UNKNOWN
    )


def _use(expressions: Expressions, holder: int, key: Node) -> None:
    if term := entry(expressions, holder, key):
        expressions.declared.extra_uses.append((key.start_byte + 1, term, AS_KEY))


def _expected(expressions: Expressions, node: Node, depth: int) -> int:
    parent, terms = node.parent, expressions.terms
    if parent is None or not depth:
        return UNKNOWN
    if parent.type == "assignment":
        written = parent.child_by_field_name("type")
        return UNKNOWN if written is None else expressions.typed(written)
    if parent.type == "return_statement":
        return _result(expressions, expressions.declared.scopes.at(node.start_byte))
    if parent.type == "list":
        return terms.apply(ELEMENT, _expected(expressions, parent, depth - 1))
    if parent.type == "pair" and parent.parent is not None:
        outer = _expected(expressions, parent.parent, depth - 1)
        field = entry(expressions, outer, parent.child_by_field_name("key"))
        return terms.either(field, terms.apply(ITEM, outer))
    return UNKNOWN


def _result(expressions: Expressions, scope: Scope) -> int:
    is_named = scope.sort == ROUTINE and scope.symbol >= 0
    origins = expressions.declared.drafts[scope.symbol].origins if is_named else []
    written = origins[0].type if origins else None
    return UNKNOWN if written is None else expressions.typed(written)
