"""Rust's own ways to build a string."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.languages.rust.frameworks.tokens import (
    Tokens,
    macro_name,
    path_term,
    settings,
    split,
)
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import node_at
from thrice.extractor.reading.records import GLOBAL, UNKNOWN
from thrice.extractor.reading.scopes import look_up

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_UNCHANGED_NAMES = (
    "as_str as_ref to_string to_owned into clone parse unwrap expect map_err context"
    " trim_end_matches"
)
_UNCHANGED = frozenset(_UNCHANGED_NAMES.split())
_CONVERTERS = ("String::from", "Url::parse", "Uri::from_static")
_PLACE = re.compile(r"(\{\{|\}\}|\{\w*+(?::[^{}]*+)?\})")
_PIECES = 40


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type == "macro_invocation":
        name, tree = macro_name(texts.expressions, node), node.children[-1]
        if name in ("concat", "concatcp"):
            parts = split(tree)[:_PIECES]
            return tuple(piece for it in parts for piece in of_tokens(texts, it)) or ("",)
        return _formatted(texts, tree) if name in ("format", "formatcp") else (UNKNOWN,)
    if node.type == "closure_expression":
        return texts.text(node.child_by_field_name("body"))
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None:
        return None
    listed = node.child_by_field_name("arguments")
    first = listed.named_child(0) if listed and listed.named_child_count else None
    if callee.type == "generic_function":
        callee = callee.children[0]
    method = callee.child_by_field_name("field")
    if method is None:
        is_converted = texts.declared.string(callee).endswith(_CONVERTERS)
        return texts.text(first) if is_converted else (UNKNOWN,)
    name, receiver = texts.declared.string(method), callee.child_by_field_name("value")
    if name in ("unwrap_or", "unwrap_or_else"):
        return texts.first_known((receiver, first))
    if name == "join":
        return (*texts.text(receiver), "/", *texts.text(first))
    return texts.text(receiver) if name in _UNCHANGED else (UNKNOWN,)


def of_tokens(texts: Texts, tokens: Tokens) -> Text:
    tokens = tokens[1:] if tokens and tokens[0].type == "&" else tokens
    if len(tokens) == 1:
        return texts.text(tokens[0])
    return (path_term(texts.expressions, tokens),)


def _formatted(texts: Texts, tree: Node) -> Text:
    given = settings(texts.expressions, tree)
    template = texts.literal(given[0][1][0]) if given else None
    if template is None:
        return (UNKNOWN,)
    named = {name: value for name, value in given if name}
    named |= {str(number): value for number, (_, value) in enumerate(given[1:])}
    pieces: list[str | int] = []
    position = 0
    for number, part in enumerate(_PLACE.split(template, _PIECES)):
        name = part[1:-1].partition(":")[0]
        if number % 2 == 0 or part in ("{{", "}}"):
            pieces.append(part[0] if number % 2 else part)
            continue
        if not name:
            name, position = str(position), position + 1
        value = named.get(name)
        pieces += of_tokens(texts, value) if value else _captured(texts, name.encode(), tree)
    return tuple(piece for piece in pieces if piece != "") or ("",)


def _captured(texts: Texts, name: bytes, tree: Node) -> Text:
    """What `{name}` stands for. No node spells the name, so it is looked up here."""
    binding = look_up(texts.declared.scopes.at(tree.start_byte), name, tree.start_byte)
    if binding is None:
        return (texts.expressions.terms.add(GLOBAL, 0, name),)
    if binding.is_linked:
        return (texts.expressions.bound(binding),)
    if binding.at:
        # A `let` binds from its end on.
        mark = node_at(texts.roots, binding.at - 1, binding.at)
        statement = mark and mark.parent
        pattern = statement and statement.child_by_field_name("pattern")
        if statement is None or pattern is None or texts.declared.text(pattern) != name:
            return (UNKNOWN,)
        return texts.text(statement.child_by_field_name("value"))
    around: Node | None = tree
    for _ in range(limits.EXPRESSION_DEPTH):
        around = around and around.parent
        listed = around and around.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else ():
            pattern = parameter.child_by_field_name("pattern") or parameter
            if texts.declared.text(pattern) == name:
                return texts.text(pattern)
    return (UNKNOWN,)
