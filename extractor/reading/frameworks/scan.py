"""What a framework's reader is given: one parsed file with its names bound, and its wiring."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.assignments import MEMBERS, NAMES
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.names import written_name
from thrice.extractor.reading.frameworks.recorder import Recorder
from thrice.extractor.reading.frameworks.records import (
    ITEM,
    NESTING,
    REASSIGNED,
    RESULT,
    Router,
    Wiring,
)
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import (
    CALL,
    FUNCTION,
    IMPORT,
    LITERAL,
    MEMBER,
    NO_SYMBOL,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK

_LOADERS = ("require", "import_module", "__import__", "getattr")


class Scan(Recorder):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], language: Language) -> None:
        super().__init__(expressions, roots, language)
        self._values: dict[Node, Router] = {}
        # The functions whose results go to each of their calls apart.
        self._followed: set[int] = set()
        # The routers of locals whose value is not known, by binding.
        self._unset: dict[int, Router] = {}

    def term(self, node: Node | None) -> int:
        if node is None or not self.choices.is_exploring:
            return self.expressions.term(node)
        terms = self.declared.terms
        if item := self.item(node):
            return self.expressions.term(self.bare(item))
        if member := self.loops.member(node):
            return terms.add(MEMBER, self.term(member[0]), self.declared.text(member[1]))
        call = self.call(node) if self.loops.turning else None
        if call and (self.item(call.callee) or self.loops.member(call.callee)):
            return terms.apply(CALL, self.term(call.callee))
        return self.expressions.term(node)

    def run(self, read: Callable[[Scan], object]) -> Wiring:
        """What a reader finds."""
        self.wiring, self._values = Wiring(), {}
        read(self)
        self._tie()
        return self.wiring

    def enclosing(self, node: Node) -> int:
        """The term of the innermost definition around a node."""
        owner = self.owner(node)
        return UNKNOWN if owner == NO_SYMBOL else self.declared.drafts[owner].term

    def defined(self, definition: Node) -> int:
        """The term of the function or class that a node defines."""
        number = self.number_of(definition)
        return UNKNOWN if number == NO_SYMBOL else self.declared.drafts[number].term

    def written(self, term: int) -> str:
        """A term's dotted name, from its import on. An instance has its class's: `httpx.Client`."""
        terms = self.declared.terms
        return written_name(term, terms.parts, terms.name, self.declared.imports)

    def imports(self, *packages: str) -> bool:
        """Whether the file imports one of these, or something inside one."""
        inside = tuple(package + mark for package in packages for mark in "./:\\")
        specifiers = (it.specifier for it in self.declared.imports)
        return any(it in packages or it.startswith(inside) for it in specifiers)

    def imported(self, specifier: str, name: str, node: Node) -> int:
        """The term of something that a string names. It makes no import fact."""
        return self.declared.add_import(specifier, name, node.start_byte, implied=True)

    def router(self, node: Node) -> Router:
        """The router or client that an expression stands for.

        Any expression has one, and a variable, field or result shares that of its value.
        """
        loop = self.loops.loop_of(node) if self.choices.is_exploring else None
        if loop and self.string(loop.value) == self.string(node) and not self.item(node):
            listed = self.term(loop.over) if self._is_name(loop.over) else UNKNOWN
            if listed > LITERAL and self.local(loop.over) is None:
                return Router(listed, ITEM)
        node = self._source_of(node)
        if (binding := self.local(node)) is None:
            term = self.term(node)
            return Router(term) if term > LITERAL and self._is_name(node) else self.value(node)
        if parameter := self.parameter(node):
            return self.received(*parameter)
        if self._is_receiver(binding, node.start_byte):
            return Router(self.term(node))
        return self._unset.setdefault(id(binding), Router(UNKNOWN, f"@{node.start_byte}"))

    def received(self, function: Node, position: int) -> Router:
        """A parameter of a function, which is given by its definition, its literal or its name."""
        function = self._source_of(function)
        if parameter_list(function) is None and (term := self.term(function)):
            return Router(term, f"#{position}")
        term = self.defined(function)
        return Router(term, f"#{position}" if term else f"@{function.start_byte}#{position}")

    def returned(self, node: Node) -> None:
        """Record that an expression is its function's result. A `return` needs no such call."""
        if holder := self._taker(node):
            self.add_alias(holder, self.router(node))

    def _taker(self, result: Node, function: Draft | None = None) -> Router | None:
        """What gets a result: its function, or this run's call if the calls are followed."""
        owner = self.owner(result)
        for node, calls in self.loops.turning.items():
            if calls and self.number_of(node) == owner:
                self._followed.add(owner)
                return self.value(self.loops.call(node).node)
        term = function.term if function else self.enclosing(result)
        return Router(term, RESULT) if term and owner not in self._followed else None

    def nesting(self, node: Node) -> int:
        """NESTING, if an expression may be any of the repository's routers, and else nothing."""
        for _ in range(limits.EXPRESSION_DEPTH):
            if self.loops.loop_of(node) and not self.item(node):
                return NESTING
            node = self._source_of(node)
            call = self.call(node)
            if "subscript" in node.type or "index" in node.type or (call and call.name in _LOADERS):
                return NESTING
            inner = (call.receiver or call.callee) if call else first_named(node)
            if inner is None or inner == node or node.type in NAMES:
                break
            node = inner
        return NESTING if self.local(node) else 0

    def note_lists(self) -> None:
        """Say what each list of names holds, for a loop in another file that mounts them."""
        for draft in self.declared.drafts:
            value = draft.origins[0].value if draft.nature == VARIABLE and draft.origins else None
            entries = self.loops.entries(value) if isinstance(value, Node) else None
            for it in (entries or [])[: limits.LOOP_TURNS]:
                if it.value is not None and it.value.type in (*NAMES, *MEMBERS):
                    self.add_note("", ITEM, 0, term=draft.term, router=self.router(it.value))

    def own(self, node: Node, offset: int) -> Router:
        """A router that only a place in the file names. Each turn of a loop has its own."""
        return Router(UNKNOWN, f"@{offset}{self.loops.turn_of(node)}")

    def value(self, node: Node) -> Router:
        """The new router that this expression makes. Unlike `router`, it follows no name."""
        router = self._values.get(node)
        if router is None:
            router = Router(
                UNKNOWN, f"@{node.start_byte}-{node.end_byte}{self.loops.turn_of(node)}"
            )
            self._values[node] = router
            operation, callee = self.declared.terms.parts(self.term(node))
            if operation == CALL:
                self.wiring.results.append((router, callee))
        return router

    def _tie(self) -> None:
        """Tie each variable, field and result to the router that is its value."""
        if not self._values:
            return
        same, replaced = self.wiring.same, set[Node]()
        for draft in self.declared.drafts:
            holder = Router(draft.term, RESULT if draft.nature == FUNCTION else "")
            origins = draft.origins if draft.nature in (VARIABLE, FUNCTION) else ()
            nodes = [it.value for it in origins if isinstance(it.value, Node)]
            if draft.nature == VARIABLE and (written := self._written(draft, holder)):
                replaced.update(written)
                continue
            for node in nodes:
                value = self._made(node)
                if value and (taker := self._taker(node, draft) if holder.slot else holder):
                    same.append((taker, value))
        self._tie_results()
        for node, value in list(self._values.items()):
            target = None if node in replaced else _assigned_to(node)
            if target is not None and self.local(target) is None and (term := self.term(target)):
                same.append((Router(term), value))

    def _written(self, draft: Draft, holder: Router) -> list[Node]:
        """Tie a variable that is assigned again to its last values. Returns all that it had."""
        name = draft.name.encode()
        variables = self.assignments.targets(name) if self.assignments.count(name) > 1 else []
        own = (it for it in variables if self.expressions.term(it[-1].name) == draft.term)
        writes = next(own, [])
        reach = self.assignments.lasting(writes[-1].name) if len(writes) > 1 else None
        if reach is None:
            return []
        mention = re.compile(rb"(?<![\w.])%b\b" % re.escape(name))
        last = [*reach.writes]
        is_inside_another = len(last) > 1 and any(
            mention.search(self.source, *it.value.byte_range) for it in last
        )
        for write in last:
            is_wrapped = mention.search(self.source, *write.value.byte_range) is not None
            value = None if write.is_added else self._made(write.value)
            if value is not None and is_inside_another:
                self.add_mount(holder, value)
            elif value is not None:
                self.add_alias(holder, value)
            elif (write.is_added or is_wrapped) and len(last) < limits.EXPRESSION_DEPTH:
                # It is still the router that it was, as after `app = middleware(app)`.
                before = self.assignments.reaching(write.name)
                last += [it for it in (before.writes if before else ()) if it not in last]
        self.add_note("", REASSIGNED, 0, draft.path)
        return [it.value for it in writes]

    def _tie_results(self) -> None:
        for word in self.words(rb"return\b"):
            result = word.next_named_sibling
            if result is not None and result.type in ("expression_list", "argument_list"):
                result = first_named(result)
            if result is not None and self._made(result) and self._returns_from_owner(word):
                self.returned(result)

    def _returns_from_owner(self, word: Node) -> bool:
        scope = self.declared.scopes.at(word.start_byte)
        while scope.parent is not None and scope.owner == scope.parent.owner:
            if scope.sort != BLOCK:
                return False
            scope = scope.parent
        return scope.parent is not None

    def _source_of(self, node: Node) -> Node:
        """The expression that a local's value comes from, or else the node itself."""
        for _ in range(limits.EXPRESSION_DEPTH):
            node = self.bare(node)
            value = self.branch(node) or self.assigned(node)
            if value is None or self.parameter(node):
                break
            node = value
        return node

    def _made(self, node: Node) -> Router | None:
        return self._values.get(node) or self._values.get(self._source_of(node))

    def _is_name(self, node: Node) -> bool:
        """Whether the expression names something that exists, rather than making a value."""
        if self.source[node.end_byte - 1 : node.end_byte] not in b")]}":
            return "call" not in node.type or not node.child_by_field_name("arguments")
        return self.declared.terms.parts(self.term(node))[0] == IMPORT


def _assigned_to(value: Node) -> Node | None:
    """The target of the assignment that a value is the right side of."""
    parent, position = value.parent, None
    if parent is not None and parent.type == "expression_list":
        position = parent.named_children.index(value)
        value, parent = parent, parent.parent
    if parent is None or parent.child_by_field_name("right") != value:
        return None
    target = parent.child_by_field_name("left") if "assignment" in parent.type else None
    if target is None or not target.type.endswith("_list"):
        return target
    return next(iter(target.named_children[position or 0 :]), None)
