"""Python's own ways to build a string."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.reading.frameworks.texts import Texts

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_WITH_DEFAULT = (b"getenv", b"environ.get", b"env", b"config")
_UNCHANGED = (b"_", b"gettext_lazy", b"str", b"URL")


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type == "binary_operator" and node.child_count == 3 and node.children[1].type == "%":
        left, _, right = node.children
        values = right.named_children if right.type == "tuple" else [right]
        return texts.formatted(texts.text(left), r"%(?:\(\w+\))?[sdr]", values)
    callee = node.child_by_field_name("function") if node.type == "call" else None
    arguments = node.child_by_field_name("arguments")
    if callee is None or arguments is None:
        return None
    name, values = texts.declared.text(callee), arguments.named_children
    receiver = callee.child_by_field_name("object")
    if name.endswith(b".format"):
        unnamed = [it for it in values if it.type != "keyword_argument"]
        return texts.formatted(texts.text(receiver), r"\{\w*\}", unnamed)
    if name.endswith(b".rstrip"):
        return texts.text(receiver)
    if name.endswith(b"urljoin") and len(values) == 2:
        return (*texts.text(values[0]), "/", *texts.text(values[1]))
    if name.removeprefix(b"os.") in _WITH_DEFAULT and len(values) > 1:
        return texts.text(values[1].child_by_field_name("value") or values[1])
    return texts.text(values[0]) if name in _UNCHANGED and len(values) == 1 else None
