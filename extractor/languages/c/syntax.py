"""How the expressions and types of C and C++ read."""

import re
from functools import partial

from thrice.extractor.languages.c import definitions, literals, names, types
from thrice.extractor.languages.c.declarators import unwrap
from thrice.extractor.languages.c.preprocess import prepare
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_TYPE,
    AS_VALUE,
    CALL,
    ELEMENT,
    GLOBAL,
    INSTANCE,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Syntax

_HOLDING = b"vector deque list array span set unordered_set unique_ptr shared_ptr optional"
# What each template of the standard library makes of an argument, and of which.
_STANDARD = {
    **dict.fromkeys(_HOLDING.split(), (MANY, 0)),
    **dict.fromkeys((b"map", b"unordered_map"), (KEYED, 1)),
}
_CASTS = (b"static_cast", b"dynamic_cast", b"const_cast", b"reinterpret_cast")
_MAKERS = (b"std::make_unique", b"std::make_shared")
_OPENS = re.compile(rb"\s*\(")


def _value_of(expressions: Expressions, node: Node) -> int:
    """A value of a type. A typedef gives its declarator, since the type alone is not all of it."""
    kind, terms = node.type, expressions.terms
    if kind == "type_descriptor":
        written, declarator = (node.child_by_field_name(it) for it in ("type", "declarator"))
    elif kind.endswith("declarator") and node.parent is not None:
        written, declarator = node.parent.child_by_field_name("type"), node
    else:
        return terms.apply(INSTANCE, expressions.term(node))
    return terms.follow(terms.apply(INSTANCE, expressions.term(written)), unwrap(declarator).steps)


def _argument(expressions: Expressions, node: Node, position: int) -> int:
    while node.type == "qualified_identifier" and node.named_child_count:
        node = node.named_children[-1]
    listed = node.child_by_field_name("arguments")
    arguments = listed.named_children if listed is not None else []
    return expressions.term(arguments[position]) if position < len(arguments) else UNKNOWN


def _qualified(expressions: Expressions, node: Node) -> int:
    steps, text = names.steps_of(node), expressions.declared.text
    if len(steps) == 2 and text(steps[0]) == b"std" and text(steps[1]) in _STANDARD:
        operation, position = _STANDARD[text(steps[1])]
        return expressions.terms.apply(operation, _argument(expressions, node, position)) or LITERAL
    is_absolute = expressions.declared.source.startswith(b"::", node.start_byte)
    return names.qualified(expressions, steps, is_absolute) if steps else UNKNOWN


def _member(expressions: Expressions, node: Node) -> int:
    steps = names.steps_of(node.child_by_field_name("field"))
    if not steps:
        return UNKNOWN
    holder = expressions.term(node.child_by_field_name("argument"))
    operator = node.child_by_field_name("operator")
    if operator is not None and operator.type == "->":
        holder = expressions.terms.apply(ELEMENT, holder)
    return expressions.terms.add(MEMBER, holder, expressions.declared.text(steps[-1]))


def _call(expressions: Expressions, node: Node) -> int:
    callee = node.child_by_field_name("function")
    if callee is not None and callee.type in ("template_function", "qualified_identifier"):
        name = expressions.declared.text(callee).partition(b"<")[0]
        if name in _CASTS or name in _MAKERS:
            value = _argument(expressions, callee, 0)
            return value if name in _CASTS else expressions.terms.apply(MANY, value)
    return expressions.terms.apply(CALL, expressions.term(callee))


def _pointer(expressions: Expressions, node: Node) -> int:
    takes_address = expressions.declared.source.startswith(b"&", node.start_byte)
    operand = expressions.term(node.child_by_field_name("argument"))
    return expressions.terms.apply(MANY if takes_address else ELEMENT, operand)


def _this(expressions: Expressions, node: Node) -> int:
    declared = expressions.declared
    holder = names.scope_key(declared, declared.scopes.at(node.start_byte).owner)
    named = expressions.terms.add(GLOBAL, 0, f"{holder}\0\0this".encode())
    return expressions.terms.follow(named, (INSTANCE, MANY))


def _new(expressions: Expressions, node: Node) -> int:
    made = expressions.term(node.child_by_field_name("type"))
    return expressions.terms.follow(made, (INSTANCE, MANY))


def _use_member(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("field")
    if name is not None and not name.is_missing:
        role = AS_CALLEE if _OPENS.match(declarer.source, node.end_byte) else AS_VALUE
        declarer.extra_uses.append((name.start_byte, Origin(None, node), role))


def _use_qualified(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Each name in `a::b::c` is a use, unless it is the one being declared."""
    steps = names.steps_of(node)
    # The grammar nests `b::c` in `a::b::c`, whose names have already been recorded.
    if not steps or steps[0].start_byte in declarer.claimed:
        return
    is_absolute = declarer.source.startswith(b"::", node.start_byte)
    last = steps[-1]
    role = AS_TYPE if last.type == "type_identifier" else AS_VALUE
    if role == AS_VALUE and _OPENS.match(declarer.source, node.end_byte):
        role = AS_CALLEE
    for count, name in enumerate(steps, 1):
        if name.start_byte not in declarer.claimed:
            declarer.claimed.add(name.start_byte)
            term = partial(names.qualified, names=steps[:count], is_absolute=is_absolute)
            own_role = declarer.roles.get(name.end_byte, role) if name is last else AS_TYPE
            declarer.late_uses.append((name.start_byte, term, own_role))


def _use_initializer(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = first_named(node)
    if name is not None and name.type == "field_identifier":
        # It is the field even where a parameter has the same name.
        holder = names.scope_key(declarer, declarer.scopes.current.owner).encode()
        term = declarer.terms.add(GLOBAL, 0, b"%b\0\0%b" % (holder, declarer.text(name)))
        declarer.extra_uses.append((name.start_byte, term, AS_VALUE))


SYNTAX = Syntax(
    forms={
        "identifier": forms.name,
        "type_identifier": forms.name,
        "primitive_type": forms.literal,
        "sized_type_specifier": forms.literal,
        "string_literal": forms.literal,
        "type_descriptor": _value_of,
        "template_type": forms.field("name"),
        "template_function": forms.field("name"),
        "qualified_identifier": _qualified,
        "field_expression": _member,
        "call_expression": _call,
        "pointer_expression": _pointer,
        "subscript_expression": forms.applied(ITEM, "argument"),
        "cast_expression": forms.field("type"),
        "compound_literal_expression": forms.applied(INSTANCE, "type"),
        "parenthesized_expression": forms.first_child,
        "assignment_expression": forms.field("left"),
        "binary_expression": forms.field("left"),
        "update_expression": forms.field("argument"),
        "conditional_expression": forms.either("consequence", "alternative"),
        "this": _this,
        "new_expression": _new,
    },
    hooks={
        "alias": types.alias,
        "class": types.class_,
        "cpp_declaration": definitions.cpp_declaration,
        "declaration": definitions.declaration,
        "enumerator": types.enumerator,
        "cpp_enumerator": partial(types.enumerator, is_cpp=True),
        "field": definitions.declaration,
        "function": definitions.function,
        "headed_block": definitions.headed_block,
        "include": definitions.include,
        "initializer": _use_initializer,
        "literal": literals.construction,
        "macro": definitions.macro,
        "member": _use_member,
        "namespace": types.namespace,
        "new": literals.construction,
        "parameters": definitions.parameters,
        "qualified": _use_qualified,
        "range": definitions.range_variable,
        "tag": types.tag,
        "typedef": types.typedef,
        "using": types.using,
    },
    type_form=_value_of,
    prepare=prepare,
    context=names.context,
)
