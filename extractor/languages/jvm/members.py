"""Declare types, functions and values, in the separate namespaces that the JVM gives them.

A class can have a field `size` and a method `size`, and can inherit `add(a)` while it declares
`add(a, b)`. The linker knows one name for each member, so a class also lists *probes*: `size.` for
a value or a type, `Node:` for a type alone, `add(2` for a call with two arguments. A probe leads to
the holder whose member of the plain name is the one meant. Every use thus ends in the name as
written, which is what the facts report when it stays unresolved.
"""

from collections.abc import Iterable
from typing import Final

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import CLASS, FUNCTION, NO_SYMBOL, SELF, VARIABLE
from thrice.extractor.reading.scopes import MEMBERS, ROUTINE, Binding, Origin, Scope

VALUE: Final = b"."
TYPE: Final = b":"
CALLED: Final = b"("
# Scopes bind a name with this after it to an extension, and a class binds the other key.
EXTENDS: Final = b"&"
COMPANION: Final = b" companion"
# A probe that every class of the repository answers.
ITSELF: Final = b"this."
# What follows the name under which Kotlin sees a Java getter, and a Java setter.
GETTER: Final = b"<"
SETTER: Final = b">"
NO_ORIGIN: Final = Origin()
# The start of a line that begins a top-level statement in Java or Kotlin.

_CALLS = tuple(b"(%d" % count for count in range(MOST_ARGUMENTS + 1))


def call_probe(arguments: int) -> bytes:
    return _CALLS[min(arguments, MOST_ARGUMENTS)]


def call_probes(fewest: int, most: int) -> tuple[bytes, ...]:
    return _CALLS[min(max(fewest, 0), MOST_ARGUMENTS) : most + 1]


def spelling(declared: Declarations, name: Node) -> bytes:
    return declared.source[name.start_byte : name.end_byte].strip(b"`")


def enter_function(declarer: Declarer, node: Node, number: int) -> Scope | None:
    scope = declarer.enter_block(node, number)
    if scope is not None:
        scope.sort = ROUTINE
    return scope


def enter_class(declarer: Declarer, node: Node, number: int, body: Node | None) -> Scope | None:
    scope = declarer.enter_block(node, number)
    if scope is not None:
        scope.sort, scope.symbol = MEMBERS, number
        scope.receiver = declarer.terms.add(SELF, number)
        declarer.drafts[number].members[ITSELF] = Binding(0, scope.receiver)
        scope.visible_from = scope.body_start = node.end_byte if body is None else body.start_byte
    return scope


def define(declarer: Declarer, name: bytes, at: Node, nature: int, kind: str) -> int:
    """Overloads are one symbol. A field and a method of one name are two."""
    scope = declarer.scopes.current
    home = -(id(scope) + nature)
    declarer.claimed.add(at.start_byte)
    return declarer.define(name, nature, kind, at.start_byte, parent=scope.owner, home=home)


def define_anonymous(declarer: Declarer, at: Node, parent: int) -> int:
    return declarer.define(
        b"<anonymous>", CLASS, "class", at.start_byte, parent=parent, home=-at.id
    )


def define_constructor(declarer: Declarer, at: Node) -> int:
    """It has the JVM's name for it, so that the name of its class means the class alone."""
    return define(declarer, b"<init>", at, FUNCTION, "method")


def publish_value(declarer: Declarer, name: bytes, number: int) -> None:
    """Make a field or a type visible in the current scope, and as a member or an export."""
    scope, binding = declarer.scopes.current, declarer.binding_of(number)
    scope.names[name] = [binding]
    if scope.sort == MEMBERS:
        members = declarer.drafts[scope.symbol].members
        known = members.get(name)
        if known is not None and name + CALLED in scope.names:
            _hide_behind(declarer, members, name, known, binding)
        else:
            members[name] = binding
            members[name + VALUE] = Binding(0, scope.receiver)
    elif scope.parent is None:
        declarer.exports[name.decode("utf-8", "replace")] = binding


def publish_function(declarer: Declarer, name: bytes, number: int, probes: Iterable[bytes]) -> None:
    scope, binding = declarer.scopes.current, declarer.binding_of(number)
    bindings = scope.names[name + CALLED] = [binding]
    members = declarer.drafts[scope.symbol].members if scope.sort == MEMBERS else {}
    holder = Binding(0, scope.receiver)
    for probe in probes:
        scope.names[name + probe] = bindings
        members[name + probe] = holder
    members[name] = binding
    values = scope.names.get(name)
    if values and values[-1].is_linked and scope.sort == MEMBERS:
        _hide_behind(declarer, members, name, binding, values[-1])
    elif scope.parent is None:
        declarer.exports.setdefault(name.decode("utf-8", "replace"), binding)


def _hide_behind(
    declarer: Declarer, members: dict[bytes, Binding], name: bytes, method: Binding, value: Binding
) -> None:
    """The method keeps the plain name, and becomes the holder of the field."""
    if method.term:
        declarer.drafts[declarer.terms.parts(method.term)[1]].members[name] = value
        members[name + VALUE] = method


def define_type(declarer: Declarer, name: bytes, at: Node, kind: str, nature: int = CLASS) -> int:
    number = define(declarer, name, at, nature, kind)
    publish_value(declarer, name, number)
    scope, draft = declarer.scopes.current, declarer.drafts[number]
    scope.names[name + TYPE] = scope.names[name][:]
    if scope.sort == MEMBERS:
        holder = declarer.drafts[scope.symbol].members
        holder[name + TYPE] = holder[name + VALUE]
    # An import names a nested type in full, and cannot tell where the package's name ends.
    package = declarer.notes.get("package", ())
    declarer.exports[".".join((*package, draft.path))] = declarer.binding_of(number)
    return number


def define_field(declarer: Declarer, name: Node, origin: Origin, kind: str = "field") -> int:
    text = spelling(declarer, name)
    number = define(declarer, text, name, VARIABLE, kind)
    declarer.drafts[number].origins.append(origin)
    publish_value(declarer, text, number)
    return number


def offer_accessor(declarer: Declarer, name: bytes, arguments: int, number: int) -> None:
    """Let calls of a method that the compiler writes lead to the field that it stands for."""
    scope, probe = declarer.scopes.current, call_probe(arguments)
    offered, binding = declarer.drafts[scope.symbol].members, declarer.binding_of(number)
    if name + probe not in offered:
        offered.setdefault(name, binding)
        offered[name + probe] = Binding(0, scope.receiver)


def define_constant(declarer: Declarer, node: Node, name: Node, body: Node | None) -> None:
    """Define an enum's constant. Its own node stands for the enum, as a value and as a base."""
    declarer.settled[node.id] = declarer.scopes.current.receiver
    number = define_field(declarer, name, Origin(None, node))
    if body is not None:
        adopt(declarer, body, node, number)


def adopt(declarer: Declarer, body: Node, base: Node, parent: int) -> None:
    """Define an anonymous class. Its scope opens later, since its arguments lie outside."""
    number = define_anonymous(declarer, body, parent)
    declarer.drafts[number].bases.append(base)
    declarer.adopted[body.id] = (number, None)


def enter_adopted(declarer: Declarer, node: Node, captures: Captures) -> None:
    number, _ = declarer.adopted.get(node.id, (NO_SYMBOL, None))
    if number != NO_SYMBOL:
        enter_class(declarer, node, number, node)


def bind_type_parameter(declarer: Declarer, name: Node, bound: Origin) -> None:
    declarer.scopes.current.names[declarer.claim_local(name) + TYPE] = [Binding(0, None, bound)]


def bind_local(declarer: Declarer, name: Node, origin: Origin, at: int = 0) -> None:
    declarer.claim_local(name)
    declarer.bind(declarer.scopes.current, spelling(declarer, name), Binding(at, None, origin))
