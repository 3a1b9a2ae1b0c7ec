"""Dart's types and extensions, and their members."""

from __future__ import annotations

import re

from thrice.extractor.languages.dart import functions
from thrice.extractor.languages.dart.reader import Dart
from thrice.extractor.native.core import Node
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import (
    AS_BASE,
    CLASS,
    INSTANCE,
    KEYED,
    LITERAL,
    MANY,
    VARIABLE,
)

_KINDS = {"mixin_declaration": "trait", "enum_declaration": "enum"}
_CLAUSES = ("superclass", "mixins", "interfaces", "mixin_application")
_VARIABLES = ("initialized_identifier_list", "static_final_declaration_list", "identifier_list")
_MEMBERS = frozenset(("method_signature", "declaration", *functions.SIGNATURES))
_OF_A_TYPE = ("type_", "final", "const", "nullable", "late")
_TYPE_PATH = re.compile(rb"[\w$.]*")


def _bases(dart: Dart, nodes: list[Node]) -> list[int]:
    """In the order that members are looked up: the last mixin first, interfaces last."""
    bases: list[int] = []
    for node in nodes:
        start = node.start_byte
        if node.type in _CLAUSES:
            inner = _bases(dart, node.named_children)
            bases = inner[::-1] + bases if node.type == "mixins" else bases + inner
        elif node.type == "type_identifier" and dart.source[start - 1] != 46:
            written = _TYPE_PATH.match(dart.source, start)
            path = written[0] if written else b""
            dart.roles[start + path.rfind(b".") + 1] = AS_BASE
            if all(path.split(b".")):
                bases.append(dart.typed((*path.split(b"."), INSTANCE)))
    return bases


def type_(dart: Dart, node: Node) -> None:
    parts = node.named_children
    if parts and parts[-1].type == "mixin_application_class":
        parts = parts[-1].named_children
    name = next((it for it in parts if it.type == "identifier"), None)
    if name is None or name.is_missing:
        return
    entry = dart.define(dart.claim(name), _KINDS.get(node.type, "class"), name.start_byte, CLASS)
    body = dart.body_of(entry)
    dart.enter(node.end_byte, entry, in_code=False)
    functions.type_parameters(dart, parts)
    entry.bases += _bases(dart, parts)
    if node.type == "enum_declaration":
        entry.members.update(values=dart.add(MANY, body.receiver), name=LITERAL, index=LITERAL)
    dart.open_body(body)
    for part in parts:
        if part.type == "representation_declaration":
            field = part.child_by_field_name("name")
            if field is not None and not field.is_missing:
                held = dart.define(dart.claim(field), "field", field.start_byte, VARIABLE)
                held.value = dart.type_between(part.start_byte + 1, field.start_byte)


def extension(dart: Dart, node: Node) -> None:
    name, extended = node.child_by_field_name("name"), node.child_by_field_name("class")
    written = _TYPE_PATH.match(dart.source, (extended or node).start_byte)
    path = written[0].rpartition(b".")[2].decode() if written and extended else ""
    entry = view = dart.extensions.view(dart, path or "Function")
    body = dart.body_of(view)
    if name is not None and not name.is_missing:
        entry = dart.define(dart.claim(name), "extension", name.start_byte, CLASS)
    body.entry, body.extended = entry, view
    dart.enter(node.end_byte, entry if entry.sites else None, in_code=False)
    functions.type_parameters(dart, node.named_children)
    dart.open_body(body)


def alias(dart: Dart, node: Node) -> None:
    children = node.children
    equals = next((it for it in children if it.type == "="), None)
    names = [it for it in children if it.type == "type_identifier" and not it.is_missing]
    if not names:
        return
    name = names[0 if equals else -1]
    entry = dart.define(dart.claim(name), "type", name.start_byte, CLASS)
    dart.enter(node.end_byte, entry)
    functions.type_parameters(dart, children)
    for child in children:
        if child.type == "formal_parameter_list":
            functions.parameters(dart, child)
    target = dart.type_between(equals.end_byte, node.end_byte - 1) if equals else 0
    if dart.terms.parts(target)[0] in (MANY, KEYED):
        entry.alias = target
    elif target:
        entry.bases.append(target)


def enum_constant(dart: Dart, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name is not None and not name.is_missing:
        entry = dart.define(dart.claim(name), "variant", name.start_byte, VARIABLE)
        entry.value = dart.place.body.receiver
        dart.enter(node.end_byte, entry)


def members(dart: Dart, node: Node) -> None:
    """Plan the reading of each function and variable of a file or a type."""
    if dart.place.in_code:
        return
    children = node.children
    # A variable's type is all between the last thing that is no type and its name.
    start: int | None = node.start_byte
    for number, child in enumerate(children, 1):
        sort = child.type
        start = child.start_byte if start is None else start
        if sort in _MEMBERS:
            while number < len(children) and children[number].is_extra:
                number += 1
            has_body = number < len(children) and children[number].type == "function_body"
            end = (children[number] if has_body else child).end_byte
            dart.at(child.start_byte, dart.call, (_member, child, end))
        elif sort in _VARIABLES:
            dart.at(start, dart.call, (_variables, child, start))
        elif sort.startswith(_OF_A_TYPE) or sort == ".":
            continue
        start = None


def _member(dart: Dart, node: Node, end: int) -> None:
    if node.type in functions.SIGNATURES:
        functions.function(dart, node, end)
        return
    for child in node.named_children:
        if child.type in functions.SIGNATURES:
            functions.function(dart, child, end)
            return
        if child.type in _VARIABLES:
            _variables(dart, child, node.start_byte)


def _variables(dart: Dart, node: Node, type_start: int) -> None:
    declared = dart.type_between(type_start, node.start_byte)
    kind = "variable" if dart.place.body.entry is None else "field"
    items = node.named_children
    for item in items:
        name = item.named_child(0) if item.named_child_count else item
        if name is not None and name.type == "identifier" and not name.is_missing:
            entry = dart.define_member(dart.claim(name), kind, name.start_byte, VARIABLE)
            entry.value = entry.value or declared
            if len(items) == 1:
                _open_variable(dart, item, entry)
            else:
                dart.at(item.start_byte, dart.call, (_open_variable, item, entry))


def _open_variable(dart: Dart, item: Node, entry: Entry) -> None:
    dart.enter(item.end_byte, entry)
    if not entry.value:
        dart.at(item.end_byte, dart.set_value, entry)
