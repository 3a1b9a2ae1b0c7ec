"""Calls, attributes and declared types, as the readers of frameworks need them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.scan import Scan

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "connect")

_TYPE_PARTS = ("type", "type_identifier", "type_arguments")


class Invocation(NamedTuple):
    node: Node
    callee: Node
    word: Node
    name: str
    receiver: Node | None
    arguments: list[Node]


class Attribute(NamedTuple):
    word: Node
    # Such as `utoipa::path`.
    name: str
    arguments: Node | None
    item: Node


def invocation(scan: Scan, node: Node | None) -> Invocation | None:
    if node is None or node.type != "call_expression":
        return None
    callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee is None or listed is None:
        return None
    if callee.type == "generic_function":
        callee = callee.children[0]
    word = callee.child_by_field_name("field") or callee.child_by_field_name("name") or callee
    name = scan.string(word) if word.type.endswith("identifier") else ""
    receiver = callee.child_by_field_name("value") if callee.type == "field_expression" else None
    return Invocation(node, callee, word, name, receiver, operands(listed))


def operands(node: Node) -> list[Node]:
    return [it for it in node.named_children if not it.is_extra and it.type != "attribute_item"]


def invocations(scan: Scan, names: bytes, before: bytes = rb"\b") -> Iterator[Invocation]:
    for word in scan.words(before + rb"(" + names + rb")(?:\(|::<)"):
        node = word.parent
        for _ in range(2):
            node = node.parent if node is not None and node.type != "call_expression" else node
        call = invocation(scan, node)
        if call is not None and call.word == word:
            yield call


def chain(scan: Scan, node: Node | None) -> list[Invocation]:
    """The calls that make a value, from the first on, followed through locals."""
    calls = []
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and scan.bare(node)
        if call := invocation(scan, node):
            calls.append(call)
            node = call.receiver
        elif node is not None:
            node = scan.assigned(node)
    return calls[::-1]


def origin(scan: Scan, node: Node | None) -> list[str]:
    """The segments of the path that a name was imported by, or that its type was."""
    return scan.written(scan.term(node)).replace("::", "").split(".")


def attributes(scan: Scan, names: bytes) -> Iterator[Attribute]:
    for word in scan.words(rb"#\[(?:\w++::){0,2}(" + names + rb")\b"):
        path = word.parent if word.parent and word.parent.type == "scoped_identifier" else word
        attribute = path.parent
        if attribute is not None and (item := annotated(attribute)):
            yield Attribute(
                word, scan.string(path), attribute.child_by_field_name("arguments"), item
            )


def annotated(inside: Node) -> Node | None:
    """The item that follows the attribute that a node is in."""
    node: Node | None = inside
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None or node.type == "attribute_item":
            break
        node = node.parent if node.type in ("token_tree", "attribute") else None
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and node.next_named_sibling
        if node is None or not (node.type == "attribute_item" or node.is_extra):
            return node
    return None


def declarations(scan: Scan, names: bytes) -> Iterator[tuple[Node, Node]]:
    """Each mention of a type, and the parameter, field or function that is declared with it."""
    for word in scan.words(rb"\b(?:" + names + rb")\b"):
        if word.type != "type_identifier":
            continue
        written = word.parent if word.parent and "scoped" in word.parent.type else word
        holder = written.parent
        for _ in range(limits.EXPRESSION_DEPTH):
            if holder is None or not holder.type.endswith(_TYPE_PARTS):
                break
            holder = holder.parent
        if holder is not None:
            yield written, holder


def method_named(scan: Scan, node: Node | None) -> str:
    """`POST` for `Method::POST`, `MethodFilter::POST` or `guard::Post()`."""
    if call := invocation(scan, node):
        name = call.name
    else:
        name = scan.string(node and (node.child_by_field_name("name") or node))
    return name.upper() if name.lower() in VERBS and name[0].isupper() else ""
