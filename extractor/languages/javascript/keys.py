"""The keys of object literals and JSX props, as members of the type that their place expects."""

import re
from functools import partial

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import children_of, first_named
from thrice.extractor.reading.records import (
    AS_KEY,
    AS_SHORTHAND,
    ELEMENT,
    ITEM,
    MEMBER,
    OR_INSIDE,
    PARAMETER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Origin

SHORTHAND = "shorthand_property_identifier"

_COMPONENT_TYPE = re.compile(rb"[:\s]*(?:React\.)?(?:V?FC|FunctionComponent|(?:Pure)?Component)\b")
_FUNCTIONS = frozenset(
    ("arrow_function", "function_declaration", "function_expression", "method_definition")
)
_PASSING = frozenset(
    (
        "parenthesized_expression",
        "ternary_expression",
        "binary_expression",
        "jsx_expression",
        "await_expression",
        "spread_element",
    )
)
_DECLARING = frozenset(
    ("variable_declarator", "public_field_definition", "required_parameter", "optional_parameter")
)
_ADDING = (b"push", b"unshift", b"add", b"set")


def use_keys(declarer: Declarer, literal: Node, *, is_typed: bool, are_exports: bool) -> None:
    """With `are_exports`, a key that repeats its value's name changes with that value."""
    for entry in literal.named_children:
        kind = entry.type
        if kind == SHORTHAND:
            if are_exports:
                declarer.late_uses.append((entry.start_byte, partial(_term_of, entry), AS_KEY))
            else:
                _use(declarer, literal, entry, AS_SHORTHAND, is_typed=is_typed)
        elif kind == "pair":
            key, value = entry.child_by_field_name("key"), entry.child_by_field_name("value")
            if are_exports and key and value and declarer.text(key) == declarer.text(value):
                declarer.late_uses.append((key.start_byte, partial(_term_of, value), AS_KEY))
            elif is_typed and key is not None and key.type in ("property_identifier", "string"):
                _use(declarer, literal, key, AS_KEY, is_typed=True)
        elif (
            is_typed and kind == "method_definition" and (key := entry.child_by_field_name("name"))
        ):
            _use(declarer, literal, key, AS_KEY, is_typed=True)


def _term_of(node: Node, expressions: Expressions) -> int:
    return expressions.term(node)


def _use(declarer: Declarer, literal: Node, key: Node, role: int, *, is_typed: bool) -> None:
    name = declarer.text(key).strip(b"\"'")
    declarer.late_uses.append(
        (key.start_byte, partial(_key, literal if is_typed else None, name), role)
    )


def _key(literal: Node | None, name: bytes, expressions: Expressions) -> int:
    holder = UNKNOWN if literal is None else expected(expressions, literal)
    return expressions.terms.add(MEMBER, holder, name)


def use_props(declarer: Declarer, tag: Node, component: Node) -> None:
    for attribute in tag.children_by_field_name("attribute"):
        name = first_named(attribute)
        if name is not None and name.type == "property_identifier":
            origin = Origin(None, component, (PARAMETER % 0, declarer.text(name)))
            declarer.extra_uses.append((name.start_byte, origin, AS_KEY))


def props_of(declarer: Declarer, written: Node | None) -> Node | None:
    """The `Props` of `FC<Props>`, and of the base `Component<Props>`."""
    if written is None or not _COMPONENT_TYPE.match(declarer.source, written.start_byte):
        return None
    inner = first_named(written) if written.type == "type_annotation" else written
    listed = inner and (inner.child_by_field_name("type_arguments") or inner.next_named_sibling)
    return first_named(listed) if listed is not None and listed.type == "type_arguments" else None


def expected(expressions: Expressions, node: Node, depth: int = 0) -> int:
    """A value of the type that an expression's place declares for it."""
    known = expressions.declared.settled
    if -node.id not in known:
        parent = node.parent if depth < limits.EXPRESSION_DEPTH else None
        known[-node.id] = (
            UNKNOWN if parent is None else _within(expressions, node, parent, depth + 1)
        )
    return known[-node.id]


def _within(expressions: Expressions, node: Node, parent: Node, depth: int) -> int:
    kind, terms, declared = parent.type, expressions.terms, expressions.declared
    if kind in _PASSING:
        return expected(expressions, parent, depth)
    if kind in _DECLARING:
        return _typed(expressions, parent.child_by_field_name("type"))
    if kind in ("as_expression", "satisfies_expression"):
        return _typed(expressions, parent.named_children[-1]) or expected(
            expressions, parent, depth
        )
    if kind == "array":
        return terms.apply(ELEMENT, expected(expressions, parent, depth))
    if kind == "pair":
        key, literal = parent.child_by_field_name("key"), parent.parent
        holder = expected(expressions, literal, depth) if literal is not None else UNKNOWN
        if not holder or key is None:
            return UNKNOWN
        member = terms.add(MEMBER, holder, declared.text(key).strip(b"\"'"))
        return terms.add(OR_INSIDE, member, terms.add(ITEM, holder))
    if kind in ("assignment_expression", "augmented_assignment_expression"):
        return expressions.term(parent.child_by_field_name("left"))
    if kind == "arguments":
        return _parameter(expressions, parent, children_of(parent).index(node))
    if kind == "jsx_attribute" and (tag := parent.parent) is not None:
        component = expressions.term(tag.child_by_field_name("name"))
        return terms.follow(component, (PARAMETER % 0, declared.text(parent.children[0])))
    return (
        _result(expressions, parent) if kind in ("return_statement", "arrow_function") else UNKNOWN
    )


def _typed(expressions: Expressions, written: Node | None) -> int:
    return UNKNOWN if written is None else expressions.typed(written)


def _result(expressions: Expressions, node: Node | None) -> int:
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None or node.type in _FUNCTIONS:
            break
        node = node.parent
    return _typed(expressions, node and node.child_by_field_name("return_type"))


def _parameter(expressions: Expressions, arguments: Node, position: int) -> int:
    call, terms = arguments.parent or arguments, expressions.terms
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    if callee is None or not (function := expressions.term(callee)):
        return UNKNOWN
    if call.type == "new_expression" or callee.type == "super":
        function = terms.add(MEMBER, function, b"constructor")
    own = terms.add(MEMBER, function, PARAMETER % position)
    method = callee.child_by_field_name("property")
    if method is not None and expressions.declared.text(method) in _ADDING:
        item = terms.apply(ITEM, expressions.term(callee.child_by_field_name("object")))
        return terms.either(own, item)
    return own
