"""Recover the declarations that the grammar takes for expressions.

After an annotation it can read `private fun f() {}` or `open class C {}` as an infix call, with no
error. It also ends a class at its name if `constructor` is on a later line, and before a `by`
that starts one. Either way, the body arrives as a lambda.
"""

import re

from thrice.extractor.languages.jvm import members
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import CLASS, FUNCTION, NO_SYMBOL
from thrice.extractor.reading.scopes import Binding

_KINDS = {b"class": "class", b"object": "class", b"interface": "interface", b"fun": "function"}
_DETACHED = re.compile(
    rb"\s+(?:(?:(?:@\w+(?:\([^()]*\))?|private|internal|public)\s+)*constructor\(|by \w+ \{)"
)
_AWAITING_BODY = b" detached"


def declare_infix(declarer: Declarer, node: Node) -> bool:
    """Define what an infix call declares, if one of its first two words is a keyword."""
    children = node.named_children
    words = [declarer.text(it) if it.type == "simple_identifier" else b"" for it in children[:2]]
    at = next((at for at, word in enumerate(words) if word in _KINDS), None)
    if at is None or len(children) != 3:
        return False
    declarer.claimed.update(it.start_byte for it in children[: at + 1] if not it.child_count)
    name: Node | None = children[at + 1]
    body: Node | None = children[-1]
    while name is not None and name.type in ("call_expression", "infix_expression"):
        name = first_named(name)
    while body is not None and body.type in ("call_expression", "call_suffix", "annotated_lambda"):
        body = body.named_children[-1] if body.named_child_count else None
    if name is None or name.type != "simple_identifier":
        return True
    text, kind = members.spelling(declarer, name), _KINDS[words[at]]
    if kind == "function":
        number = members.define(declarer, text, name, FUNCTION, kind)
        members.publish_function(declarer, text, number, members.call_probes(0, 0))
    else:
        number = members.define_type(declarer, text, name, kind)
    if declarer.scopes.current.parent is None and words[0] != b"private":
        declarer.notes.add("public", declarer.drafts[number].name)
    if body is not None and body.type == "lambda_literal":
        declarer.adopted[body.id] = (number, None)
    return True


def await_body(declarer: Declarer, node: Node, number: int) -> None:
    """Note a class that has no body, if its constructor or its delegate follows."""
    if _DETACHED.match(declarer.source, node.end_byte):
        declarer.scopes.top.names[_AWAITING_BODY] = [Binding(0, declarer.drafts[number].term)]


def enter_body(declarer: Declarer, function: Node) -> bool:
    """Open a lambda as the body of a misread declaration, if that is what it is."""
    number, _ = declarer.adopted.get(function.id, (NO_SYMBOL, None))
    waiting = declarer.scopes.current.names.get(_AWAITING_BODY)
    if waiting and waiting[0].term and declarer.source.endswith(b"\n}", 0, function.end_byte):
        number = declarer.terms.parts(waiting.pop().term or 0)[1]
    if number == NO_SYMBOL:
        return False
    if declarer.drafts[number].nature != CLASS:
        members.enter_function(declarer, function, number)
    elif (scope := members.enter_class(declarer, function, number, function)) is not None:
        # Its statements are the members, and no block of their own.
        for child in function.named_children:
            if child.type == "statements":
                scope.body_start = child.start_byte
    return True
