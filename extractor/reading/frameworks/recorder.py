"""How a framework's reader adds what it finds to the file's wiring."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from thrice.extractor.model.language import Language
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import (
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
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

_RELAYED_ARGUMENTS = 3


class Recorder(Texts):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], language: Language) -> None:
        super().__init__(expressions, roots, language)
        self.wiring = Wiring()

    def line(self, node: Node) -> int:
        return self.declared.line(node.start_byte)

    def owner(self, node: Node) -> int:
        """The number of the innermost definition around a node."""
        return self.declared.scopes.at(node.start_byte).owner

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
