"""The scopes and locals inside Swift's functions."""

from __future__ import annotations

from thrice.extractor.languages.swift.declarations import type_of
from thrice.extractor.languages.swift.reader import Swift
from thrice.extractor.native.core import Node
from thrice.extractor.reading.flow.chains import ARGUMENTS, CALLED, USE
from thrice.extractor.reading.flow.names import CLAIMED
from thrice.extractor.reading.records import CALL, LITERAL, MEMBER, UNKNOWN


def block(swift: Swift, node: Node) -> None:
    swift.enter(node.end_byte)


def skipped(swift: Swift, node: Node) -> None:
    swift.skip_to = node.end_byte


def conditions(swift: Swift, node: Node) -> None:
    """`if`, `while` and `guard`. What a `guard` binds outlives it."""
    children = node.children
    if node.type != "guard_statement":
        swift.enter(next((it.start_byte for it in children if it.type == "else"), node.end_byte))
    name, declared, has_value, end = None, UNKNOWN, False, 0
    for number, child in enumerate(children):
        sort = child.type
        if sort in (",", "{", "else"):
            if name is not None and has_value:
                swift.at(end, swift.bind_value, (swift.claim(name), declared))
            elif name is not None:
                # `if let x` names the outer `x`, and keeps its meaning.
                swift.at(name.start_byte, swift.stop_binding)
            if sort != ",":
                break
            name, declared, has_value = None, UNKNOWN, False
        elif sort == "simple_identifier" and name is None:
            is_bound = node.field_name_for_child(number) == "bound_identifier"
            name = child if is_bound else None
        elif sort == "type_annotation":
            declared = type_of(swift, child)
        elif sort == "=":
            has_value = True
        end = child.end_byte
    for child in children:
        if child.type == "else":
            swift.at(child.end_byte, swift.open_block, node.end_byte)


def loop(swift: Swift, node: Node) -> None:
    swift.enter(node.end_byte)
    item, sequence = node.child_by_field_name("item"), node.child_by_field_name("collection")
    if item is None or sequence is None:
        return
    name = item.child_by_field_name("bound_identifier")
    if name is not None and name.start_byte == item.start_byte:
        swift.at(sequence.end_byte, swift.bind_element, (swift.claim(name), UNKNOWN))
    elif swift.source.startswith(b"(", item.start_byte):
        swift.at(item.start_byte, swift.binder, item.start_byte)


def switch(swift: Swift, node: Node) -> None:
    swift.enter(node.end_byte).subject = UNKNOWN
    subjects = node.children_by_field_name("expr")
    if subjects:
        swift.at(subjects[-1].end_byte, swift.set_subject)


def case(swift: Swift, node: Node) -> None:
    swift.expected, swift.in_case = swift.enter(node.end_byte).subject, True


def catch(swift: Swift, node: Node) -> None:
    swift.enter(node.end_byte)
    swift.bind(b"error", LITERAL)


def observer(swift: Swift, node: Node) -> None:
    """A setter, `willSet` or `didSet`."""
    value = swift.enter(node.end_byte).result
    names = [swift.claim(it) for it in node.named_children if it.type == "simple_identifier"]
    for name in names or (b"newValue", b"oldValue"):
        swift.bind(name, value)
    for child in node.children:
        if child.type in ("setter_specifier", "willSet", "didSet"):
            swift.roles[child.start_byte] = CLAIMED


def closure(swift: Swift, node: Node) -> None:
    swift.closure_at = node.start_byte
    callee = swift.callee if swift.bracket == ARGUMENTS else UNKNOWN
    if swift.last == USE:
        callee = swift.current
    elif swift.last == CALLED:
        operation, operand = swift.terms.parts(swift.current)
        callee = operand if operation == CALL else UNKNOWN

    def given(position: int) -> int:
        declared = swift.add(MEMBER, callee, b"{%d" % position) if callee else UNKNOWN
        return swift.terms.either(declared, swift.visited(callee)) if position == 0 else declared

    swift.enter(node.end_byte).result = UNKNOWN
    captures, signature = node.child_by_field_name("captures"), node.child_by_field_name("type")
    for item in captures.named_children if captures else ():
        name, value = item.child_by_field_name("name"), item.child_by_field_name("value")
        if name is not None and value is not None:
            swift.at(value.end_byte, swift.bind_value, (swift.claim(name), UNKNOWN))
    if signature is None:
        if swift.source.find(b"$", *node.byte_range) >= 0:
            swift.bind_all((b"$%d" % it, given(it) if it < 2 else UNKNOWN) for it in range(4))
        return
    parameters: list[tuple[bytes, int]] = []
    for part in signature.named_children:
        if part.type == "lambda_function_type_parameters":
            for parameter in part.named_children:
                parts = parameter.named_children
                names = [swift.claim(it) for it in parts if it.type == "simple_identifier"]
                if names:
                    declared = type_of(swift, parts[-1]) if len(parts) > len(names) else UNKNOWN
                    parameters.append((names[-1].lstrip(b"$"), declared or given(len(parameters))))
                    swift.roles[parameter.start_byte + 1] = CLAIMED  # The `x` of `$x`.
        elif part.type.endswith("_type"):
            swift.place.result = type_of(swift, part)
    swift.at(signature.end_byte, swift.bind_all, parameters)
