"""Go's own ways to build a string."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_METHOD = re.compile(rb"\w+\.Method(Get|Head|Post|Put|Patch|Delete|Connect|Options|Trace)")
_VERB = r"%[-+# 0-9.]{0,8}[a-zA-Z]"
_FIRST_ARGUMENT = (b"string", b"url.Parse", b"strings.TrimSuffix", b"strings.TrimRight")
_WITH_DEFAULT = re.compile(rb"cmp\.Or|(?i:[\w.]{0,40}env(?:or)?(?:with)?(?:default)?)")


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type == "selector_expression":
        method = _METHOD.fullmatch(texts.source, *node.byte_range)
        return (method[1].decode().upper(),) if method else None
    if node.type == "composite_literal":
        return _url(texts, node)
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None:
        return None
    name, values = texts.declared.text(callee), children_of(node.child_by_field_name("arguments"))
    receiver = callee.child_by_field_name("operand")
    if not values:
        return texts.text(receiver) if name.endswith(b".String") else None
    if name == b"fmt.Sprintf":
        return texts.formatted(texts.text(values[0]), _VERB, values[1:])
    if name in _FIRST_ARGUMENT:
        return texts.text(values[0])
    if name in (b"path.Join", b"url.JoinPath"):
        return _joined(texts, values)
    if receiver is not None and name.endswith((b".JoinPath", b".Parse", b".ResolveReference")):
        return _joined(texts, [receiver, *values])
    return texts.text(values[-1]) if len(values) == 2 and _WITH_DEFAULT.fullmatch(name) else None


def _joined(texts: Texts, nodes: list[Node]) -> Text:
    whole = list(texts.text(nodes[0]))
    for node in nodes[1:]:
        first, *rest = texts.text(node) or ("",)
        if whole and isinstance(whole[-1], str):
            whole[-1] = whole[-1].rstrip("/")
        whole += ["/", first.lstrip("/") if isinstance(first, str) else first, *rest]
    return tuple(whole)


def _url(texts: Texts, literal: Node) -> Text | None:
    if not texts.source.startswith(b"url.URL{", literal.start_byte):
        return None
    pairs = (children_of(it) for it in children_of(literal.child_by_field_name("body")))
    fields = {texts.declared.text(it[0]): it[1].named_child(0) for it in pairs if len(it) == 2}
    scheme, host, path = (texts.text(fields.get(it)) for it in (b"Scheme", b"Host", b"Path"))
    return (*scheme, "://", *host, *path) if b"Host" in fields else (UNKNOWN, *path)
