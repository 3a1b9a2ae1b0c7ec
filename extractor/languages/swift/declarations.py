"""Swift's imports, types, extensions, functions and properties."""

from __future__ import annotations

import re

from thrice.extractor.languages.swift.reader import Swift
from thrice.extractor.languages.swift.types import steps_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.flow.names import CLAIMED
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_IMPORT,
    CLASS,
    FUNCTION,
    KEYED,
    LABELLED,
    LITERAL,
    MANY,
    OR_INSIDE,
    STAR,
    UNKNOWN,
    VARIABLE,
)

_IMPORT = re.compile(rb"\bimport\s+(?:(\w+)[ \t]+)?([\w\x80-\xff]+)(?:\.([\w\x80-\xff]+))?")
_VISIBILITY = re.compile(rb"(?<![\w.\"])(private|fileprivate|public|open|package)(?![\w(:\"])")
_CLOSURE = re.compile(rb"\(([^()]{1,400})\)[\w ]{0,30}->")
_TYPE_PATH = re.compile(rb"[\w.\x80-\xff]*")
_KINDS = {"protocol": "interface", "struct": "struct", "enum": "enum"}
_UNNAMED = {
    "init_declaration": (b"init", "constructor"),
    "deinit_declaration": (b"deinit", "method"),
    "subscript_declaration": (b"subscript", "method"),
}


def type_of(swift: Swift, node: Node | None) -> int:
    return UNKNOWN if node is None else swift.typed(steps_of(swift.text(node)))


def import_(swift: Swift, node: Node) -> None:
    text, start = swift.text(node), node.start_byte
    swift.skip_to = node.end_byte
    if found := _IMPORT.search(text):
        module, line = found[2].decode(), swift.outline.line(start + found.start())
        name = found[3].decode() if found[1] and found[3] else STAR
        term = swift.outline.add_import(module, name, line)
        if name != STAR:
            swift.outline.use(term, line, AS_IMPORT)
        for attribute in ("testable", "_exported"):
            if b"@" + attribute.encode() in text:
                swift.outline.notes.add(attribute, module)


def _visibility(swift: Swift, node: Node) -> bytes:
    first = node.child(0) if node.child_count else None
    if first is not None and first.type == "modifiers":
        found = _VISIBILITY.search(swift.source, *first.byte_range)
        if found:
            return found[1]
    return swift.place.body.visibility


def _define(swift: Swift, node: Node, name: bytes, kind: str, at: int, nature: int) -> Entry:
    entry, place = swift.define(name, kind, at, nature), swift.place
    body = place.body
    if place.in_code:
        return entry
    if nature == CLASS and (body.entry is None or "#" not in entry.path):
        # An extension names a nested type by its whole path.
        swift.outline.exports[entry.path] = entry.term
    if body.entry is None or body.extended is not None:
        visibility = _visibility(swift, node)
        is_private = visibility.endswith(b"private")
        if body.extended is None:
            if visibility:
                swift.outline.notes.add("private" if is_private else "public", entry.path)
        elif not is_private and name != b"init":  # It would hide all of a library's own.
            swift.extensions.attach(swift, body.extended, entry)
    return entry


def _type_parameters(swift: Swift, node: Node, holder: Entry | None) -> None:
    for parameter in node.named_children:
        if parameter.named_child_count:
            parts = parameter.named_children
            name = swift.claim(parts[0])
            bound = (type_of(swift, parts[-1]) if len(parts) > 1 else UNKNOWN) or LITERAL
            swift.bind(name, bound)
            if holder is not None:
                holder.members[name.decode("utf-8", "replace")] = bound


def type_(swift: Swift, node: Node) -> None:
    name, keyword = node.child_by_field_name("name"), node.child_by_field_name("declaration_kind")
    if name is None or keyword is None or name.is_missing:
        return
    is_extension = keyword.type == "extension"
    if is_extension:
        written = _TYPE_PATH.match(swift.source, name.start_byte)
        path = (written and written[0].decode("utf-8", "replace")) or "Array"
        entry = swift.extensions.view(swift, path)
        body = swift.body_of(entry)
        body.extended, body.visibility = entry, _visibility(swift, node)
    else:
        kind = _KINDS.get(keyword.type, "class")
        entry = _define(swift, node, swift.claim(name), kind, name.start_byte, CLASS)
        body = swift.body_of(entry)
    swift.enter(node.end_byte, entry if entry.sites else None, in_code=False)
    for child in node.named_children:
        if child.type == "type_parameters":
            _type_parameters(swift, child, entry)
        elif child.type == "inheritance_specifier":
            if written := _TYPE_PATH.match(swift.source, child.start_byte):
                swift.roles[child.start_byte + written[0].rfind(b".") + 1] = AS_BASE
            if is_extension:
                swift.extensions.add_base(entry, type_of(swift, child))
            else:
                entry.bases.append(type_of(swift, child))
    inside = node.child_by_field_name("body")
    swift.at((inside or name).start_byte, swift.open_body, body)


def alias(swift: Swift, node: Node) -> None:
    parts = node.children_by_field_name("name")
    if not parts or parts[0].is_missing:
        return
    entry = _define(swift, node, swift.claim(parts[0]), "type", parts[0].start_byte, CLASS)
    swift.enter(node.end_byte, entry, in_code=False)
    for child in node.named_children:
        if child.type == "type_parameters":
            _type_parameters(swift, child, None)
    target = type_of(swift, parts[1]) if len(parts) > 1 else UNKNOWN
    if swift.terms.parts(target)[0] in (MANY, KEYED):
        entry.alias = target
    elif target:
        entry.bases.append(target)


def cases(swift: Swift, node: Node) -> None:
    entry, receiver, children = None, swift.place.body.receiver, node.children
    for number, child in enumerate(children):
        if node.field_name_for_child(number) == "name" and not child.is_missing:
            entry = swift.define(swift.claim(child), "variant", child.start_byte, VARIABLE)
            entry.value = receiver
        elif child.type == "enum_type_parameters" and entry is not None:
            entry.nature = FUNCTION
            _payload(swift, child, entry)
    if entry is not None and len(node.children_by_field_name("name")) == 1:
        swift.enter(node.end_byte, entry)


def _payload(swift: Swift, node: Node, case: Entry) -> None:
    position, label = 0, ""
    for child in node.children:
        if child.type == "simple_identifier":
            label = swift.claim(child).decode("utf-8", "replace")
        elif child.type == ",":
            position, label = position + 1, ""
        elif child.type.endswith("_type"):
            term = case.members[f"({position}"] = type_of(swift, child)
            case.members[f"({label or position}"] = term


def function(swift: Swift, node: Node) -> None:
    children, body = node.children, swift.place.body
    is_member = body.entry is not None and not swift.place.in_code
    if node.type in _UNNAMED:
        name, kind = _UNNAMED[node.type]
        written = next((it for it in children if it.type == name.decode()), node)
    else:
        named = node.child_by_field_name("name") if node.type != "macro_declaration" else None
        written = named or next((it for it in children if it.type == "simple_identifier"), node)
        if written is node or written.is_missing:
            return
        name, kind = swift.claim(written), "method" if is_member else "function"
    kind = "macro" if node.type == "macro_declaration" else kind
    swift.roles[written.start_byte] = CLAIMED
    entry = _define(swift, node, name, kind, written.start_byte, FUNCTION)
    place = swift.enter(node.end_byte, entry)
    place.result, position, follows_arrow = UNKNOWN, 0, False
    parameters: list[tuple[bytes, int]] = []
    # What is passed to `Type(...)` goes to an initialiser.
    takers = [entry, body.entry] if name == b"init" and body.entry else [entry]
    if name == b"init" and body.entry and not body.extended:
        # A struct with an initialiser of its own has no memberwise one.
        for key in [it for it in body.entry.members if it.endswith(LABELLED) and it[0].isalpha()]:
            del body.entry.members[key]
    for child in children:
        sort = child.type
        if sort == "parameter":
            label, local, term = _parameter(swift, child)
            parameters.append((local, term))
            taken = {f"({position if label == '_' else label}": term}
            if not term:
                taken = _closure_parameters(swift, child)
            for taker in takers:
                for key, value in taken.items():
                    _takes(swift, taker, key, value)
            position += label == "_"
        elif sort == "type_parameters":
            _type_parameters(swift, child, None)
        elif follows_arrow and sort not in ("attribute", "type_modifiers"):
            place.result, follows_arrow = type_of(swift, child), False
        elif sort == "->":
            follows_arrow = True
    if entry.nature == FUNCTION:
        result = body.receiver if name == b"init" else place.result
        entry.value = swift.terms.any_of(entry.value, result)
    swift.at(children[-1].start_byte, swift.bind_all, parameters)


def _takes(swift: Swift, taker: Entry, key: str, term: int) -> None:
    """Of the types that overloads take in one place, the first that is the repository's counts."""
    earlier = taker.members.setdefault(key, term)
    if term and earlier != term:
        taker.members[key] = swift.add(OR_INSIDE, earlier, term) if earlier else term


def _closure_parameters(swift: Swift, node: Node) -> dict[str, int]:
    """The types that a closure passed for this parameter is given, as `{0`, `{1` and so on."""
    found = _CLOSURE.search(swift.source, *node.byte_range)
    types = found[1].split(b",") if found else ()
    return {f"{{{at}": swift.typed(steps_of(it.rpartition(b":")[2])) for at, it in enumerate(types)}


def _parameter(swift: Swift, node: Node) -> tuple[str, bytes, int]:
    """Its label, its name and its type."""
    names, term = [b"_"], UNKNOWN
    for child in node.children:
        sort = child.type
        if sort == "simple_identifier":
            names.append(swift.claim(child))
        elif sort == "...":
            term = swift.terms.apply(MANY, term)
        elif sort.endswith("_type"):
            term = type_of(swift, child)
    return names[len(names) > 1].decode("utf-8", "replace"), names[-1], term


def property_(swift: Swift, node: Node) -> None:
    """One declaration may hold several: `let a = 1, b: Int`."""
    groups: list[list[Node]] = []
    for child in node.named_children:
        if child.type == "pattern":
            groups.append([child])
        elif groups and not child.is_extra:
            groups[-1].append(child)
    for pattern, *parts in groups:
        name = pattern.child_by_field_name("bound_identifier")
        if name is None or name.is_missing:
            continue  # A tuple, whose names are bound as they are read.
        is_typed = bool(parts) and parts[0].type == "type_annotation"
        declared = type_of(swift, parts.pop(0)) if is_typed else UNKNOWN
        rest = parts[0] if parts else None
        end = (rest or pattern).end_byte
        if swift.place.in_code:
            swift.at(end, swift.bind_value, (swift.claim(name), declared))
            continue
        entry = _variable(swift, node, name, declared, rest)
        start, last = node.byte_range if len(groups) == 1 else (name.start_byte, end)
        swift.at(start, swift.open_property, (last, entry, declared, end if rest else 0))


def _variable(swift: Swift, node: Node, name: Node, declared: int, rest: Node | None) -> Entry:
    holder = swift.place.body.entry
    is_computed = rest is not None and rest.type.endswith(("_property", "_requirements"))
    kind = "variable" if holder is None else "property" if is_computed else "field"
    entry = _define(swift, node, swift.claim(name), kind, name.start_byte, VARIABLE)
    entry.value = entry.value or declared
    if holder is not None and not is_computed:
        # The memberwise initialiser takes it by its name.
        _takes(swift, holder, f"({entry.name}", declared or entry.term)
        if "init" not in holder.members:
            holder.members[entry.name + LABELLED] = entry.term
    return entry
