"""One view of the calls and annotations of Java and of Kotlin."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from thrice.extractor.languages.jvm.kotlin.calls import selection
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import children_of, node_at

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.scan import Scan

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")

_ARRAYS = ("element_value_array_initializer", "collection_literal")
_KEYWORD = re.compile(rb"\b(?:class|interface|object|fun) (\w+)")
_ANNOTATIONS_SPAN = 2000


class Invocation(NamedTuple):
    node: Node
    word: Node
    name: str
    receiver: Node | None
    # A trailing lambda is the last.
    arguments: list[Node]


class Annotation(NamedTuple):
    word: Node
    name: str
    # Each element's values. An unnamed one is `value`.
    elements: dict[str, list[Node]]
    item: Node

    def values(self, *names: str) -> list[Node]:
        return next((self.elements[it] for it in names if self.elements.get(it)), [])

    def value(self, *names: str) -> Node | None:
        return next(iter(self.values(*names)), None)


def invocation(texts: Texts, node: Node | None) -> Invocation | None:
    """A construction is a call of its type's last name."""
    if node is None:
        return None
    receiver, listed = node.child_by_field_name("object"), node.child_by_field_name("arguments")
    arguments = children_of(listed)
    if node.type == "method_invocation":
        word = node.child_by_field_name("name")
    elif node.type == "object_creation_expression":
        word = node.child_by_field_name("type")
        word = word.children[0] if word and word.type == "generic_type" else word
        if word is not None and word.type == "scoped_type_identifier":
            receiver, word = word.children[0], word.children[-1]
    elif node.type == "call_expression" and node.child_count > 1:
        word, pieces = node.children[0], children_of(node.children[-1])
        if word.type == "call_expression" and pieces and pieces[0].type == "annotated_lambda":
            word, pieces = word.children[0], children_of(word.children[-1]) + pieces
        if word.type == "navigation_expression":
            receiver, word = selection(word)
        for piece in pieces:
            if piece.type == "value_arguments":
                arguments += [texts.bare(it) for it in children_of(piece)]
            elif piece.type == "annotated_lambda":
                arguments += children_of(piece)[-1:]
    else:
        return None
    return word and Invocation(node, word, texts.declared.string(word), receiver, arguments)


def invocations(scan: Scan, names: bytes) -> Iterator[Invocation]:
    for word in scan.words(rb"\b(" + names + rb") ?[(<{]"):
        node, found = word.parent, None
        for _ in range(4):
            call = invocation(scan, node)
            found = call if call is not None and call.word == word else found
            node = node and node.parent
        if found is not None:
            yield found


def chain(texts: Texts, node: Node | None) -> list[Invocation]:
    """The calls that make a value, from the first on, followed through locals."""
    calls = []
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and texts.bare(node)
        if call := invocation(texts, node):
            calls.append(call)
            node = call.receiver
        elif node is None:
            break
        else:
            node = texts.assigned(node)
    return calls[::-1]


def outermost(texts: Texts, node: Node) -> Node:
    """The last call of the chain that a call is in."""
    for _ in range(limits.EXPRESSION_DEPTH):
        above = node.parent
        above = above.parent if above and above.type == "navigation_expression" else above
        call = invocation(texts, above)
        if call is None or call.receiver != node:
            break
        node = call.node
    return node


def last_name(texts: Texts, node: Node | None) -> str:
    """`c`, for `a.b.c`."""
    if node is None:
        return ""
    start, end = node.byte_range
    tail = texts.source[max(start, end - 100) : end].rstrip(b"!?").rpartition(b".")[2]
    return tail.decode("utf-8", "replace")


def verb(texts: Texts, node: Node | None) -> str:
    """`POST`, for `HttpMethod.POST` or `"POST"`."""
    name = last_name(texts, node).strip('"')
    return name if name in VERBS else ""


def annotated_with(scan: Scan, names: bytes) -> Iterator[Annotation]:
    for word in scan.words(rb"@(?:\w++\.){0,8}(" + names + rb")\b"):
        node = word.parent
        for _ in range(2):
            node = node.parent if node and not node.type.endswith("annotation") else node
        if node is None or node.parent is None or not node.type.endswith("annotation"):
            continue
        listed = node.child_by_field_name("arguments")
        if node.children[-1].type == "constructor_invocation":
            listed = node.children[-1].children[-1]
        item = node.parent.parent
        if node.parent.type != "modifiers":
            item, listed = _misread(scan, node, listed)
        if item is not None:
            yield Annotation(word, scan.string(word), _elements(scan, listed), item)


def _misread(scan: Scan, node: Node, listed: Node | None) -> tuple[Node | None, Node | None]:
    """Kotlin's grammar can take an annotation for an expression. A name then is its item."""
    end = node.end_byte
    if listed is None and scan.source.startswith(b"(", end):
        bracket = node_at(scan.roots, end, end + 1)
        listed = bracket and bracket.parent
    end = max(end, listed.end_byte if listed else 0)
    for found in _KEYWORD.finditer(scan.source, end, end + _ANNOTATIONS_SPAN):
        name = node_at(scan.roots, *found.span(1))
        if name is not None and name.type.endswith("identifier"):
            return (
                name.parent if name.parent and "declaration" in name.parent.type else name,
                listed,
            )
    return None, None


def _elements(scan: Scan, listed: Node | None) -> dict[str, list[Node]]:
    elements: dict[str, list[Node]] = {}
    for argument in children_of(listed):
        is_named = argument.child_count > 2 and argument.children[1].type == "="
        name = scan.string(argument.children[0]) if is_named else "value"
        value = scan.bare(
            children_of(argument)[-1] if is_named and children_of(argument) else argument
        )
        call = invocation(scan, value)
        values = children_of(value) if value.type in _ARRAYS else [value]
        elements.setdefault(name, []).extend(
            call.arguments if call and call.name == "arrayOf" else values
        )
    return elements
