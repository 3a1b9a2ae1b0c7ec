"""Dart's functions, and the scopes and locals inside them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from thrice.extractor.languages.dart.reader import Dart
from thrice.extractor.native.core import Node
from thrice.extractor.reading.flow.chains import ARGUMENTS
from thrice.extractor.reading.records import (
    AS_ECHO,
    FUNCTION,
    LABELLED,
    LITERAL,
    MEMBER,
    UNKNOWN,
    VARIABLE,
)

SIGNATURES = {
    "function_signature": "function",
    "getter_signature": "property",
    "setter_signature": "property",
    "operator_signature": "operator",
    "constructor_signature": "constructor",
    "constant_constructor_signature": "constructor",
    "factory_constructor_signature": "constructor",
    "redirecting_factory_constructor_signature": "constructor",
}
_TESTED = re.compile(rb"[ (]([\w$]+) \Z")
_LONGEST_NAME = 40
_LOOP_PATTERNS = ("record_pattern", "object_pattern", "list_pattern", "map_pattern")


def type_parameters(dart: Dart, parts: Iterable[Node]) -> None:
    for part in parts:
        if part.type == "type_parameters":
            for parameter in part.named_children:
                inner = parameter.named_children
                name = next((it for it in inner if it.type == "type_identifier"), None)
                if name is not None:
                    bound = inner[-1].type == "type_bound" and dart.type_between(
                        inner[-1].start_byte + len("extends"), inner[-1].end_byte
                    )
                    dart.bind(dart.claim(name), bound or LITERAL)


def parameters(dart: Dart, node: Node, given: int = UNKNOWN) -> list[tuple[bytes, int]]:
    found = []
    for child in node.named_children:
        sort = child.type
        if sort == "formal_parameter":
            start = child.start_byte
            for part in child.named_children:
                sort = part.type
                if sort == "identifier":
                    declared = dart.type_between(start, part.start_byte)
                    found.append((dart.claim(part), declared or given))
                elif sort == "constructor_param" and node.type == "optional_formal_parameters":
                    _offer_label(dart, part)
                elif sort == "annotation":
                    start = part.end_byte
                elif sort == "formal_parameter_list" and dart.has_room(part):
                    _claim_names(dart, part)
        elif sort == "optional_formal_parameters":
            found += parameters(dart, child)
    return found


def _offer_label(dart: Dart, parameter: Node) -> None:
    """After `Point({this.x})`, the `x` of `Point(x: 1)` is the field."""
    holder, name = dart.place.body.entry, dart.text(parameter).rpartition(b".")[2]
    if holder is not None and dart.place.owner is not None:
        field, label = (
            dart.add(MEMBER, dart.place.body.receiver, name),
            name.decode("utf-8", "replace") + LABELLED,
        )
        dart.place.owner.members[label] = field
        if dart.place.owner.name == "new":
            holder.members[label] = field


def _claim_names(dart: Dart, node: Node) -> None:
    """The parameters of a parameter, as in `void f(int g(int x))`."""
    for child in node.named_children:
        if name := child.child_by_field_name("name"):
            dart.claim(name)


def function(dart: Dart, node: Node, end: int) -> None:
    kind, parts = SIGNATURES[node.type], node.named_children
    names, listed, is_generic = [], None, False
    for part in parts:
        sort = part.type
        if sort == "identifier":
            names.append(part)
        elif sort == "formal_parameter_list":
            listed = listed or part
        elif sort == "type_parameters":
            is_generic = len(parts) > 2
    if kind == "operator":
        type_end = dart.source.find(b"operator", *node.byte_range)
        at = type_end + len(b"operator")
        name = dart.source[at : (listed or node).start_byte].strip()
    elif names and not names[0].is_missing:
        if listed is not None and len(names) > 1:
            names = [it for it in names if it.start_byte < listed.start_byte] or names
        for it in names:
            name = dart.claim(it)
        type_end = at = names[-1].start_byte
    else:
        return
    holder = None if dart.place.in_code else dart.place.body.entry
    if kind == "constructor" and len(names) > 1 and holder is not None:
        dart.uses += (names[0].start_byte, holder.term, AS_ECHO, dart.owner)
    if kind == "constructor" and len(names) == 1:
        # The grammar also takes a method that has no return type for a constructor.
        is_unnamed = holder is not None and holder.name.encode() == name
        name, kind = (b"new", kind) if is_unnamed else (name, "function")
    if kind in ("function", "operator"):
        kind = "function" if holder is None else "method"
    if not name:
        return
    entry = dart.define_member(name, kind, at, VARIABLE if kind == "property" else FUNCTION)
    dart.enter(end, entry)
    if is_generic:
        type_parameters(dart, parts)
    if kind == "constructor":
        entry.value = entry.value or dart.place.body.receiver
    elif node.type != "setter_signature":
        entry.value = entry.value or dart.type_between(node.start_byte, type_end)
    if listed is not None and (found := parameters(dart, listed)):
        dart.at(listed.end_byte, dart.bind_all, found)


def local_function(dart: Dart, node: Node) -> None:
    signature = node.child_by_field_name("parameters")
    if signature is not None and signature.type in SIGNATURES:
        function(dart, signature, node.end_byte)


def closure(dart: Dart, node: Node) -> None:
    given = dart.visited(dart.callee) if dart.bracket == ARGUMENTS else UNKNOWN
    dart.enter(node.end_byte)
    parts = node.named_children
    type_parameters(dart, parts)
    for part in parts:
        if part.type == "formal_parameter_list":
            is_only = part.named_child_count == 1
            dart.bind_all(parameters(dart, part, given if is_only else UNKNOWN))


def named_type(dart: Dart, node: Node) -> None:
    """A parameter in a function's type, or a field in a record's."""
    for part in node.named_children:
        if part.type == "identifier":
            dart.claim(part)


def block(dart: Dart, node: Node) -> None:
    dart.enter(node.end_byte)


def if_(dart: Dart, node: Node) -> None:
    """What its condition binds or promotes holds in the first branch."""
    branch = node.child_by_field_name("consequence")
    if branch is not None:
        dart.condition_end = branch.start_byte
        dart.enter(branch.end_byte)


def promotion(dart: Dart, node: Node) -> None:
    start, end = node.byte_range
    if end <= dart.condition_end and dart.source.startswith(b"is ", start):
        tested = _TESTED.search(dart.source, max(0, start - _LONGEST_NAME), start)
        if tested and dart.locals.get(tested[1], -1) >= 0:
            dart.bind(tested[1], dart.type_between(start + len("is "), end))


def case(dart: Dart, node: Node) -> None:
    dart.enter(node.end_byte)
    dart.in_case = True


def catch(dart: Dart, node: Node) -> None:
    dart.enter((node.next_named_sibling or node).end_byte)
    kind = node.prev_named_sibling
    caught = dart.type_between(*kind.byte_range) if kind and kind.type != "block" else UNKNOWN
    for names in node.named_children:
        for name in names.named_children:
            dart.bind(dart.claim(name), caught)
            caught = LITERAL


def loop(dart: Dart, node: Node) -> None:
    name, parts = node.child_by_field_name("name"), node.named_children
    sequence = node.children_by_field_name("value")
    if name is not None and sequence:
        start = node.start_byte + dart.source.startswith(b"(", node.start_byte)
        local = (dart.claim(name), dart.type_between(start, name.start_byte))
        dart.at(sequence[-1].end_byte, dart.bind_element, local)
    elif any(it.type in _LOOP_PATTERNS for it in parts[:2]):
        dart.at(parts[1 % len(parts)].start_byte, dart.binder, 0)


def variables(dart: Dart, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name is None:
        return
    declared, end = dart.type_between(node.start_byte, name.start_byte), name.end_byte
    for part in node.named_children:
        if part.type == "initialized_identifier" and (other := part.named_child(0)):
            dart.at(part.end_byte, dart.bind_value, (dart.claim(other), declared))
        else:
            end = part.end_byte
    dart.at(end, dart.bind_value, (dart.claim(name), declared))


def destructuring(dart: Dart, node: Node) -> None:
    dart.binder(0)


def pattern_variable(dart: Dart, node: Node) -> None:
    name = node.named_child(node.named_child_count - 1) if node.named_child_count else None
    if name is not None and name.type == "identifier":
        dart.bind(dart.claim(name), dart.type_between(node.start_byte, name.start_byte))
