"""Ruby's own ways to build a string or a URI."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.languages.ruby.macros import arguments_of
from thrice.extractor.reading.frameworks.texts import Texts

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_UNCHANGED = (b"freeze", b"to_s", b"dup", b"strip", b"chomp", b"request_uri", b"path", b"presence")
_PARSING = (b"URI", b"URI.parse", b"Addressable::URI.parse", b"URI::parse")
_PLACE = r"%(?:<\w+>)?[sd]|%\{\w+\}"


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type == "simple_symbol":
        return (texts.declared.string(node)[1:],)
    if node.type == "parenthesized_statements" and node.named_child_count == 1:
        return texts.text(node.named_children[0])
    if node.type == "binary" and node.child_count == 3 and node.children[1].type == "%":
        left, _, right = node.children
        return texts.formatted(
            texts.text(left), _PLACE, right.named_children if right.type == "array" else [right]
        )
    method = node.child_by_field_name("method") if node.type == "call" else None
    if method is None:
        return None
    receiver, values = node.child_by_field_name("receiver"), arguments_of(node)
    if receiver is not None and texts.declared.text(method) in _UNCHANGED:
        return texts.text(receiver)
    name = texts.source[node.start_byte : method.end_byte].removeprefix(b"::")
    if not values:
        return None
    if name in _PARSING:
        return texts.text(values[0])
    if name in (b"format", b"sprintf"):
        return texts.formatted(texts.text(values[0]), _PLACE, values[1:])
    if name in (b"URI.join", b"File.join"):
        joined = texts.text(values[0])
        for part in map(texts.text, values[1:]):
            has_slash = str(joined[-1:] and joined[-1]).endswith("/") or str(
                part[:1] and part[0]
            ).startswith("/")
            joined += part if has_slash else ("/", *part)
        return joined
    if name == b"ENV.fetch":
        block = node.child_by_field_name("block")
        body = block and block.child_by_field_name("body")
        defaults = values[1:] or (body.named_children if body else [])
        return texts.text(defaults[-1]) if defaults else None
    return None
