"""How JavaScript writes calls, decorators and text."""

from __future__ import annotations

from thrice.extractor.languages.javascript.frameworks import loops
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Annotated, Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import argument, by_name, receiver
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import FUNCTION

# What the functions of @nextcloud/router put before a path.
_NEXTCLOUD = {
    "generateUrl": "",
    "generateOcsUrl": "/ocs/v2.php",
    "generateRemoteUrl": "/remote.php",
}
_RETURNS_READ = 4
_LONGEST = 40
_DECORATORS = 200


def _call(view: Calls, node: Node) -> Invocation | None:
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    # The grammar reads `await f<T>(x)` as a call of `await f`.
    if callee is not None and callee.type == "await_expression":
        callee = callee.children[-1]
    # `(f as any)(x)`
    if callee is not None and callee.type == "parenthesized_expression":
        inner = callee.children[1]
        callee = inner.children[0] if inner.type == "as_expression" else callee
    listed = node.child_by_field_name("arguments")
    if callee is None or (listed is not None and listed.type != "arguments"):
        return None
    word, holder = callee.child_by_field_name("property"), callee.child_by_field_name("object")
    return view.invocation(node, word or callee, children_of(listed), holder, callee)


def _decorator(view: Calls, word: Node) -> Annotated | None:
    call = view.call_of(word)
    mark = call.node.parent if call else None
    if call is None or mark is None or mark.type != "decorator":
        return None
    target = mark.parent
    if target is not None and target.type == "class_body":
        target = mark
        for _ in range(_DECORATORS):
            if target is not None and target.type in ("decorator", "comment"):
                target = target.next_named_sibling
    elif target is not None and target.type == "export_statement":
        target = target.child_by_field_name("declaration")
    return target and (call, target)


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type == "ternary_expression":
        return texts.first_known(map(node.child_by_field_name, ("consequence", "alternative")))
    if node.type == "non_null_expression":
        return texts.text(node.children[0])
    # Nuxt's `useFetch(() => url)`.
    return texts.text(node.child_by_field_name("body")) if node.type == "arrow_function" else None


def _url(texts: Texts, call: Invocation) -> Text | None:
    """`new URL(path, base)`, or a function of Nextcloud's."""
    if not call.arguments:
        return None
    path, prefix = texts.text(call.arguments[0]), _NEXTCLOUD.get(call.name)
    if prefix is not None:
        return _under((prefix,), path)
    return _under(texts.text(call.arguments[1]), path) if call.arguments[1:] else path


def _joined(texts: Texts, call: Invocation) -> Text | None:
    if call.receiver is None or call.receiver.type != "array" or not call.arguments:
        return None
    glue, parts = texts.text(call.arguments[0]), children_of(call.receiver)[:_LONGEST]
    return tuple(piece for part in parts for piece in (*glue, *texts.text(part)))[len(glue) :]


def _under(base: Text, path: Text) -> Text:
    first = path[0] if path else ""
    if isinstance(first, str) and "://" in first:
        return path
    if base and isinstance(base[-1], str):
        base = (*base[:-1], base[-1].rstrip("/"))
    return (*base, *path) if isinstance(first, str) and first[:1] == "/" else (*base, "/", *path)


def _returned(texts: Texts, call: Invocation) -> Text | None:
    """What a function of this file returns for these arguments."""
    function = texts.draft(texts.expressions.term(call.callee))
    if function is None or function.nature != FUNCTION:
        return None
    results = [it.value for it in function.origins[:_RETURNS_READ] if isinstance(it.value, Node)]
    if results and texts.choices.is_exploring:
        results = [texts.choices.branch(results, function.term)]
    pieces: list[str | int] = []
    for piece in texts.first_known(results)[:_LONGEST]:
        if isinstance(piece, int) and piece < 0:
            pieces += texts.text(call.argument(-1 - piece))
        else:
            pieces.append(piece)
    return tuple(pieces)


CALL_SYNTAX = CallSyntax(
    nodes=("call_expression", "new_expression"),
    call=_call,
    callees=("member_expression", "await_expression"),
    before=b"",
    after=rb"(?=\s{0,8}+[(<])",
    annotation=_decorator,
)
_TEXT_CALLS: dict[str, TextRule] = {
    "URL OC.generateUrl " + " ".join(_NEXTCLOUD): _url,
    "String encodeURI": argument(0),
    ".toString .trim": receiver,
    ".join": _joined,
    "*": _returned,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
LOOP_SYNTAX = loops.LOOP_SYNTAX
