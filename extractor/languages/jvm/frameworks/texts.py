"""How Java and Kotlin build a string or a URI."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.languages.jvm.frameworks.nodes import Invocation, invocation, last_name
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

_INJECTED = re.compile(
    rb'@Value\("\\?(\$\{[^"\n]{1,200}+)"\)(?:\s{1,80}+(?:private|protected|public|final|lateinit'
    rb"|va[lr]|String|URI)\b){1,5}+\s(\w++)|"
    rb'@Value\("\\(\$\{[^"\n]{1,200}+)"\) (\w++):'
)
_FIRST_NAMES = "URI URL create parse fromUriString fromHttpUrl fromUri fromPath valueOf"
_FIRST = frozenset(_FIRST_NAMES.split())
_UNCHANGED_NAMES = (
    "toString toUri toURI toUriString toHttpUrl build buildAndExpand expand encode newBuilder trim"
    " queryParam queryParams queryParamIfPresent addQueryParameter"
)
_UNCHANGED = frozenset(_UNCHANGED_NAMES.split())
_ADDING = ("pathSegment", "addPathSegment", "addPathSegments", "resolve")
_PLACE = r"%[\d$.]{0,6}[sd]"


@lru_cache(maxsize=1)
def _injected(source: bytes) -> dict[str, str]:
    found = (it.groups(b"") for it in _INJECTED.finditer(source))
    return {(it[1] + it[3]).decode(): (it[0] + it[2]).decode("utf-8", "replace") for it in found}


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type in ("lambda_expression", "lambda_literal", "statements"):
        return texts.text(children_of(node)[-1]) if children_of(node) else (UNKNOWN,)
    call = invocation(texts, node)
    if call is not None:
        return _called(texts, call)
    if "string" in node.type or node.type.startswith(("binary", "additive")):
        return None
    # The link hook fills a setting in.
    name = last_name(texts, node)
    setting = _injected(texts.source).get(name)
    is_own = setting and texts.declared.string(node).removeprefix("this.") == name
    return (setting,) if setting and is_own and texts.assigned(node) is None else None


def _called(texts: Texts, call: Invocation) -> Text:
    name, receiver, arguments = call.name, call.receiver, call.arguments
    if name == "format" and arguments and last_name(texts, receiver) == "String":
        return texts.formatted(texts.text(arguments[0]), _PLACE, arguments[1:])
    if name in ("format", "formatted"):
        return texts.formatted(texts.text(receiver), _PLACE, arguments)
    if name in _FIRST and len(arguments) == 1:
        return texts.text(arguments[0])
    if name in ("getProperty", "getOrDefault") and len(arguments) == 2:
        return texts.text(arguments[1])
    if name in ("path", "concat", *_ADDING) and receiver is not None:
        # A URI builder that a lambda is given starts at the client's base URL.
        is_given = texts.parameter(receiver) or texts.declared.text(receiver) == b"it"
        text = () if is_given and name != "concat" else texts.text(receiver)
        for argument in arguments[:8]:
            text += ("/",) * (name in _ADDING) + texts.text(argument)
        return text or (UNKNOWN,)
    return texts.text(receiver) if name in _UNCHANGED else (UNKNOWN,)
