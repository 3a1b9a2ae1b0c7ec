"""The calls, decorators and object literals that frameworks are written with."""

from __future__ import annotations

from collections.abc import Container, Iterator

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.reading.frameworks.locals import Locals
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import SYMBOL, UNKNOWN, VARIABLE

FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")
NAMES = ("identifier", "member_expression", "shorthand_property_identifier")
# What follows the name in a call. Type arguments may come first.
CALLED = rb"(?=\s{0,8}+[(<])"

_HOPS = 8
_LISTED = 200


class Invocation(Struct, frozen=True):
    node: Node
    callee: Node
    # The last name of the callee.
    word: Node
    name: str
    receiver: Node | None
    arguments: list[Node]

    def argument(self, position: int) -> Node | None:
        return self.arguments[position] if position < len(self.arguments) else None


def invocation(node: Node | None) -> Invocation | None:
    """A call, or a `new`."""
    if node is None or node.type not in ("call_expression", "new_expression"):
        return None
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
    word = callee.child_by_field_name("property") or callee
    name = (word.text or b"") if word.type.endswith("identifier") else b""
    receiver = callee.child_by_field_name("object")
    arguments = children_of(listed)
    return Invocation(node, callee, word, name.decode("utf-8", "replace"), receiver, arguments)


def invocation_at(word: Node) -> Invocation | None:
    node = word.parent
    if node is not None and word.type == "property_identifier":
        node = node.parent
    if node is not None and node.type == "await_expression":
        node = node.parent
    call = invocation(node)
    return call if call is not None and call.word == word else None


def invocations(scan: Scan, pattern: bytes) -> Iterator[Invocation]:
    """The calls whose last name is the pattern's group, or else its match."""
    return filter(None, map(invocation_at, scan.words(pattern + CALLED)))


def value_of(scan: Locals, node: Node) -> Node:
    """What a local or one of this file's variables was given, or else the expression itself."""
    for _ in range(_HOPS):
        node = scan.bare(node)
        if node.type not in NAMES:
            break
        value = None if scan.parameter(node) else scan.assigned(node) or _defined_value(scan, node)
        if value is None:
            break
        node = value
    return node


def _defined_value(scan: Locals, node: Node) -> Node | None:
    operation, number = scan.declared.terms.parts(scan.expressions.term(node))
    if operation != SYMBOL or scan.declared.drafts[number].nature != VARIABLE:
        return None
    values = (it.value for it in scan.declared.drafts[number].origins if not it.steps)
    return next((value for value in values if isinstance(value, Node)), None)


def entries(scan: Locals, node: Node | None) -> dict[str, Node]:
    """The values of an object literal by key. The key of what is spread into it is `...`."""
    node = node and value_of(scan, node)
    found = {}
    for entry in node.named_children[:_LISTED] if node and node.type == "object" else ():
        key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
        if not entry.is_extra:
            name = "..." if entry.type == "spread_element" else scan.declared.string(key)
            found[name.strip("\"'")] = entry.child_by_field_name("value") or entry
    return found


def items(scan: Locals, node: Node | None) -> list[Node]:
    """The items of an array, or else the one value."""
    if node is None:
        return []
    value = value_of(scan, node)
    if value.type != "array":
        return [node]
    return [it for it in value.named_children[:_LISTED] if not it.is_extra]


def exported_by(scan: Scan, node: Node | None, packages: Container[str]) -> tuple[str, str]:
    """Which of the packages or globals an expression is from, and the dotted names after it."""
    written = scan.written(scan.term(node))
    package = written
    while package and package not in packages:
        package = package.rpartition(".")[0]
    names = written[len(package) :].split(".") if package else []
    return package, ".".join(name for name in names if name not in ("", "default"))


def handler(scan: Scan, node: Node) -> int:
    """The function that an argument names, also in `f.bind(this)` and `wrap(f)`."""
    for _ in range(_HOPS):
        node = scan.bare(node)
        call = invocation(node)
        if call is None:
            return scan.defined(node) if node.type in FUNCTIONS else scan.term(node)
        inner = call.receiver if call.name == "bind" else call.argument(0)
        if inner is None or inner.type not in (*NAMES, *FUNCTIONS, "call_expression"):
            break
        node = inner
    return UNKNOWN


def decorators(scan: Scan, names: bytes) -> Iterator[tuple[Invocation, Node]]:
    """Each call of one of these decorators, and the class or member that it is on."""
    for call in invocations(scan, b"@(%b)" % names):
        mark = call.node.parent
        target = mark and mark.parent
        if mark is None or target is None or mark.type != "decorator":
            continue
        if target.type == "class_body":
            target = mark
            for _ in range(_LISTED):
                target = target.next_named_sibling
                if target is None or target.type not in ("decorator", "comment"):
                    break
        elif target.type == "export_statement":
            target = target.child_by_field_name("declaration")
        if target is not None:
            yield call, target
