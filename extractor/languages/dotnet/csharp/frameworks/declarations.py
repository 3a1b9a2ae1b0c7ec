"""What .NET's frameworks ask about declarations, their types and their values."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.languages.dotnet.csharp.values import written_type
from thrice.extractor.languages.dotnet.nodes import child_of_type, plain_name
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_HOLDERS = ("class_declaration", "interface_declaration", "record_declaration")
_LISTS = ("collection_expression", "initializer_expression")


def declarations(scan: Scan, keyword: bytes) -> Iterator[Node]:
    """Each `class` or `interface`."""
    for word in scan.words(rb"\b%b\b" % keyword):
        if word.parent is not None and word.parent.type == f"{keyword.decode()}_declaration":
            yield word.parent


def methods(holder: Node) -> list[Node]:
    """A type's methods, with those under `#if`."""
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
