"""How Python writes calls, decorators and text."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks import loops
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Annotated, Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import (
    argument,
    by_name,
    format_method,
    receiver,
)
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of


def _call(view: Calls, node: Node) -> Invocation:
    callee = node.child_by_field_name("function") or node
    word, listed = callee.child_by_field_name("attribute"), node.child_by_field_name("arguments")
    holder = callee.child_by_field_name("object")
    return view.invocation(node, word or callee, children_of(listed), holder, callee)


def _decorator(view: Calls, word: Node) -> Annotated | None:
    call = view.call_of(word)
    return (call, target) if call and (target := decorated_by(call.node)) else None


def decorated_by(node: Node) -> Node | None:
    decorator = node.parent
    whole = decorator.parent if decorator is not None and decorator.type == "decorator" else None
    return whole.child_by_field_name("definition") if whole is not None else None


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type != "binary_operator" or node.child_count != 3 or node.children[1].type != "%":
        return None
    left, _, right = node.children
    values = right.named_children if right.type == "tuple" else [right]
    return texts.formatted(left, r"%(?:\(\w+\))?[sdr]", values)


def _joined(texts: Texts, call: Invocation) -> Text | None:
    if not call.name.endswith("urljoin") or len(call.arguments) != 2:
        return None
    return (*texts.text(call.arguments[0]), "/", *texts.text(call.arguments[1]))


CALL_SYNTAX = CallSyntax(
    nodes=("call",),
    call=_call,
    callees=("attribute",),
    labels={"keyword_argument": "name"},
    before=b"",
    annotation_pattern=rb"(%b)\(",
    annotation=_decorator,
)
_TEXT_CALLS: dict[str, TextRule] = {
    ".format": format_method(r"\{\w*\}"),
    ".rstrip": receiver,
    "getenv os.getenv environ.get os.environ.get env config": argument(1, "default"),
    "_ gettext_lazy str URL": argument(0, count=1),
    "*": _joined,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
LOOP_SYNTAX = loops.LOOP_SYNTAX
