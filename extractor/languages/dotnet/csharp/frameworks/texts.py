"""C#'s own ways to build a string."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.reading.frameworks.texts import Texts

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_CREATIONS = ("object_creation_expression", "implicit_object_creation_expression")
_UNCHANGED = (".TrimEnd", ".TrimStart", ".Trim")


def text_of(texts: Texts, node: Node) -> Text | None:
    kind, declared = node.type, texts.declared
    if kind in ("collection_element", "expression_element") and node.named_child_count:
        return texts.text(node.named_children[0])
    if kind == "interpolated_string_expression":
        return tuple(piece for part in node.named_children for piece in _part(texts, part)) or ("",)
    if kind == "member_access_expression":
        holder, _, name = declared.string(node).rpartition(".")
        if holder in ("HttpMethod", "HttpMethods"):
            return (name,)
        return ("",) if name == "Empty" and holder.lower() == "string" else None
    if kind not in _CREATIONS and kind != "invocation_expression":
        return None
    listed = child_of_type(node, "argument_list")
    values = [] if listed is None else listed.named_children
    if kind in _CREATIONS:
        made = node.child_by_field_name("type")
        if not values or (made and not declared.string(made).endswith(("Uri", "HttpMethod"))):
            return None
        if len(values) == 2 and b"UriKind" not in declared.text(values[1]):
            return (*texts.text(values[0]), "/", *texts.text(values[1]))
        return texts.text(values[0])
    name = declared.string(node.children[0])
    if name == "nameof" and values:
        return (declared.string(values[0]).rpartition(".")[2],)
    if name in ("string.Format", "String.Format") and values:
        return texts.formatted(texts.text(values[0]), r"\{\d[^{}]{0,20}\}", values[1:])
    if name.endswith("QueryHelpers.AddQueryString") and values:
        return texts.text(values[0])
    return texts.text(node.children[0].child(0)) if name.endswith(_UNCHANGED) else None


def _part(texts: Texts, part: Node) -> Text:
    if part.type == "interpolation":
        inner = (it for it in part.named_children if it.type != "interpolation_brace")
        return texts.text(next(inner, None))
    if part.type in ("string_content", "escape_sequence"):
        return (texts.declared.string(part).replace("{{", "{").replace("}}", "}"),)
    return ()
