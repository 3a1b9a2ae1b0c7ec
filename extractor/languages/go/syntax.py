"""How Go's expressions, types and imports read."""

import re

from thrice.extractor.languages.go import definitions, literals, variables
from thrice.extractor.languages.go.nodes import CONTENT, CONTENTS
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    CALL,
    ELEMENT,
    INSTANCE,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    STAR,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding
from thrice.extractor.reading.syntax import Syntax

_LITERALS = (
    "interpreted_string_literal raw_string_literal int_literal float_literal rune_literal"
    " true false iota"
)
_CONSTRAINT = re.compile(rb"(?m)^//go:build[ \t]+(.*)")


def _value_of(expressions: Expressions, declared: Node | None) -> int:
    return expressions.terms.apply(INSTANCE, expressions.term(declared))


def _container(operation: int, field: str) -> Form:
    def form(expressions: Expressions, node: Node) -> int:
        content = _value_of(expressions, node.child_by_field_name(field))
        return expressions.terms.apply(operation, content) or LITERAL

    return form


def _content(field: str) -> Form:
    def form(expressions: Expressions, node: Node) -> int:
        terms, holder = expressions.terms, expressions.term(node.child_by_field_name(field))
        return holder and terms.either(terms.apply(ITEM, holder), terms.follow(holder, (CONTENT,)))

    return form


def _call(expressions: Expressions, node: Node) -> int:
    callee = node.child_by_field_name("function")
    if callee is not None and callee.type == "identifier":
        name = expressions.declared.text(callee)
        if name in (b"new", b"make", b"append"):
            arguments = node.child_by_field_name("arguments")
            first = arguments and first_named(arguments)
            return expressions.term(first) if name == b"append" else _value_of(expressions, first)
    return expressions.terms.apply(CALL, expressions.term(callee))


def _conversion(expressions: Expressions, node: Node) -> int:
    written = node.child_by_field_name("type")
    is_generic = written is not None and written.type == "generic_type"
    return expressions.terms.apply(CALL if is_generic else INSTANCE, expressions.term(written))


def _unary(expressions: Expressions, node: Node) -> int:
    operand = expressions.term(node.child_by_field_name("operand"))
    receives = expressions.declared.source.startswith(b"<-", node.start_byte)
    return expressions.terms.apply(ELEMENT, operand) if receives else operand


def _constraint(expressions: Expressions, node: Node) -> int:
    return forms.first_child(expressions, node) if node.named_child_count == 1 else UNKNOWN


def _package(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = first_named(node)
    if name is not None:
        declarer.claim_local(name)
        found = _CONSTRAINT.search(declarer.source, 0, node.start_byte)
        constraint = found[1].decode("utf-8", "replace") if found else ""
        declarer.notes.setdefault("package", (declarer.string(name), constraint))


def _import(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Without an alias, the name is in the imported package's clause: the resolver binds it."""
    path, alias = node.child_by_field_name("path"), node.child_by_field_name("name")
    specifier = "" if path is None else declarer.string(path).strip('"`')
    if not specifier:
        return
    name = "" if alias is None else declarer.string(alias)
    term = declarer.add_import(specifier, STAR if name == "." else "", node.start_byte)
    declarer.notes.add("imports", name, specifier)
    if name not in ("", ".", "_"):
        declarer.bind(declarer.scopes.top, name.encode(), Binding(0, term, None, True))


SYNTAX = Syntax(
    forms={
        **dict.fromkeys(("identifier", "type_identifier", "package_identifier"), forms.name),
        **dict.fromkeys(_LITERALS.split(), forms.literal),
        # A slice counts as keyed, since a loop over it yields indexes first.
        **{kind: _container(KEYED, field) for kind, field in CONTENTS.items()},
        "channel_type": _container(MANY, "value"),
        "pointer_type": forms.first_child,
        "parenthesized_type": forms.first_child,
        "generic_type": forms.field("type"),
        "type_constraint": _constraint,
        "qualified_type": forms.member,
        "selector_expression": forms.member,
        "call_expression": _call,
        "type_conversion_expression": _conversion,
        "type_instantiation_expression": forms.field("type"),
        "composite_literal": forms.applied(INSTANCE, "type"),
        "type_assertion_expression": forms.applied(INSTANCE, "type"),
        "parenthesized_expression": forms.first_child,
        "unary_expression": _unary,
        "slice_expression": forms.field("operand"),
        "index_expression": _content("operand"),
        "range_clause": _content("right"),
    },
    members={"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")},
    hooks={
        "alias": definitions.alias,
        "closure": definitions.closure,
        "field": definitions.field,
        "function": definitions.function,
        "function_type": definitions.function_type,
        "import": _import,
        "literal": literals.composite,
        "method": definitions.method,
        "package": _package,
        "range": variables.range_variables,
        "required_method": definitions.required_method,
        "short_variables": variables.short_variables,
        "type": definitions.named_type,
        "type_switch": variables.type_switch,
        "unnamed_type": definitions.unnamed_type,
        "variables": variables.variables,
    },
    type_form=_value_of,
)
