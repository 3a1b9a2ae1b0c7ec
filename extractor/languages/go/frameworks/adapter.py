"""How Go writes calls and text."""

from __future__ import annotations

import re

from thrice.extractor.languages.go.frameworks import loops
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
from thrice.extractor.reading.records import UNKNOWN

_METHOD = re.compile(rb"\w+\.Method(Get|Head|Post|Put|Patch|Delete|Connect|Options|Trace)")
_WITH_DEFAULT = re.compile(r"cmp\.Or|(?i:[\w.]{0,40}env(?:or)?(?:with)?(?:default)?)")


def _call(view: Calls, node: Node) -> Invocation:
    callee = node.child_by_field_name("function") or node
    word, listed = callee.child_by_field_name("field"), node.child_by_field_name("arguments")
    holder = word and callee.named_children[0]
    return view.invocation(node, word or callee, children_of(listed), holder, callee)


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type == "selector_expression":
        method = _METHOD.fullmatch(texts.source, *node.byte_range)
        return (method[1].decode().upper(),) if method else None
    return _url(texts, node) if node.type == "composite_literal" else None


def _default(texts: Texts, call: Invocation) -> Text | None:
    has_default = len(call.arguments) == 2 and _WITH_DEFAULT.fullmatch(texts.string(call.callee))
    return texts.text(call.arguments[1]) if has_default else None


def _joined(texts: Texts, call: Invocation) -> Text | None:
    if not call.arguments:
        return None
    is_function = texts.string(call.callee) in ("path.Join", "url.JoinPath")
    start, *nodes = call.arguments if is_function else [call.receiver, *call.arguments]
    whole = list(texts.text(start))
    for node in nodes:
        first, *rest = texts.text(node) or ("",)
        if whole and isinstance(whole[-1], str):
            whole[-1] = whole[-1].rstrip("/")
        whole += ["/", first.lstrip("/") if isinstance(first, str) else first, *rest]
    # `path.Join` leaves no slash at the end.
    is_trimmed = texts.string(call.callee) == "path.Join" and whole[-2:] == ["/", ""]
    return tuple(whole[:-2] if is_trimmed and any(whole[:-2]) else whole)


def _url(texts: Texts, literal: Node) -> Text | None:
    if not texts.source.startswith(b"url.URL{", literal.start_byte):
        return None
    pairs = (children_of(it) for it in children_of(literal.child_by_field_name("body")))
    fields = {texts.declared.text(it[0]): it[1].named_child(0) for it in pairs if len(it) == 2}
    scheme, host, path = (texts.text(fields.get(it)) for it in (b"Scheme", b"Host", b"Path"))
    return (*scheme, "://", *host, *path) if b"Host" in fields else (UNKNOWN, *path)


# Only calls of a member or of a package's function are searched for.
CALL_SYNTAX = CallSyntax(
    nodes=("call_expression",),
    call=_call,
    callees=("selector_expression",),
    before=rb"\.\s{0,80}+(?://[^\n]{0,200}+\s{1,80}+){0,3}+",
)
_TEXT_CALLS: dict[str, TextRule] = {
    "fmt.Sprintf": format_function(r"%[-+# 0-9.]{0,8}[a-zA-Z]"),
    "string url.Parse strings.TrimSuffix strings.TrimRight": argument(0),
    "path.Join url.JoinPath .JoinPath .Parse .ResolveReference": _joined,
    ".String": lambda texts, call: None if call.arguments else receiver(texts, call),
    "*": _default,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
LOOP_SYNTAX = loops.LOOP_SYNTAX
