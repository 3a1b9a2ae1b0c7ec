"""What JavaScript's frameworks ask about values: objects, arrays, imports and handlers."""

from __future__ import annotations

from collections.abc import Container

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.locals import Locals
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN, VARIABLE

FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")
NAMES = ("identifier", "member_expression", "shorthand_property_identifier")

_HOPS = 8
_LISTED = 200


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
    draft = scan.draft(scan.expressions.term(node))
    origins = draft.origins if draft and draft.nature == VARIABLE else ()
    values = (it.value for it in origins if not it.steps)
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
        call = scan.call(node)
        if call is None:
            return scan.defined(node) if node.type in FUNCTIONS else scan.term(node)
        inner = call.receiver if call.name == "bind" else call.argument(0)
        if inner is None or inner.type not in (*NAMES, *FUNCTIONS, "call_expression"):
            break
        node = inner
    return UNKNOWN
