"""What a framework's reader is given: one parsed file with its names bound, and its wiring."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.names import written_name
from thrice.extractor.reading.frameworks.records import (
    RESULT,
    RPC,
    Base,
    Call,
    Endpoint,
    Mount,
    Note,
    Relay,
    Router,
    Table,
    Text,
    Wiring,
)
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import (
    CALL,
    FUNCTION,
    IMPORT,
    LITERAL,
    NO_SYMBOL,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK

_RELAYED_ARGUMENTS = 3


class Scan(Texts):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], language: Language) -> None:
        super().__init__(expressions, roots, language)
        self.wiring = Wiring()
        self._values: dict[Node, Router] = {}
        # The routers of locals whose value is not known, by binding.
        self._unset: dict[int, Router] = {}

    def line(self, node: Node) -> int:
        return self.declared.line(node.start_byte)

    def term(self, node: Node | None) -> int:
        return self.expressions.term(node)

    def owner(self, node: Node) -> int:
        """The number of the innermost definition around a node."""
        return self.declared.scopes.at(node.start_byte).owner

    def enclosing(self, node: Node) -> int:
        """The term of the innermost definition around a node."""
        owner = self.owner(node)
        return UNKNOWN if owner == NO_SYMBOL else self.declared.drafts[owner].term

    def defined(self, definition: Node) -> int:
        """The term of the function or class that a node defines."""
        number = self.number_of(definition)
        return UNKNOWN if number == NO_SYMBOL else self.declared.drafts[number].term

    def written(self, term: int) -> str:
        """A term's dotted name, from its import on: `httpx.Client` for one of those, too."""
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
        """Say that an expression is its function's result. `return` says so already."""
        if function := self.enclosing(node):
            self.add_alias(Router(function, RESULT), self.router(node))

    def value(self, node: Node) -> Router:
        """The router that this very expression makes, whatever its term says."""
        router = self._values.get(node)
        if router is None:
            router = Router(UNKNOWN, f"@{node.start_byte}-{node.end_byte}")
            self._values[node] = router
            operation, callee = self.declared.terms.parts(self.term(node))
            if operation == CALL:
                self.wiring.results.append((router, callee))
        return router

    def add_router(
        self, framework: str, router: Router, prefix: Text = (), *, needs_mount: bool = False
    ) -> None:
        self.wiring.bases.append(Base(framework, router, prefix, needs_mount=needs_mount))

    def add_route(
        self,
        framework: str,
        router: Router,
        method: str,
        path: Text,
        at: Node,
        handler: int = UNKNOWN,
        style: int = 0,
        hint: str = "",
    ) -> None:
        """With no framework, the route counts only if its router is recorded."""
        line, method = self.line(at), method.upper()
        route = Endpoint(framework, router, method, path, line, handler, style, hint=hint)
        self.wiring.endpoints.append(route)

    def add_mount(self, parent: Router, child: Router, prefix: Text = (), style: int = 0) -> None:
        self.wiring.mounts.append(Mount(parent, child, prefix, style))

    def add_alias(self, one: Router, other: Router) -> None:
        """Record that two routers are the same one."""
        self.wiring.same.append((one, other))

    def add_table(self, framework: str, model: int, name: Text) -> None:
        self.wiring.tables.append(Table(framework, model, name))

    def add_client(self, library: str, router: Router, base_url: Text = ()) -> None:
        self.wiring.bases.append(Base(library, router, base_url, is_client=True))

    def add_request(
        self, library: str, method: Text, url: Text, at: Node, client: Router | None = None
    ) -> None:
        """Record an outbound call. With no library, it counts only if its client is recorded."""
        self.wiring.calls.append(Call(library, method, url, self.line(at), self.owner(at), client))

    def add_relay(self, call: Invocation, callee: int, count: int = _RELAYED_ARGUMENTS) -> None:
        """Record a call of a function that may put its arguments in a request's URL."""
        if callee:
            given, at = tuple(map(self.method, call.arguments[:count])), call.word
            self.wiring.relays.append(Relay(callee, given, self.line(at), self.owner(at)))

    def wrapper_calls(self, is_relayed: Callable[[Text], bool]) -> Iterator[Invocation]:
        """The calls, by name, of the functions here that send a request to such a URL."""
        owners = {it.owner for it in self.wiring.calls if is_relayed(it.url)} - {NO_SYMBOL}
        names = {self.declared.drafts[it].name for it in owners}
        return (it for it in (self.calls(rb"\w++") if names else ()) if it.name in names)

    def add_stub(self, library: str, router: Router, service: str) -> None:
        """Record that a value is a gRPC client of a service."""
        base = Base(library, router, (f"/{service}",), is_client=True, protocol="grpc")
        self.wiring.bases.append(base)

    def add_rpc_call(self, library: str, path: str, at: Node, stub: Router | None = None) -> None:
        """Record a gRPC call. With a stub, the path is only the method's name."""
        line, owner = self.line(at), self.owner(at)
        self.wiring.calls.append(Call(library, (RPC,), (path,), line, owner, stub, "grpc"))

    def add_rpc(self, library: str, path: str, line: int, handler: int) -> None:
        endpoint = Endpoint(library, Router(), RPC, (path,), line, handler, protocol="grpc")
        self.wiring.endpoints.append(endpoint)

    def add_note(
        self,
        framework: str,
        kind: str,
        at: Node | int,
        *texts: Text | str,
        term: int = UNKNOWN,
        router: Router | None = None,
    ) -> None:
        """Leave something for the framework's link hook. `at` is a node or a line."""
        line = at if isinstance(at, int) else self.line(at)
        given = tuple([(it,) if isinstance(it, str) else it for it in texts])
        self.wiring.notes.append(Note(framework, kind, line, term, given, router))

    def finish(self) -> Wiring:
        """Tie each variable, field and result to the router that is its value."""
        if not self._values:
            return self.wiring
        same = self.wiring.same
        for draft in self.declared.drafts:
            holder = Router(draft.term, RESULT if draft.nature == FUNCTION else "")
            for origin in draft.origins if draft.nature in (VARIABLE, FUNCTION) else ():
                if isinstance(origin.value, Node) and (value := self._made(origin.value)):
                    same.append((holder, value))
        for word in self.words(rb"return\b"):
            result = word.next_named_sibling
            if result is not None and result.type in ("expression_list", "argument_list"):
                result = first_named(result)
            if result is not None and self._made(result) and self._returns_from_owner(word):
                self.returned(result)
        for node, value in list(self._values.items()):
            target = _assigned_to(node)
            if target is not None and self.local(target) is None and (term := self.term(target)):
                same.append((Router(term), value))
        return self.wiring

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
            value = self.assigned(node)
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
    parent = value.parent
    if parent is not None and parent.type == "expression_list":
        value, parent = parent, parent.parent
    if parent is None or parent.child_by_field_name("right") != value:
        return None
    target = parent.child_by_field_name("left") if "assignment" in parent.type else None
    return first_named(target) if target and target.type == "expression_list" else target
