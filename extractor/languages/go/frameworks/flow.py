"""Follow routers to where they are passed, stored and returned.

Each step is a mount with no prefix. Names only choose what is worth recording: the linker decides
whether a value is a router.
"""

from __future__ import annotations

import re

from thrice.extractor.languages.go.frameworks.values import (
    CHAIN,
    LISTED,
    field_of,
    function_around,
    held,
    holders,
    value_of,
)
from thrice.extractor.languages.go.nodes import slots
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import RESULT, Router
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_LIKELY = rb"\.(\w{0,30}?(?:[rR]outer|[mM]ux|[gG]roup)|[eE]ngine|[eE]cho|api|API|[vV]\d)(?=[,)])"
_WRAPPERS = 4


class Flow:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._names: set[bytes] = set()
        # The calls that give a router, and whether it is a new one.
        self._made: dict[Node, bool] = {}
        self._callbacks: set[bytes] = set()

    def router(self, node: Node) -> Router:
        return held(self._scan, node)

    def value(self, node: Node) -> Node:
        return self._scan.bare(value_of(self._scan, node) or node)

    def named(self, name: Node | None) -> None:
        if name is not None:
            self._names.add(self._scan.declared.text(name.child_by_field_name("field") or name))

    def made(self, node: Node, *, is_new: bool = False) -> Router:
        self._made[node] = is_new
        statement = node.parent and node.parent.parent
        if statement is not None:
            left = statement.child_by_field_name("left")
            self.named(left.named_child(0) if left else statement.child_by_field_name("name"))
        return self._scan.value(node)

    def typed(self, written: Node) -> None:
        """A router's type may be that of the first parameter of a function that is passed."""
        scan, function = self._scan, written
        for _ in range(4):
            function = function.parent or function
            if function.type == "function_type":
                names = (name for name, _ in holders(scan, function))
                self._callbacks.update(scan.declared.text(it) for it in names if it is not None)
                return
            if function.type == "func_literal":
                self._hand_over(function, scan.received(function, 0))
                return
            if function.type in ("function_declaration", "method_declaration"):
                name = function.child_by_field_name("name")
                self._callbacks.add(scan.declared.text(name or function))
                return

    def follow(self) -> None:
        scan = self._scan
        uses = list(self._made)
        for word in [*self._words(self._names), *scan.words(_LIKELY)]:
            uses.append(word.parent or word if word.type == "field_identifier" else word)
        for node in dict.fromkeys(uses):
            if node.type in ("identifier", "selector_expression") or node in self._made:
                self._use(node)
        for word in self._words(self._callbacks):
            node = word.parent or word if word.type == "field_identifier" else word
            self._hand_over(node, self._first_parameter(node))

    def _words(self, names: set[bytes]) -> list[Node]:
        """Where these names are values, rather than receivers or callees."""
        plain = sorted(name for name in names if re.fullmatch(rb"\w+", name))
        pattern = rb"\b(%b)(?=[,)}\r\n]| [}/])" % b"|".join(plain)
        return list(self._scan.words(pattern)) if plain else []

    def _use(self, node: Node) -> None:
        scan, parent = self._scan, node.parent
        if parent is not None and parent.type == "unary_expression":
            node, parent = parent, parent.parent
        above = parent and parent.parent
        if parent is None or above is None:
            return
        if max(parent.named_child_count, above.named_child_count) > LISTED:
            return
        target = None
        if parent.type == "argument_list":
            target = self._parameter(node)
            self._wrapped(node, above)
        elif above.type == "keyed_element" and above.child_by_field_name("value") == parent:
            target = field_of(scan, above)
        elif parent.type == "literal_element" and above.type == "literal_value":
            target = field_of(scan, parent)
        elif above.type == "assignment_statement" and above.child_by_field_name("right") == parent:
            pairs = zip(
                children_of(parent), children_of(above.child_by_field_name("left")), strict=False
            )
            left = next((left for right, left in pairs if right == node), None)
            if left is not None and scan.local(left) is None and scan.term(left):
                target = Router(scan.term(left))
        elif above.type == "return_statement" and parent.named_child(0) == node:
            self._returned(node)
        if target is not None:
            scan.add_mount(self.router(node), target)

    def _parameter(self, argument: Node) -> Router | None:
        """What receives an argument. `#1#0` is the first parameter of the second parameter."""
        scan = self._scan
        call = scan.call(argument.parent and argument.parent.parent)
        if call is None or argument not in call.arguments:
            return None
        position = call.arguments.index(argument)
        if parameter := scan.parameter(call.callee):
            callback = scan.received(*parameter)
            return Router(callback.term, f"{callback.slot}#{position}")
        if (listed := self._listing(call.callee)) is not None:
            return Router(listed, f"#{position}")
        return scan.received(call.callee, position)

    def _listing(self, callee: Node) -> int | None:
        """The term of the variable whose functions a loop calls one by one."""
        scan = self._scan
        loop = None if scan.item(callee) else scan.loops.loop_of(callee)
        return (scan.term(loop.over) or None) if loop and scan.local(loop.over) is None else None

    def _first_parameter(self, function: Node) -> Router:
        if parameter := self._scan.parameter(function):
            callback = self._scan.received(*parameter)
            return Router(callback.term, f"{callback.slot}#0")
        return self._scan.received(function, 0)

    def _hand_over(self, function: Node, first: Router) -> None:
        scan = self._scan
        call = scan.call(function.parent and function.parent.parent)
        if call is not None and call.name == "append" and function in call.arguments[1:]:
            if scan.local(call.arguments[0]) is None and (listed := scan.term(call.arguments[0])):
                scan.add_mount(Router(listed, "#0"), first)
        elif (taker := self._parameter(function)) is not None:
            self._scan.add_mount(Router(taker.term, f"{taker.slot}#0"), first)

    def _is_new(self, node: Node) -> bool:
        node = self._scan.bare(node)
        return self._made.get(self.value(node), False)

    def _returned(self, node: Node) -> None:
        """Every caller of an accessor gets the same router, with the prefixes that it has."""
        scan, function = self._scan, function_around(self._scan, node)
        value = scan.assigned(node) or node
        if not function or scan.parameter(node) or self._is_new(node):
            return
        if value in self._made or scan.call(value) is None:
            scan.returned(node)
            result = Router(function, RESULT)
            scan.add_note("go", "accessor", node, router=result)

    def _wrapped(self, node: Node, call: Node) -> None:
        """`return logged(mux)` serves the routes of `mux`, if the result is a handler."""
        scan, above = self._scan, call.parent
        for _ in range(_WRAPPERS):
            if above is not None and above.type == "argument_list":
                above = above.parent and above.parent.parent
        statement = above and above.parent
        if statement is None or statement.type != "return_statement" or not self._is_new(node):
            return
        function: Node | None = statement
        for _ in range(CHAIN):
            if function is not None and function.child_by_field_name("parameters") is None:
                function = function.parent
        results = slots(function and function.child_by_field_name("result"))
        if results and scan.string(results[0][2]).endswith(".Handler"):
            scan.returned(node)
