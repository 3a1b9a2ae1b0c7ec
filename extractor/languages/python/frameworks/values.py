"""What Python's frameworks ask about values: methods, views, assignments and arguments."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_WRAPPERS = 8


def methods_in(scan: Scan, node: Node | None) -> list[str]:
    """The HTTP methods of a list such as `["get", HTTPMethod.POST]`."""
    is_list = node is not None and node.type in ("list", "tuple", "set")
    names = (
        scan.literal(it) or scan.string(it.child_by_field_name("attribute"))
        for it in (children_of(node) if is_list else ())
    )
    return [name.upper() for name in names if name.isalpha()]


def view_of(scan: Scan, node: Node | None) -> tuple[int, Invocation | None]:
    """A view's term, through wrappers such as `csrf_exempt(...)`, and its `as_view` call."""
    for _ in range(_WRAPPERS):
        node = node and (scan.assigned(node) or node)
        if (call := scan.call(node)) is None:
            return scan.term(node), None
        if call.name == "as_view":
            return scan.term(call.receiver), call
        if not call.arguments:
            return scan.term(call.callee), None
        node = call.arguments[0]
    return UNKNOWN, None


def assignments(scan: Scan, names: bytes) -> Iterator[tuple[Node, Node]]:
    """Each name among these that is assigned to, with its value."""
    for word in scan.words(rb"(%b) ?[:+=]" % names):
        parent = word.parent
        if parent is not None and parent.type in ("assignment", "augmented_assignment"):
            value = parent.child_by_field_name("right")
            if value is not None and parent.start_byte == word.start_byte:
                yield word, value


def hand_over(scan: Scan, made: list[Node]) -> None:
    """Follow a router or client that is passed to a function, as in `add_routes(app)`."""
    targets = (node.parent.child_by_field_name("left") for node in made if node.parent)
    names = {scan.declared.text(it) for it in targets if it is not None and it.type == "identifier"}
    for word in scan.words(rb"[(,] ?(%b)[,)]" % b"|".join(sorted(names))) if names else ():
        call = scan.call(word.parent and word.parent.parent)
        if call is not None and word in call.arguments:
            parameter = scan.received(call.callee, call.arguments.index(word))
            scan.add_mount(scan.router(word), parameter)
