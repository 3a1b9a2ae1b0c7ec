"""How C# writes calls, attributes and text."""

from __future__ import annotations

from msgspec.structs import replace

from thrice.extractor.languages.dotnet.csharp.frameworks import loops
from thrice.extractor.languages.dotnet.csharp.values import receiver_of
from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Annotated, Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import (
    argument,
    by_name,
    format_function,
    receiver,
)
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of

_CREATIONS = ("object_creation_expression", "implicit_object_creation_expression")


def _call(view: Calls, node: Node) -> Invocation | None:
    if node.type == "conditional_access_expression":
        return view.call(node.named_children[-1])
    callee = node.children[0]
    member = callee.child_by_field_name("name")
    word = member or callee
    word = word.children[0] if word.type == "generic_name" else word
    if word.type != "identifier":
        return None
    return view.invocation(node, word, _arguments(node), member and receiver_of(callee), callee)


def _attribute(view: Calls, word: Node) -> Annotated | None:
    node = word.parent
    if node is not None and node.type in ("qualified_name", "alias_qualified_name"):
        node = node.parent
    target = node.parent.parent if node and node.type == "attribute" and node.parent else None
    if node is None or target is None:
        return None
    found = view.invocation(node, word, _arguments(node))
    return replace(found, name=found.name.removesuffix("Attribute")), target


def construction(view: Calls, node: Node) -> Invocation:
    """A `new`, for its arguments."""
    return view.invocation(node, node, _arguments(node))


def _arguments(node: Node) -> list[Node]:
    listed = child_of_type(node, "argument_list") or child_of_type(node, "attribute_argument_list")
    return children_of(listed)


def type_arguments(name: Node) -> list[Node]:
    """Those that follow a name, as in `Name<A, B>`."""
    generic = name.parent
    return children_of(generic.children[-1]) if generic and generic.type == "generic_name" else []


def _expression(texts: Texts, node: Node) -> Text | None:
    kind = node.type
    if kind in ("collection_element", "expression_element") and node.named_child_count:
        return texts.text(node.named_children[0])
    if kind == "interpolated_string_expression":
        return tuple(piece for part in node.named_children for piece in _part(texts, part)) or ("",)
    if kind == "member_access_expression":
        holder, _, name = texts.string(node).rpartition(".")
        if holder in ("HttpMethod", "HttpMethods"):
            return (name,)
        return ("",) if name == "Empty" and holder.lower() == "string" else None
    values = _arguments(node) if kind in _CREATIONS else []
    made = node.child_by_field_name("type") if values else None
    if not values or (made and not texts.string(made).endswith(("Uri", "HttpMethod"))):
        return None
    if len(values) == 2 and "UriKind" not in texts.string(values[1]):
        return (*texts.text(values[0]), "/", *texts.text(values[1]))
    return texts.text(values[0])


def _part(texts: Texts, part: Node) -> Text:
    if part.type == "interpolation":
        inner = (it for it in part.named_children if it.type != "interpolation_brace")
        return texts.text(next(inner, None))
    if part.type in ("string_content", "escape_sequence"):
        return (texts.declared.string(part).replace("{{", "{").replace("}}", "}"),)
    return ()


CALL_SYNTAX = CallSyntax(
    nodes=("invocation_expression", "conditional_access_expression"),
    call=_call,
    callees=("generic_name", "member_access_expression", "member_binding_expression"),
    labels={"argument": "name", "attribute_argument": "name"},
    after=rb"\s{0,9}[(<]",
    annotation_pattern=rb"((?:%b)(?:Attribute)?)\s{0,9}[(\],]",
    annotation=_attribute,
)
_TEXT_CALLS: dict[str, TextRule] = {
    "nameof": lambda texts, call: (texts.string(call.argument(0)).rpartition(".")[2],),
    "string.Format String.Format": format_function(r"\{\d[^{}]{0,20}\}"),
    "QueryHelpers.AddQueryString": argument(0, "uri"),
    "Microsoft.AspNetCore.WebUtilities.QueryHelpers.AddQueryString": argument(0, "uri"),
    ".Trim .TrimStart .TrimEnd": receiver,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
LOOP_SYNTAX = loops.LOOP_SYNTAX
