"""Where Rust uses a name, and the hook behind each capture."""

from thrice.extractor.languages.rust import items, macros, modules, patterns, texts
from thrice.extractor.languages.rust.context import context_of
from thrice.extractor.languages.rust.values import FORMS, head_of, is_qualifier
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_KEY,
    AS_SHORTHAND,
    AS_TYPE,
    AS_VALUE,
)
from thrice.extractor.reading.scopes import Origin, look_up
from thrice.extractor.reading.syntax import Syntax


def _role(declarer: Declarer, node: Node, end: int) -> int:
    role = declarer.roles.get(end)
    if role is not None:
        return role
    if node.type.endswith("type_identifier"):
        return AS_TYPE
    return AS_CALLEE if declarer.source.startswith(b"(", end) else AS_VALUE


def _name(declarer: Declarer, node: Node, captures: Captures) -> None:
    start = node.start_byte
    if start in declarer.claimed or start < context_of(declarer).done_until:
        return
    source, end = declarer.source, node.end_byte
    name = source[start:end]
    binding = look_up(declarer.scopes.current, name, start)
    if binding is not None and not binding.is_linked:
        # `Self { .. }` makes the type. Any other `Self` only refers back to it.
        if name != b"Self" or _role(declarer, node, end) not in (AS_CONSTRUCTOR, AS_CALLEE):
            declarer.locals.append(start)
            return
    elif name in (b"", b"_") or (is_qualifier(source, end) and not name[:1].isupper()):
        return
    declarer.extra_uses.append((start, Origin(None, node), _role(declarer, node, end)))


def _path(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.start_byte < context_of(declarer).done_until:
        return
    end = node.end_byte
    if declarer.claim(name)[:1].isupper() or not is_qualifier(declarer.source, end):
        role = _role(declarer, node, end)
        declarer.extra_uses.append((name.start_byte, Origin(None, node), role))


def _member(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("field")
    if name is not None and name.type == "field_identifier":
        is_called = declarer.source.startswith((b"(", b"::"), node.end_byte)
        role = AS_CALLEE if is_called else AS_VALUE
        declarer.extra_uses.append((name.start_byte, Origin(None, node), role))


def _turbofish(declarer: Declarer, node: Node, captures: Captures) -> None:
    function = node.child_by_field_name("function")
    if function is not None and declarer.source.startswith(b"(", node.end_byte):
        declarer.roles[function.end_byte] = AS_CALLEE


def _construction(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if written is None or body is None:
        return
    made = head_of(written)
    declarer.roles[made.end_byte] = AS_CONSTRUCTOR
    for entry in body.named_children:
        is_short = entry.type == "shorthand_field_initializer"
        field = entry.children[-1] if is_short else entry.child_by_field_name("field")
        if field is not None:
            origin = Origin(None, made, (b"." + declarer.text(field),))
            declarer.extra_uses.append(
                (field.start_byte, origin, AS_SHORTHAND if is_short else AS_VALUE)
            )


def _label(declarer: Declarer, node: Node, captures: Captures) -> None:
    if node.named_child_count:
        name = node.named_children[0]
        declarer.claim(name)
        # The `Item` of `Iterator<Item = T>` is a member of the trait.
        bound = node.parent and node.parent.parent if node.type == "type_binding" else None
        if bound is not None:
            origin = Origin(None, head_of(bound), (declarer.text(name),))
            declarer.extra_uses.append((name.start_byte, origin, AS_KEY))


def _invocation(declarer: Declarer, node: Node, captures: Captures) -> None:
    scopes, context = declarer.scopes, context_of(declarer)
    if node.child_count == 3:
        name, mark, arguments = node.children
        texts.format_string(declarer, name, arguments)
        declarer.extra_uses.append((name.start_byte, Origin(None, mark), AS_CALLEE))
        if macros.has_own_syntax(declarer.source, arguments):
            texts.tokens(declarer, arguments)
        for hook, inner in macros.hooks_in(declarer, node):
            scopes.advance(inner.start_byte)
            SYNTAX.hooks[hook](declarer, inner, captures)
    context.done_until = node.end_byte


SYNTAX: Syntax = Syntax(
    forms=FORMS,
    hooks={
        "alias": items.alias,
        "arm": patterns.arm,
        "attribute": modules.attribute,
        "block": patterns.block,
        "closure": patterns.closure,
        "condition": patterns.condition,
        "construction": _construction,
        "extern_crate": modules.extern_crate,
        "function": items.function,
        "implementation": items.implementation,
        "invocation": _invocation,
        "label": _label,
        "let": patterns.let,
        "loop": patterns.loop,
        "macro": items.macro,
        "member": _member,
        "module": modules.module,
        "name": _name,
        "path": _path,
        "positions": items.positions,
        "predicate": patterns.predicate,
        "turbofish": _turbofish,
        "type": items.type_,
        "type_parameter": patterns.type_parameter,
        "use": modules.use,
        "value": items.value,
    },
)
