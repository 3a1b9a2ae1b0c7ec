"""Python's calls, decorators and classes, as the frameworks' readers need them."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from thrice.extractor.reading.frameworks.records import Mount
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_WRAPPERS = 8


class Invocation:
    """A call: `receiver.name(arguments)` or `name(arguments)`."""

    def __init__(self, scan: Scan, node: Node) -> None:
        self.node = node
        self.callee = callee = node.child_by_field_name("function") or node
        self.receiver = callee.child_by_field_name("object")
        self.word = callee.child_by_field_name("attribute") or callee
        self.name = scan.string(self.word) if self.word.type == "identifier" else ""
        self.positional: list[Node] = []
        self.keywords: dict[str, Node | None] = {}
        for child in children_of(node.child_by_field_name("arguments")):
            if child.type == "keyword_argument":
                name = scan.string(child.child_by_field_name("name"))
                self.keywords[name] = child.child_by_field_name("value")
            else:
                self.positional.append(child)

    def argument(self, position: int, *names: str) -> Node | None:
        if position < len(self.positional):
            return self.positional[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def decorated(self) -> Node | None:
        """The function or class that this call decorates."""
        return decorated_by(self.node)


def invocations(scan: Scan, names: bytes) -> Iterator[Invocation]:
    """Each call of a function or method whose name is one of these alternatives."""
    for word in scan.words(rb"(%b)\(" % names):
        node = word.parent
        if node is not None and node.type == "attribute":
            node = node.parent
        if node is not None and node.type == "call":
            yield Invocation(scan, node)


def decorated_by(node: Node) -> Node | None:
    decorator = node.parent
    whole = decorator.parent if decorator is not None and decorator.type == "decorator" else None
    return whole.child_by_field_name("definition") if whole is not None else None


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
        if node is None or node.type != "call":
            return scan.term(node), None
        call = Invocation(scan, node)
        if call.name == "as_view":
            return scan.term(call.receiver), call
        if not call.positional:
            return scan.term(call.callee), None
        node = call.positional[0]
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
        node = word.parent.parent if word.parent is not None else None
        if node is not None and node.type == "call":
            call = Invocation(scan, node)
            if word in call.positional:
                parameter = scan.received(call.callee, call.positional.index(word))
                scan.wiring.mounts.append(Mount(scan.router(word), parameter))
