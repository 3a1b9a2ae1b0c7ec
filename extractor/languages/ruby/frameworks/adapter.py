"""How Ruby writes calls and text."""

from __future__ import annotations

from thrice.extractor.languages.ruby.macros import arguments_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import (
    argument,
    by_name,
    format_function,
    receiver,
)
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of

_PLACE = r"%(?:<\w+>)?[sd]|%\{\w+\}"


def _call(view: Calls, node: Node) -> Invocation | None:
    """The pairs of a hash count as named arguments. A block is no argument."""
    given = [
        it
        for argument in arguments_of(node)
        for it in (children_of(argument) if argument.type == "hash" else [argument])
        if it.type not in ("block_argument", "hash_splat_argument")
    ]
    word = node.child_by_field_name("method")
    return word and view.invocation(node, word, given, node.child_by_field_name("receiver"))


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type == "simple_symbol":
        return (texts.string(node)[1:],)
    if node.type == "parenthesized_statements" and node.named_child_count == 1:
        return texts.text(node.named_children[0])
    if node.type != "binary" or node.child_count != 3 or node.children[1].type != "%":
        return None
    left, _, right = node.children
    return texts.formatted(left, _PLACE, right.named_children if right.type == "array" else [right])


def _joined(texts: Texts, call: Invocation) -> Text:
    whole = texts.text(call.argument(0))
    for part in map(texts.text, call.arguments[1:]):
        left, right = str(whole[-1] if whole else ""), str(part[0] if part else "")
        whole += part if left.endswith("/") or right.startswith("/") else ("/", *part)
    return whole


def _default(texts: Texts, call: Invocation) -> Text | None:
    block = call.node.child_by_field_name("block")
    defaults = call.arguments[1:] or children_of(block and block.child_by_field_name("body"))
    return texts.text(defaults[-1]) if defaults else None


CALL_SYNTAX = CallSyntax(
    nodes=("call",), call=_call, labels={"pair": "key"}, before=b"", after=rb"\b"
)
_TEXT_CALLS: dict[str, TextRule] = {
    ".freeze .to_s .dup .strip .chomp .request_uri .path .presence": receiver,
    "URI URI.parse URI::parse Addressable::URI.parse": argument(0),
    "format sprintf": format_function(_PLACE),
    "URI.join File.join": _joined,
    "ENV.fetch": _default,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
