"""The arguments of macros and attributes, which the grammar leaves as bare tokens."""

from __future__ import annotations

from collections.abc import Sequence

from thrice.extractor.languages.rust.values import module_key
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import MEMBER, UNKNOWN

Tokens = Sequence[Node]

_HEADS = ("identifier", "crate", "self", "super")


def split(tree: Node | None) -> list[Tokens]:
    """What stands between the commas of a pair of brackets."""
    parts: list[list[Node]] = [[]]
    for token in tree.children[1:-1] if tree is not None else ():
        if token.type == ",":
            parts.append([])
        elif not token.is_extra:
            parts[-1].append(token)
    return [part for part in parts if part]


def settings(expressions: Expressions, tree: Node | None) -> list[tuple[str, Tokens]]:
    """Each `name = value`, and the others with no name."""
    return [
        (expressions.declared.string(part[0]), part[2:])
        if len(part) > 2 and part[1].type == "="
        else ("", part)
        for part in split(tree)
    ]


def path_term(expressions: Expressions, tokens: Tokens) -> int:
    """The term of `a::b::c`."""
    if not tokens or tokens[0].type not in _HEADS or any(it.type != "::" for it in tokens[1::2]):
        return UNKNOWN
    term = expressions.term(tokens[0])
    for token in tokens[2::2]:
        name = expressions.declared.text(token)
        term = expressions.terms.add(
            MEMBER, term, name if token == tokens[-1] else module_key(name)
        )
    return term


def macro_name(expressions: Expressions, node: Node) -> str:
    macro = node.child_by_field_name("macro")
    return "" if macro is None else expressions.declared.string(macro).rpartition(":")[2]
