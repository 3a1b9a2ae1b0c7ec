"""Calls, attributes and declarations, as .NET's frameworks use them."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.languages.dotnet.csharp.values import receiver_of, written_type
from thrice.extractor.languages.dotnet.nodes import child_of_type, plain_name
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_HOLDERS = ("class_declaration", "interface_declaration", "record_declaration")
_LISTS = ("collection_expression", "initializer_expression")


class Invocation(Struct, frozen=True):
    """A call, a `new` or an attribute."""

    node: Node
    name: str
    positional: list[Node]
    named: dict[str, Node]
    line: int
    callee: Node | None = None
    receiver: Node | None = None
    type_arguments: list[Node] = []

    def argument(self, position: int, name: str = "") -> Node | None:
        is_given = position < len(self.positional)
        return self.named.get(name) or (self.positional[position] if is_given else None)


def arguments_of(scan: Scan, node: Node) -> tuple[list[Node], dict[str, Node]]:
    listed = child_of_type(node, "argument_list") or child_of_type(node, "attribute_argument_list")
    positional, named = [], {}
    for argument in listed.named_children if listed is not None else ():
        if argument.named_child_count and not argument.is_extra:
            name, value = argument.child_by_field_name("name"), argument.named_children[-1]
            if name is None:
                positional.append(value)
            else:
                named[scan.string(name)] = value
    return positional, named


def invocation(scan: Scan, node: Node | None) -> Invocation | None:
    if node is not None and node.type == "conditional_access_expression":
        node = node.named_children[-1]
    if node is None or node.type != "invocation_expression":
        return None
    callee = node.children[0]
    member = callee.child_by_field_name("name")
    name, types = member or callee, list[Node]()
    if name.type == "generic_name":
        name, types = name.children[0], name.children[-1].named_children
    if name.type != "identifier":
        return None
    receiver, line = member and receiver_of(callee), scan.line(name)
    return Invocation(
        node, scan.string(name), *arguments_of(scan, node), line, callee, receiver, types
    )


def invocations(scan: Scan, names: bytes) -> Iterator[Invocation]:
    for word in scan.words(rb"\b(%b)\s{0,9}[(<]" % names):
        node = word.parent
        for kinds in (("generic_name",), ("member_access_expression", "member_binding_expression")):
            if node is not None and node.type in kinds:
                node = node.parent
        if (call := invocation(scan, node)) and call.name == scan.string(word):
            yield call


def chained(scan: Scan, call: Invocation) -> Iterator[Invocation]:
    """A call, and those that are chained after it."""
    for _ in range(limits.EXPRESSION_DEPTH):
        yield call
        after = invocation(scan, call.node.parent and call.node.parent.parent)
        if after is None or after.receiver != call.node:
            break
        call = after


def attributes(scan: Scan, declaration: Node) -> list[Invocation]:
    return [
        Invocation(it, name.removesuffix("Attribute"), *arguments_of(scan, it), scan.line(it))
        for listed in declaration.named_children
        if listed.type == "attribute_list"
        for it in listed.named_children
        if it.type == "attribute" and (name := plain_name(scan.declared, it.children[0]))
    ]


def declarations(scan: Scan, keyword: bytes) -> Iterator[Node]:
    """Each `class` or `interface`."""
    for word in scan.words(rb"\b%b\b" % keyword):
        if word.parent is not None and word.parent.type == f"{keyword.decode()}_declaration":
            yield word.parent


def methods(holder: Node) -> list[Node]:
    """Also those under `#if`."""
    pending, found = [holder.child_by_field_name("body")], []
    for node in pending:
        for member in node.named_children if node is not None else ():
            if member.type == "method_declaration":
                found.append(member)
            elif member.type.startswith("preproc_"):
                pending.append(member)
    return found


def modifiers(scan: Scan, node: Node) -> set[str]:
    return {scan.string(it) for it in node.named_children if it.type == "modifier"}


def holder_of(inside: Node) -> Node | None:
    """The type that a node is in."""
    node = inside.parent
    for _ in range(limits.SCOPE_DEPTH):
        if node is None or node.type in _HOLDERS:
            return node
        node = node.parent
    return None


def type_of(scan: Scan, node: Node) -> Node | None:
    """The type that this file writes for a variable, a member of `this` or a `new`."""
    node = scan.bare(node)
    if node.type == "member_access_expression" and node.children[0].type == "this":
        node = node.children[-1]
    return written_type(scan.declared, node)


def type_name(scan: Scan, node: Node) -> str:
    written = type_of(scan, node)
    return "" if written is None else plain_name(scan.declared, written)


def items(scan: Scan, node: Node | None) -> list[Node]:
    """The elements of an array or a collection, or else the expression itself."""
    if node is None:
        return []
    node = scan.assigned(node) or node
    listed = node if node.type in _LISTS else child_of_type(node, "initializer_expression")
    return [node] if listed is None else children_of(listed)
