"""Outbound calls through HttpClient and Refit."""

from __future__ import annotations

import re

from thrice.extractor.languages.dotnet.csharp.frameworks.adapter import construction, type_arguments
from thrice.extractor.languages.dotnet.csharp.frameworks.declarations import holder_of, type_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient
from thrice.extractor.reading.frameworks.records import EVERYWHERE, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN

_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_FORMS = ("", "String", "Stream", "ByteArray", "FromJson", "AsJson")
_HTTP = HttpClient(
    {f"{it}{form}Async": it for it in _VERBS[:5] for form in _FORMS}, ("requestUri",)
)
# The slot of the client that a class or an interface is given.
_INJECTED = "client"


def read(scan: Scan) -> None:
    clients = _Clients(scan)
    for call in scan.calls(b"AddHttpClient|AddRefitClient|For"):
        clients.register(call)
    for word in scan.words(rb"\b(BaseAddress)\s{0,9}=(?!=)"):
        clients.set_base(word)
    for call in scan.calls(_HTTP.names):
        url, sender = _HTTP.url(call), call.receiver
        if url and sender and ("Json" in call.name or clients.is_client(sender)):
            method = _HTTP.method(scan, call)
            scan.add_request("httpclient", method, scan.text(url), call.node, clients.of(sender))
    _messages(scan, clients)
    _refit(scan)
    for call in scan.wrapper_calls(_is_relayed):
        if scan.string(call.receiver) in ("", "this"):
            scan.add_relay(call, scan.term(call.callee))


class _Clients:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        # Where a client is configured as it is registered, and the client.
        self._registered: list[tuple[int, int, Router]] = []
        # The clients that fields are given, by class and name.
        self._fields: dict[tuple[Node | None, str], Router] = {}
        for word in scan.words(rb"\b(?:CreateClient|HttpClient)(?=\s{0,9}[({])"):
            made = word.parent
            made = made.parent if made and made.type == "member_access_expression" else made
            holder = made and made.parent
            if made and holder and holder.type in ("assignment_expression", "variable_declarator"):
                self._fields[self._field(holder.children[0])] = self.of(made)

    def is_client(self, node: Node) -> bool:
        scan = self._scan
        made = scan.call(scan.assigned(node) or node)
        return type_name(scan, node) == "HttpClient" or bool(made and made.name == "CreateClient")

    def of(self, node: Node) -> Router:
        scan = self._scan
        node = scan.bare(scan.assigned(node) or node)
        made = scan.call(node)
        if (
            made
            and made.name == "CreateClient"
            and (name := scan.literal(made.argument(0, "name")))
        ):
            return Router(EVERYWHERE, f"HttpClient {name}")
        if made or node.type.endswith("creation_expression"):
            return Router(UNKNOWN, f"@{node.start_byte}")
        holder, name = self._field(node)
        injected = Router(UNKNOWN if holder is None else scan.defined(holder), _INJECTED)
        return self._fields.get((holder, name), injected)

    def register(self, call: Invocation) -> None:
        scan, typed = self._scan, next(reversed(type_arguments(call.word)), None)
        client = Router(scan.term(typed), _INJECTED)
        if call.name == "For":
            if scan.string(call.receiver) == "RestService" and client.term:
                self._add_base(client, call.argument(0, "hostUrl"))
            return
        if typed is None:
            client = Router(EVERYWHERE, f"HttpClient {scan.literal(call.argument(0, 'name'))}")
        last = scan.outermost(call)
        self._registered.append((call.node.children[-1].start_byte, last.node.end_byte, client))

    def set_base(self, word: Node) -> None:
        target = word.parent if word.parent and word.parent.type.startswith("member_") else word
        assignment = target.parent
        if assignment is None or assignment.type != "assignment_expression":
            return
        around = [it for start, end, it in self._registered if start <= word.start_byte < end]
        holder = (
            assignment.parent and assignment.parent.parent if target is word else target.child(0)
        )
        if holder is not None:
            self._add_base(around[-1] if around else self.of(holder), assignment.children[-1])

    def _add_base(self, client: Router, url: Node | None) -> None:
        # Service discovery writes `https+http://name`.
        text = tuple(
            it.replace("https+http:", "http:") if isinstance(it, str) else it
            for it in self._scan.text(url)
        )
        self._scan.add_client("httpclient", client, text)

    def _field(self, node: Node) -> tuple[Node | None, str]:
        return holder_of(node), self._scan.string(node).removeprefix("this.")


def _messages(scan: Scan, clients: _Clients) -> None:
    """A request is counted where it is made. Its client is the one that its method sends with."""
    senders = {
        scan.owner(call.node): call.receiver
        for call in scan.calls(b"SendAsync|Send")
        if call.receiver is not None and clients.is_client(call.receiver)
    }
    for word in scan.words(rb"\bnew\b"):
        node = word.parent
        if node is None or not node.type.endswith("object_creation_expression"):
            continue
        declaration = node.parent and node.parent.parent
        written = node.child_by_field_name("type")
        written = written or (declaration and declaration.child_by_field_name("type"))
        if not scan.string(written).endswith("HttpRequestMessage"):
            continue
        made, given = construction(scan, node), _properties(scan, node)
        method = scan.text(given.get("Method") or made.argument(0, "method"))
        url = scan.text(given.get("RequestUri") or made.argument(1, "requestUri"))
        client = clients.of(senders.get(scan.owner(node), word))
        scan.add_request("httpclient", method, url, node, client)


def _properties(scan: Scan, creation: Node) -> dict[str, Node]:
    """What a request's initializer sets, and the statements after it."""
    initializer = creation.children[-1]
    assignments = [(it, "") for it in initializer.named_children]
    declarator = creation.parent
    statement = declarator and declarator.parent and declarator.parent.parent
    if declarator and statement and declarator.type == "variable_declarator":
        for _ in range(8):
            statement = statement and statement.next_named_sibling
            if statement is not None and statement.type == "expression_statement":
                assignments.append((statement.children[0], f"{scan.string(declarator.child(0))}."))
    return {
        name: it.children[-1]
        for it, prefix in assignments
        for name in ("Method", "RequestUri")
        if it.type == "assignment_expression" and scan.string(it.child(0)) == prefix + name
    }


def _refit(scan: Scan) -> None:
    for it, method in scan.annotations("|".join(_VERBS).encode()):
        interface = holder_of(method) if method.type == "method_declaration" else None
        if it.arguments and interface is not None and interface.type == "interface_declaration":
            url = tuple(part for piece in scan.text(it.arguments[0]) for part in _holed(piece))
            client = Router(scan.defined(interface), _INJECTED)
            scan.add_request("refit", (it.name,), url, it.node, client)


def _holed(piece: str | int) -> list[str | int]:
    """Each `{name}` of a template is a hole."""
    if isinstance(piece, int):
        return [piece]
    parts = re.split(r"(\{[^{}]*+\})", piece)
    return [UNKNOWN if it.startswith("{") else it for it in parts if it]


def _is_relayed(url: Text) -> bool:
    """Whether the URL's whole path is a parameter."""
    is_fixed = any(isinstance(piece, str) and piece.strip("/") for piece in url)
    return bool(url) and isinstance(url[-1], int) and url[-1] < 0 and not is_fixed
