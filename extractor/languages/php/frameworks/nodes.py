"""Calls, chains of calls and arrays, as PHP's frameworks use them."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.languages.php.context import NAME_NODES, context_of
from thrice.extractor.languages.php.values import CALLS, class_of, member_of
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN


class Arguments(Struct, frozen=True):
    positional: list[Node]
    named: dict[str, Node]

    def get(self, position: int, name: str = "") -> Node | None:
        is_given = position < len(self.positional)
        return self.positional[position] if is_given else self.named.get(name)


class Invocation(Struct, frozen=True):
    node: Node
    word: Node
    name: str
    # An object or a class. A function has none.
    receiver: Node | None
    arguments: Arguments

    def argument(self, position: int, name: str = "") -> Node | None:
        return self.arguments.get(position, name)


def arguments_of(scan: Scan, node: Node) -> Arguments:
    """Those of a call, a `new` or an attribute."""
    found = Arguments([], {})
    listed = next((it for it in node.named_children if it.type == "arguments"), None)
    for argument in listed.named_children if listed is not None else ():
        if argument.type == "argument" and argument.named_child_count:
            name, value = argument.child_by_field_name("name"), argument.named_children[-1]
            if name is None:
                found.positional.append(value)
            else:
                found.named[scan.string(name)] = value
    return found


def invocation(scan: Scan, node: Node | None) -> Invocation | None:
    if node is None or node.type not in (*CALLS, "function_call_expression"):
        return None
    word = node.child_by_field_name("name") or node.child_by_field_name("function")
    receiver = node.child_by_field_name("object") or node.child_by_field_name("scope")
    return word and Invocation(node, word, scan.string(word), receiver, arguments_of(scan, node))


def invocations(scan: Scan, names: bytes) -> Iterator[Invocation]:
    for word in scan.words(rb"\b(%b)\s{0,9}\(" % names):
        call = invocation(scan, word.parent)
        if call is not None and call.word == word:
            yield call


def earlier(scan: Scan, call: Invocation) -> tuple[Node | None, dict[str, Invocation]]:
    """What a chain starts from, through locals too, and its calls before this one by name."""
    node, calls = call.receiver, dict[str, Invocation]()
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and value_of(scan, node)
        before = invocation(scan, node)
        if before is None or before.receiver is None:
            break
        calls.setdefault(before.name, before)
        node = before.receiver
    return node, calls


def later(scan: Scan, call: Invocation) -> dict[str, Invocation]:
    """The calls that are chained after this one, by name."""
    node, calls = call.node, dict[str, Invocation]()
    for _ in range(limits.EXPRESSION_DEPTH):
        after = invocation(scan, node.parent)
        if after is None or after.receiver != node:
            break
        calls[after.name], node = after, after.node
    return calls


def value_of(scan: Scan, node: Node) -> Node:
    """What a local was given, or else the expression itself."""
    node = scan.bare(node)
    return scan.assigned(node) or node


def entries(scan: Scan, node: Node | None) -> list[tuple[Node | None, Node]]:
    """The keys and values of an array. Anything else counts as an array of itself."""
    if node is None:
        return []
    array = value_of(scan, node)
    if array.type != "array_creation_expression":
        return [(None, node)]
    parts = map(children_of, array.named_children)
    return [(it[0] if len(it) > 1 else None, it[-1]) for it in parts if it]


def options(scan: Scan, node: Node | None) -> dict[str, Node]:
    return {scan.literal(key) or "": value for key, value in entries(scan, node) if key is not None}


def strings(scan: Scan, *nodes: Node | None) -> list[str]:
    """The known strings among these expressions and arrays."""
    found = (scan.literal(value) for node in nodes for _, value in entries(scan, node))
    return [it for it in found if it]


def full_name(scan: Scan, term: int) -> str:
    """The name of the class that a term is, or is an instance or a member of."""
    return scan.written(term).partition(".")[0]


def class_name(scan: Scan, node: Node | None) -> str:
    """The full name of the class that an expression names or has as its type."""
    return full_name(scan, class_of(context_of(scan.declared), node))


def named_class(scan: Scan, node: Node | None) -> str:
    """The class in `C::class`, after a backslash, or else the string as it is written."""
    node = node and value_of(scan, node)
    if node is not None and scan.string(node).endswith("::class"):
        name = full_name(scan, scan.term(node))
        return name and f"\\{name}"
    return scan.literal(node) or ""


def callee(scan: Scan, call: Invocation) -> int:
    if call.receiver is not None:
        return member_of(context_of(scan.declared), call.node)[0]
    is_named = call.word.type in NAME_NODES
    return scan.declared.terms.parts(scan.term(call.node))[1] if is_named else UNKNOWN


def action(scan: Scan, node: Node | None) -> str:
    """`[C::class, 'f']`, `C::class` or a string, as one string with `@` before the method."""
    parts = [named_class(scan, value) for key, value in entries(scan, node) if key is None]
    return "@".join(parts).replace("::", "@") if len(parts) < 3 and all(parts) else ""
