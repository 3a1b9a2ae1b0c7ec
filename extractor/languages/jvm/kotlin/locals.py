"""Kotlin's parameters and local variables, and the scopes that hold them."""

from typing import Final

from thrice.extractor.languages.jvm.kotlin import misreadings
from thrice.extractor.languages.jvm.kotlin.types import by_type, type_in, typed
from thrice.extractor.languages.jvm.members import NO_ORIGIN, bind_local, spelling
from thrice.extractor.languages.jvm.names import THIS
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import ITEM, MANY, YIELDED
from thrice.extractor.reading.scopes import Binding, Origin
from thrice.extractor.reading.syntax import Hook

# A name with this after it is bound where the name holds a function.
INVOKED: Final = b"()"
# A member of a function: what it passes to the lambda that it takes last.
PASSED: Final = b"{it"
# A member of a function that returns a value of its only type parameter.
GIVES_TYPE: Final = b"<T"

_FUNCTIONS = ("lambda_literal", "anonymous_function", "callable_reference")


def after(node: Node, token: str) -> Node | None:
    """The expression that follows a keyword or a sign among the children of `node`."""
    is_next = False
    for child in node.children:
        if is_next and child.is_named and not child.is_extra:
            return child
        is_next = is_next or child.type == token
    return None


def holds_function(declarer: Declarer, written: Node | None, value: Node | None) -> bool:
    if written is not None:
        return written.type != "user_type" and b"->" in declarer.text(written)
    return value is not None and value.type in _FUNCTIONS


def bind(declarer: Declarer, node: Node, otherwise: Origin, at: int = 0, *outer: int) -> None:
    """Bind `name`, `name: Type` or `(a, b)`."""
    if node.type == "multi_variable_declaration":
        parts = (it for it in node.named_children if it.type == "variable_declaration")
        # The second part of a mapping's entry is its value.
        held = Origin(None, otherwise.value, (*otherwise.steps, ITEM))
        for position, child in enumerate(parts):
            bind(declarer, child, held if position == 1 else NO_ORIGIN, at)
        return
    name = next((it for it in node.named_children if it.type == "simple_identifier"), None)
    if name is not None:
        written = type_in(node)
        origin = otherwise if written is None else typed(declarer, written, *outer)
        bind_local(declarer, name, origin, at)
        if holds_function(declarer, written, otherwise.value):
            key = spelling(declarer, name) + INVOKED
            declarer.bind(declarer.scopes.current, key, Binding(at, None, NO_ORIGIN))


def variable_in(children: dict[str, Node]) -> Node | None:
    return children.get("variable_declaration") or children.get("multi_variable_declaration")


def lend(declarer: Declarer, function: Node, name: bytes, origin: Origin) -> None:
    """Say what `it` or `this` will be in a lambda that is yet to be read."""
    declarer.scopes.current.names[b"%d%b" % (function.id, name)] = [Binding(0, None, origin)]


def _lambda(declarer: Declarer, node: Node, captures: Captures) -> None:
    if misreadings.enter_body(declarer, node):
        return
    lent = declarer.scopes.current.names
    argument, receiver = lent.pop(b"%dit" % node.id, None), lent.pop(b"%dthis" % node.id, None)
    second = lent.pop(b"%dsecond" % node.id, None)
    scope, listed = declarer.enter_block(node), first_named(node)
    if scope is None:
        return
    if receiver:
        scope.names[THIS] = receiver
    elif listed is not None and listed.type == "lambda_parameters":
        origin = argument[0].origin if argument and listed.named_child_count == 1 else None
        for position, parameter in enumerate(listed.named_children):
            given = second[0].origin if second and position == 1 else origin
            bind(declarer, parameter, given or NO_ORIGIN)
    else:
        scope.names[b"it"] = argument or [Binding(0, None, NO_ORIGIN)]


def _parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    steps: tuple[int, ...] = ()
    for child in node.named_children:
        if child.type == "parameter":
            bind(declarer, child, NO_ORIGIN, child.start_byte, *steps)
        is_many = child.type == "parameter_modifiers" and b"vararg" in declarer.text(child)
        steps = (MANY,) if is_many else ()


def _loop(declarer: Declarer, node: Node, captures: Captures) -> None:
    variable, values = variable_in(by_type(node)), after(node, "in")
    if declarer.enter_block(node) is not None and variable is not None and values is not None:
        bind(declarer, variable, Origin(None, values, (YIELDED,)), values.end_byte)


def _catch(declarer: Declarer, node: Node, captures: Captures) -> None:
    if declarer.enter_block(node) is not None:
        bind(declarer, node, NO_ORIGIN)


def _when(declarer: Declarer, node: Node, captures: Captures) -> None:
    subject = first_named(node)
    if subject is not None and subject.type == "when_subject":
        variable = variable_in(by_type(subject))
        if variable is not None and declarer.enter_block(node) is not None:
            bind(declarer, variable, Origin(None, after(subject, "=")), subject.end_byte)


HOOKS: dict[str, Hook] = {
    "kotlin_catch": _catch,
    "kotlin_lambda": _lambda,
    "kotlin_loop": _loop,
    "kotlin_parameters": _parameters,
    "kotlin_when": _when,
}
