"""The terms of Ruby's expressions. A local is bound above its uses, so each is read on the spot."""

import re

from thrice.extractor.languages.ruby.builtins import BARE_METHODS, FINAL_METHODS, OBJECT_METHODS
from thrice.extractor.languages.ruby.context import Context, Frame, context_of, scope_of_local
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.records import (
    CALL,
    GLOBAL,
    INSTANCE,
    ITEM,
    LITERAL,
    MEMBER,
    UNKNOWN,
)

_PATH = re.compile(r"(?:::)?[A-Z]\w*(?:::[A-Z]\w*){0,15}")
_LITERALS = (
    "string chained_string heredoc_beginning integer float true false array hash range regex"
    " simple_symbol delimited_symbol string_array symbol_array lambda"
)
_SAME_VALUE = frozenset({b"freeze", b"dup", b"clone", b"tap", b"itself"})
CONSTANT_NODES = ("constant", "scope_resolution")


def constant_path(context: Context, node: Node | None) -> str:
    """`A::B` as written, or nothing if the node is any other expression."""
    if node is None or node.type not in CONSTANT_NODES:
        return ""
    text = context.declared.string(node)
    return text if node.type == "constant" or _PATH.fullmatch(text) else ""


def bare_method(context: Context, frame: Frame, name: bytes) -> int:
    terms, loose = context.terms, frame.loose.get(name)
    if frame.opening is None:
        return loose or terms.add(GLOBAL, 0, name)
    own = context.own_member(frame, name)
    if loose:
        return terms.either(own, loose)
    return terms.either(own, LITERAL) if name in BARE_METHODS else own


def callee(context: Context, receiver: Node | None, name: bytes, offset: int) -> int:
    if receiver is None:
        return bare_method(context, context.frame_at(offset), name)
    if name in FINAL_METHODS:
        return LITERAL
    if receiver.type == "self":
        term = context.own_member(context.frame_at(offset), name)
    else:
        holder = context.holder(context.expressions.term(receiver))
        term = context.terms.add(MEMBER, holder, name)
        if not holder:
            return term
    return context.terms.either(term, LITERAL) if name in OBJECT_METHODS else term


def _result(context: Context, receiver: Node | None, name: bytes, offset: int) -> int:
    terms = context.terms
    if receiver is None:
        frame = context.frame_at(offset)
        if name == b"new" and frame.on_class:
            return terms.apply(INSTANCE, context.self_value(frame))
        if name == b"described_class" and frame.described:
            return frame.described
        return terms.add(CALL, bare_method(context, frame, name))
    value = context.expressions.term(receiver)
    if not value or name in _SAME_VALUE:
        return value
    if name == b"new":
        return terms.apply(
            INSTANCE, value if receiver.type in CONSTANT_NODES else terms.add(ITEM, value)
        )
    if name == b"class":
        operation, of = terms.parts(value)
        return of if operation == INSTANCE else UNKNOWN
    if value == LITERAL:
        return UNKNOWN
    return terms.add(CALL, callee(context, receiver, name, offset))


def _call(expressions: Expressions, node: Node) -> int:
    method = node.child_by_field_name("method")
    if method is None or method.type == "super":
        return UNKNOWN
    context, name = context_of(expressions.declared), expressions.declared.text(method)
    return _result(context, node.child_by_field_name("receiver"), name, node.start_byte)


def _word(expressions: Expressions, node: Node) -> int:
    declared, offset = expressions.declared, node.start_byte
    name = declared.text(node)
    scope = scope_of_local(declared.scopes.at(offset), name)
    if scope is None:
        return _result(context_of(declared), None, name, offset)
    for binding in reversed(scope.names[name]):
        if binding.at <= offset:
            return expressions.local(name, binding, offset)
    return UNKNOWN


def _constant(expressions: Expressions, node: Node) -> int:
    context = context_of(expressions.declared)
    written = constant_path(context, node)
    if written:
        return context.constant(context.frame_at(node.start_byte).nesting, written)
    name = node.child_by_field_name("name")
    if name is None:
        return UNKNOWN
    holder = expressions.term(node.child_by_field_name("scope"))
    return context.terms.add(MEMBER, holder, context.declared.text(name))


def _field(expressions: Expressions, node: Node) -> int:
    context = context_of(expressions.declared)
    frame, name = context.frame_at(node.start_byte), context.declared.text(node)
    if name.startswith(b"@@"):
        frame = Frame(opening=frame.opening)
    return context.own_member(frame, name)


def _self(expressions: Expressions, node: Node) -> int:
    context = context_of(expressions.declared)
    return context.self_value(context.frame_at(node.start_byte))


def _binary(expressions: Expressions, node: Node) -> int:
    operator = node.child_by_field_name("operator")
    if operator is None or operator.type not in ("||", "or", "&&", "and"):
        return UNKNOWN
    right = expressions.term(node.child_by_field_name("right"))
    if operator.type in ("&&", "and"):
        return right
    return expressions.terms.any_of(expressions.term(node.child_by_field_name("left")), right)


def _last_statement(expressions: Expressions, node: Node) -> int:
    for child in reversed(node.named_children):
        if child.type not in ("comment", "rescue", "ensure", "heredoc_body"):
            return expressions.term(child)
    return UNKNOWN


FORMS: dict[str, Form] = {
    "identifier": _word,
    "call": _call,
    "self": _self,
    "binary": _binary,
    **dict.fromkeys(CONSTANT_NODES, _constant),
    **dict.fromkeys(("instance_variable", "class_variable"), _field),
    **dict.fromkeys(("assignment", "operator_assignment"), forms.field("right")),
    **dict.fromkeys(("conditional", "if", "unless"), forms.either("consequence", "alternative")),
    **dict.fromkeys(
        ("body_statement", "block_body", "parenthesized_statements", "begin", "then", "else"),
        _last_statement,
    ),
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
