"""How Java and Kotlin write calls, annotations and text."""

from __future__ import annotations

import re
from functools import lru_cache

from thrice.extractor.languages.jvm.frameworks import loops
from thrice.extractor.languages.jvm.kotlin.calls import selection
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Annotated, Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import (
    by_name,
    format_function,
    format_method,
    receiver,
)
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of, node_at
from thrice.extractor.reading.records import UNKNOWN

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")

_ARRAYS = ("element_value_array_initializer", "collection_literal")
_KEYWORD = re.compile(rb"\b(?:class|interface|object|fun) (\w+)")
_ANNOTATIONS_SPAN = 2000
_INJECTED = re.compile(
    rb'@Value\("\\?(\$\{[^"\n]{1,200}+)"\)(?:\s{1,80}+(?:private|protected|public|final|lateinit'
    rb"|va[lr]|String|URI)\b){1,5}+\s(\w++)|"
    rb'@Value\("\\(\$\{[^"\n]{1,200}+)"\) (\w++):'
)
_CONVERTERS = re.compile("URI|URL|create|parse|valueOf|from(?:UriString|HttpUrl|Uri|Path)")
_WITH_DEFAULT = ("getProperty", "getOrDefault")
_PLACE = r"%[\d$.]{0,6}[sd]"


def _call(view: Calls, node: Node) -> Invocation | None:
    """A construction is a call of its type's last name. A trailing lambda is the last argument."""
    holder, listed = node.child_by_field_name("object"), node.child_by_field_name("arguments")
    arguments = children_of(listed)
    if node.type == "method_invocation":
        word = node.child_by_field_name("name")
    elif node.type == "object_creation_expression":
        word = node.child_by_field_name("type")
        word = word.children[0] if word and word.type == "generic_type" else word
        if word is not None and word.type == "scoped_type_identifier":
            holder, word = word.children[0], word.children[-1]
    elif node.type == "call_expression" and node.child_count > 1:
        word, pieces = node.children[0], children_of(node.children[-1])
        if word.type == "call_expression" and pieces and pieces[0].type == "annotated_lambda":
            word, pieces = word.children[0], children_of(word.children[-1]) + pieces
        if word.type == "navigation_expression":
            holder, word = selection(word)
        for piece in pieces:
            if piece.type == "value_arguments":
                arguments += [view.bare(it) for it in children_of(piece)]
            elif piece.type == "annotated_lambda":
                arguments += children_of(piece)[-1:]
    else:
        return None
    return word and view.invocation(node, word, arguments, holder)


def annotation_at(view: Calls, word: Node) -> Annotated | None:
    node = word.parent
    for _ in range(2):
        node = node.parent if node and not node.type.endswith("annotation") else node
    if node is None or node.parent is None or not node.type.endswith("annotation"):
        return None
    listed, target = node.child_by_field_name("arguments"), node.parent.parent
    if node.children[-1].type == "constructor_invocation":
        listed = node.children[-1].children[-1]
    if node.parent.type != "modifiers":
        target, listed = _misread(view, node, listed)
    annotation = view.invocation(node, word, ())
    for it in children_of(listed):
        if it.child_count > 2 and it.children[1].type == "=" and children_of(it):
            annotation.named[view.string(it.children[0])] = view.bare(children_of(it)[-1])
        else:
            annotation.arguments.append(view.bare(it))
    return target and (annotation, target)


def elements(view: Calls, annotation: Invocation, *names: str) -> list[Node]:
    """The values of the first of these elements that has any. An unnamed element is `value`."""
    values: list[Node] = []
    for name in names:
        unnamed = annotation.arguments if name == "value" else []
        for it in [annotation.named[name]] if name in annotation.named else unnamed:
            values += listed(view, it)
        if values:
            break
    return values


def listed(view: Calls, node: Node | None) -> list[Node]:
    """The items of an array, or else the one value."""
    call = view.call(node)
    if call is not None and call.name == "arrayOf":
        return call.arguments
    return [] if node is None else children_of(node) if node.type in _ARRAYS else [node]


def element(view: Calls, annotation: Invocation | None, *names: str) -> Node | None:
    return next(iter(elements(view, annotation, *names)), None) if annotation else None


def _misread(view: Calls, node: Node, listed: Node | None) -> tuple[Node | None, Node | None]:
    """Kotlin's grammar can take an annotation for an expression. Find its target and arguments."""
    end = node.end_byte
    if listed is None and view.source.startswith(b"(", end):
        bracket = node_at(view.roots, end, end + 1)
        listed = bracket and bracket.parent
    end = max(end, listed.end_byte if listed else 0)
    for found in _KEYWORD.finditer(view.source, end, end + _ANNOTATIONS_SPAN):
        name = node_at(view.roots, *found.span(1))
        if name is not None and name.type.endswith("identifier"):
            return (
                name.parent if name.parent and "declaration" in name.parent.type else name,
                listed,
            )
    return None, None


def last_name(view: Calls, node: Node | None) -> str:
    """`c`, for `a.b.c`."""
    if node is None:
        return ""
    start, end = node.byte_range
    tail = view.source[max(start, end - 100) : end].rstrip(b"!?").rpartition(b".")[2]
    return tail.decode("utf-8", "replace")


def verb(view: Calls, node: Node | None) -> str:
    """`POST`, for `HttpMethod.POST` or `"POST"`."""
    name = last_name(view, node).strip('"')
    return name if name in VERBS else ""


@lru_cache(maxsize=1)
def _injected(source: bytes) -> dict[str, str]:
    found = (it.groups(b"") for it in _INJECTED.finditer(source))
    return {(it[1] + it[3]).decode(): (it[0] + it[2]).decode("utf-8", "replace") for it in found}


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type in ("lambda_expression", "lambda_literal", "statements"):
        return texts.text(children_of(node)[-1]) if children_of(node) else (UNKNOWN,)
    if "string" in node.type or node.type.startswith(("binary", "additive")):
        return None
    # A field with `@Value("${name}")` reads as `${name}`, which the link hook replaces.
    name = last_name(texts, node)
    setting = _injected(texts.source).get(name)
    is_own = setting and texts.declared.string(node).removeprefix("this.") == name
    return (setting,) if setting and is_own and texts.assigned(node) is None else None


def _extended(texts: Texts, call: Invocation) -> Text:
    # A URI builder that a lambda is given starts at the client's base URL.
    start = call.receiver
    is_given = start is not None and (texts.parameter(start) or texts.string(start) == "it")
    text = () if is_given and call.name != "concat" else texts.text(start)
    for it in call.arguments[:8]:
        text += ("/",) * (call.name not in ("path", "concat")) + texts.text(it)
    return text or (UNKNOWN,)


def _converted(texts: Texts, call: Invocation) -> Text:
    """These give their last argument, whatever they are called on."""
    count = 1 if _CONVERTERS.fullmatch(call.name) else 2 if call.name in _WITH_DEFAULT else -1
    return texts.text(call.arguments[-1]) if len(call.arguments) == count else (UNKNOWN,)


CALL_SYNTAX = CallSyntax(
    nodes=("method_invocation", "object_creation_expression", "call_expression"),
    call=_call,
    callees=(
        "scoped_type_identifier",
        "generic_type",
        "navigation_suffix",
        "navigation_expression",
    ),
    after=rb" ?[(<{]",
    trailing_lambdas=True,
    annotation_pattern=rb"@(?:\w++\.){0,8}(%b)\b",
    annotation=annotation_at,
)
_TEXT_CALLS: dict[str, TextRule] = {
    "String.format java.lang.String.format": format_function(_PLACE),
    ".format .formatted": format_method(_PLACE),
    ".path .concat .pathSegment .addPathSegment .addPathSegments .resolve": _extended,
    ".toString .toUri .toURI .toUriString .toHttpUrl .trim .encode .newBuilder .build": receiver,
    ".buildAndExpand .expand .queryParam .queryParams .queryParamIfPresent": receiver,
    ".addQueryParameter": receiver,
    "*": _converted,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression, http_method=verb)
LOOP_SYNTAX = loops.LOOP_SYNTAX
