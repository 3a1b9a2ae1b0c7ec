"""Types and their members."""

from thrice.extractor.languages.dotnet.fsharp.bindings import (
    bind_pattern,
    is_type,
    type_in,
    variables_in,
)
from thrice.extractor.languages.dotnet.fsharp.context import (
    TypeBody,
    claim_path,
    container_of,
    context_of,
    has_attribute,
    name_of,
    publish,
    segments,
)
from thrice.extractor.languages.dotnet.fsharp.modules import offer_type
from thrice.extractor.languages.dotnet.fsharp.values import plain_type
from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    ALIAS,
    AS_BASE,
    AS_VALUE,
    CLASS,
    FUNCTION,
    LITERAL,
    NO_SYMBOL,
    SELF,
    VARIABLE,
)
from thrice.extractor.reading.scopes import Binding, Origin

_KINDS = {
    "anon_type_defn": "class",
    "record_type_defn": "class",
    "union_type_defn": "union",
    "enum_type_defn": "enum",
    "interface_type_defn": "interface",
    "type_abbrev_defn": "type",
    "delegate_type_defn": "type",
}
_PARTS = ("record_fields", "union_type_cases", "enum_type_cases")


def _name_in(node: Node) -> tuple[Node | None, int]:
    """A type's name, and the number of its type parameters."""
    header = child_of_type(node, "type_name")
    if header is None:
        return None, 0
    listed = child_of_type(header, "type_arguments")
    return header.child_by_field_name("type_name"), listed.named_child_count if listed else 0


def _define_type(declarer: Declarer, name: Node, kind: str, at: int, arity: int) -> int:
    scope, nature = container_of(declarer)[1], ALIAS if kind == "type" else CLASS
    text = name_of(declarer, name)
    declarer.claimed.add(name.start_byte)
    number = declarer.define(
        text, nature, kind, name.start_byte, parent=scope.owner, home=-id(scope)
    )
    declarer.drafts[number].nature = nature  # A module of the same name may have come first.
    offer_type(declarer, number, at, arity)
    return number


def _kind(declarer: Declarer, group: Node, node: Node) -> str:
    if has_attribute(declarer, group, b"Struct") and node.type != "union_type_defn":
        return "struct"
    if node.type != "anon_type_defn" or child_of_type(node, "primary_constr_args"):
        return _KINDS[node.type]
    members = [it for it in node.named_children if it.type == "type_extension_elements"]
    is_abstract = all(b"abstract " in declarer.text(it) for it in members)
    return "interface" if members and is_abstract else "class"


def types(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Define all the types of a group first, since each is in scope in the others."""
    for child in node.named_children:
        written, arity = _name_in(child)
        if child.type in _KINDS and (names := segments(written)):
            kind = _kind(declarer, node, child)
            number = _define_type(declarer, names[-1], kind, node.start_byte, arity)
            context_of(declarer).numbers[child.id] = number
            is_qualified = has_attribute(declarer, node, b"RequireQualifiedAccess")
            for listed in child.named_children:
                if listed.type in _PARTS:
                    _define_parts(declarer, number, listed, None if is_qualified else node)


def _define_parts(declarer: Declarer, holder: int, listed: Node, group: Node | None) -> None:
    """The fields of a record, or the cases of a union or an enum."""
    labels, own = [], declarer.stand_in(declarer.terms.add(SELF, holder))
    for part in listed.named_children:
        name = child_of_type(part, "identifier")
        if name is None or name.is_missing:
            continue
        labels.append(name_of(declarer, name))
        if part.type == "record_field":
            _define_member(declarer, holder, name, VARIABLE, "field", Origin(type_in(part)))
            continue
        nature = FUNCTION if child_of_type(part, "union_type_fields") else VARIABLE
        number = _define_member(declarer, holder, name, nature, "variant", Origin(None, own))
        if part.type == "union_type_case" and group is not None:
            publish(declarer, number, "value", group.start_byte)
    if listed.type == "record_fields":
        key, path = (
            b" ".join(sorted(labels)).decode("utf-8", "replace"),
            declarer.drafts[holder].path,
        )
        declarer.notes.add("members", container_of(declarer)[0].name, key, "record", path)


def _define_member(
    declarer: Declarer, holder: int, name: Node, nature: int, kind: str, origin: Origin
) -> int:
    text = name_of(declarer, name)
    number = declarer.define(text, nature, kind, name.start_byte, parent=holder, home=holder)
    declarer.drafts[number].origins.append(origin)
    declarer.drafts[holder].members[text] = declarer.binding_of(number)
    return number


def exception(declarer: Declarer, node: Node, captures: Captures) -> None:
    if names := segments(node.child_by_field_name("exception_name")):
        number = _define_type(declarer, names[-1], "class", node.start_byte, 0)
        declarer.drafts[number].bases.append(declarer.stand_in(LITERAL))
        declarer.enter_block(node, number)


def type_(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, container = context_of(declarer), container_of(declarer)[0]
    number, written = context.numbers.get(node.id, NO_SYMBOL), _name_in(node)[0]
    if number == NO_SYMBOL:
        if written is None:
            return
        context.sorts.setdefault(written.start_byte, "type")
        body = TypeBody(number, container, Origin(written), written)
    else:
        draft, own = declarer.drafts[number], declarer.terms.add(SELF, number)
        body = TypeBody(number, container, Origin(None, declarer.stand_in(own)))
        # It stands for `obj`, the base of every type.
        draft.bases.append(declarer.stand_in(LITERAL))
        if node.type == "type_abbrev_defn":
            draft.alias = type_in(node)
    scope = declarer.enter_block(node, number)
    if scope is None:
        return
    context.types[id(scope)] = body
    for part in (child_of_type(node, "primary_constr_args") or node).named_children:
        if part.type == "class_as_reference":
            bind_pattern(declarer, part, body.receiver)
        elif part.type.endswith("pattern"):
            bind_pattern(declarer, part)


def base(declarer: Declarer, node: Node, captures: Captures) -> None:
    body, written = context_of(declarer).types.get(id(declarer.scopes.current)), type_in(node)
    if written is None:
        return
    declarer.roles[(child_of_type(written, "long_identifier") or written).end_byte] = AS_BASE
    if body is not None and body.number != NO_SYMBOL:
        declarer.drafts[body.number].bases.append(written)
        if node.type == "class_inherits_decl":
            binding = Binding(0, None, Origin(written))
            declarer.bind(declarer.scopes.current, b"base", binding)


def _signature(declarer: Declarer, node: Node) -> tuple[Node | None, list[Node], bool, Origin]:
    """A member's name, its parameters, whether it is a method, and its value or result."""
    if signature := child_of_type(node, "member_signature"):
        spec = child_of_type(signature, "curried_spec") or signature
        is_method = child_of_type(spec, "arguments_spec") is not None
        return child_of_type(signature, "identifier"), [], is_method, Origin(type_in(spec))
    inner = child_of_type(node, "method_or_prop_defn") or node
    name = child_of_type(inner, "property_or_ident") or child_of_type(inner, "identifier")
    arguments, declared = inner.children_by_field_name("args"), type_in(inner)
    # The grammar takes a method's result type for part of its last parameter.
    if arguments and arguments[-1].type == "typed_pattern":
        last = arguments[-1]
        arguments[-1], declared = last.named_children[0], type_in(last)
    value = inner.named_children[-1] if inner.named_child_count else None
    value = None if value is None or is_type(value) else value
    return name, arguments, bool(arguments), Origin(declared, value)


def member(declarer: Declarer, node: Node, captures: Captures) -> None:
    body = context_of(declarer).types.get(id(declarer.scopes.current))
    if constructor := child_of_type(node, "additional_constr_defn"):
        _constructor(declarer, body, constructor)
        return
    written, arguments, is_method, origin = _signature(declarer, node)
    names, number = segments(written), NO_SYMBOL
    if names and body is not None:
        nature, kind = (FUNCTION, "method") if is_method else (VARIABLE, "property")
        if body.extended is not None:
            number = _augment(declarer, body, body.extended, names[-1], (nature, kind, origin))
        elif body.number != NO_SYMBOL:
            number = _define_member(declarer, body.number, names[-1], nature, kind, origin)
            if arguments and b"Extension" in declarer.source[node.start_byte : names[0].start_byte]:
                first = variables_in(declarer, arguments[0], Origin())[:1]
                _extend(declarer, body, first[0][1].type if first else None, number, body.number)
    if declarer.enter_block(node, number) is None:
        return
    if len(names) > 1:
        binding = Binding(0, None, Origin() if body is None else body.receiver)
        declarer.bind(declarer.scopes.current, name_of(declarer, names[0]), binding)
    for pattern in arguments:
        bind_pattern(declarer, pattern)


def _constructor(declarer: Declarer, body: TypeBody | None, node: Node) -> None:
    if body is not None and body.number != NO_SYMBOL and node.named_child_count:
        holder, at = body.number, node.start_byte
        number = declarer.define(b"new", FUNCTION, "constructor", at, parent=holder, home=holder)
        if declarer.enter_block(node, number) is not None:
            bind_pattern(declarer, node.named_children[0])


def _augment(
    declarer: Declarer, body: TypeBody, extended: Node, name: Node, what: tuple[int, str, Origin]
) -> int:
    """Define a member in `type T with`."""
    (nature, kind, origin), text = what, name_of(declarer, name)
    path, scope = plain_type(declarer, extended).encode() + b"." + text, container_of(declarer)[1]
    number = declarer.define(
        path, nature, kind, name.start_byte, parent=scope.owner, home=-id(scope)
    )
    declarer.drafts[number].name = text.decode("utf-8", "replace")
    declarer.drafts[number].origins.append(origin)
    if (holder := body.container.number) != NO_SYMBOL:
        declarer.drafts[holder].members.setdefault(text, declarer.binding_of(number))
    _extend(declarer, body, extended, number, holder)
    return number


def _extend(
    declarer: Declarer, body: TypeBody, extended: Node | None, number: int, holder: int
) -> None:
    """Attach a member to the repository's type, or else offer it by the library type's name."""
    if extended is None:
        return
    declarer.extensions.append((extended, number))
    if holder != NO_SYMBOL:
        key = f"{plain_type(declarer, extended)} {declarer.drafts[number].name}"
        path = declarer.drafts[holder].path
        declarer.notes.add("members", body.container.name, key, "extension", path)


def braces(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A record or an object expression. The members of the latter are no symbols."""
    inner = node.child_by_field_name("block")
    if inner is None:
        return
    context = context_of(declarer)
    if inner.type == "object_expression" and inner.named_child_count:
        implemented = inner.named_children[0]
        if implemented.type == "long_identifier_or_op":
            context.sorts[implemented.start_byte] = "type"
            declarer.roles[implemented.end_byte] = AS_BASE
        if (scope := declarer.enter_block(node)) is not None:
            container = container_of(declarer)[0]
            context.types[id(scope)] = TypeBody(NO_SYMBOL, container, Origin(implemented))
        return
    listed = (
        inner if inner.type == "field_initializers" else child_of_type(inner, "field_initializers")
    )
    for entry in listed.named_children if listed is not None else ():
        label = entry.child_by_field_name("field")
        if claim_path(declarer, label):
            name = segments(label)[-1]
            origin = Origin(None, node, (name_of(declarer, name),))
            declarer.extra_uses.append((name.start_byte, origin, AS_VALUE))
