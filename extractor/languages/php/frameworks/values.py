"""What PHP's frameworks ask about values: chains of calls, arrays and class names."""

from __future__ import annotations

from thrice.extractor.languages.php.context import NAME_NODES, context_of
from thrice.extractor.languages.php.values import class_of, member_of
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN


def earlier(scan: Scan, call: Invocation) -> tuple[Node | None, dict[str, Invocation]]:
    """What a chain starts from, through locals too, and its calls before this one by name."""
    node, calls = call.receiver, dict[str, Invocation]()
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and value_of(scan, node)
        before = scan.call(node)
        if before is None or before.receiver is None:
            break
        calls.setdefault(before.name, before)
        node = before.receiver
    return node, calls


def later(scan: Scan, call: Invocation) -> dict[str, Invocation]:
    """The calls that are chained after this one, by name."""
    return {it.name: it for it in scan.chained(call)}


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
