"""How PHP's names, calls and member accesses become uses."""

import re

from thrice.extractor.languages.php import definitions, docs, imports
from thrice.extractor.languages.php.context import CONSTANTS, FUNCTIONS, NAME_NODES, context_of
from thrice.extractor.languages.php.values import CALLS, FORMS, class_of, member_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.narrowing import narrow
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_KEY,
    AS_TYPE,
    AS_VALUE,
    INSTANCE,
    LABEL,
    MEMBER,
)
from thrice.extractor.reading.rules import branching
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Syntax

_BRANCHING = branching(
    choices="if_statement else_if_clause conditional_expression",
    loops="for_statement foreach_statement while_statement do_statement",
    others="try_statement switch_block binary_expression",
    functions="function_definition method_declaration anonymous_function arrow_function",
    exits="return_statement throw_expression",
)
_RELATIVE = (b"self", b"static", b"parent")
_DEFINE = re.compile(rb"""\\?define\(\s*["']([\w\\]+)["']\s*,""")
_CALLABLE = re.compile(
    rb"""(?:\[|array\()\s*(?:\$this|[\w\\]+::class)\s*,\s*["'](\w+)["'][\s,]*[\])]"""
)


def _use_class(declarer: Declarer, name: Node | None, role: int) -> None:
    if name is not None and name.type in NAME_NODES and not name.is_missing:
        text = declarer.claim(name)
        if role == AS_CONSTRUCTOR or text not in _RELATIVE:
            term = class_of(context_of(declarer), name)
            if term:
                declarer.extra_uses.append((name.start_byte, term, role))


def _type(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_class(declarer, first_named(node), AS_TYPE)


def _instanceof(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_class(declarer, node, AS_TYPE)
    test = node.parent
    name = test and test.child_by_field_name("left")
    if test is not None and name is not None and name.type == "variable_name":
        kind = declarer.terms.apply(INSTANCE, class_of(context_of(declarer), node))
        narrow(declarer, test, name, (Origin(None, declarer.stand_in(kind)),), _BRANCHING)


def _attribute(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_class(declarer, first_named(node), AS_VALUE)


def _new(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_class(declarer, first_named(node), AS_CONSTRUCTOR)
    for argument in children_of(node.named_children[-1]) if node.named_child_count > 1 else ():
        if argument.type == "argument" and (name := argument.child_by_field_name("name")):
            made = class_of(context_of(declarer), first_named(node))
            term = declarer.terms.add(LABEL, made, declarer.claim(name))
            declarer.extra_uses.append((name.start_byte, term, AS_KEY))


def _call(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("function")
    if name is None or name.type not in NAME_NODES:
        return
    context, start = context_of(declarer), name.start_byte
    declarer.claimed.add(start)
    if declarer.source.endswith(b"function ", 0, start):
        return  # A definition, misread after a syntax error.
    term = context.name(FUNCTIONS, declarer.string(name), start)
    declarer.extra_uses.append((start, term, AS_CALLEE))
    if found := _DEFINE.match(declarer.source, start, node.end_byte):
        full_name = found[1].decode().replace("\\\\", "\\").lstrip("\\")
        definitions.define_constant(context, full_name, found.start(1))


def _member(declarer: Declarer, node: Node, captures: Captures) -> None:
    term, name = member_of(context_of(declarer), node)
    if name is not None:
        role = AS_CALLEE if node.type in CALLS else AS_VALUE
        declarer.extra_uses.append((name.start_byte, term, role))


def _static_member(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_class(declarer, first_named(node), AS_VALUE)
    _member(declarer, node, captures)


def _callable(declarer: Declarer, node: Node, captures: Captures) -> None:
    """`[$this, 'f']` and `[C::class, 'f']` name a method."""
    found = _CALLABLE.fullmatch(declarer.source, *node.byte_range)
    if found and (element := first_named(node)):
        holder = context_of(declarer).expressions.term(first_named(element))
        term = declarer.terms.add(MEMBER, holder, found[1])
        declarer.extra_uses.append((found.start(1), term, AS_VALUE))


def _bare_name(declarer: Declarer, node: Node, captures: Captures) -> None:
    start = node.start_byte
    if start not in declarer.claimed and not node.is_missing:
        term = context_of(declarer).name(CONSTANTS, declarer.string(node), start)
        declarer.extra_uses.append((start, term, AS_VALUE))


SYNTAX = Syntax(
    forms=FORMS,
    hooks={
        "anonymous_class": definitions.anonymous_class,
        "assignment": definitions.assignment,
        "attribute": _attribute,
        "bare_name": _bare_name,
        "call": _call,
        "callable": _callable,
        "catch": definitions.catch,
        "class": definitions.class_,
        "closure": definitions.closure,
        "comment": docs.comment,
        "constant": definitions.constant,
        "foreach": definitions.foreach,
        "function": definitions.function,
        "include": imports.include,
        "instanceof": _instanceof,
        "member": _member,
        "namespace": imports.namespace,
        "new": _new,
        "property": definitions.property_,
        "static_member": _static_member,
        "traits": definitions.traits,
        "type": _type,
        "use": imports.use,
    },
    branching=_BRANCHING,
    types=docs.NOTATION,
)
