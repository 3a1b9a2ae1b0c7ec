"""Outbound calls through HttpClient and Refit."""

from __future__ import annotations

import re

from tree_sitter import Node

from thrice.extractor.languages.dotnet.csharp.frameworks.nodes import (
    Invocation,
    arguments_of,
    attributes,
    chained,
    declarations,
    holder_of,
    invocation,
    invocations,
    methods,
    type_name,
)
from thrice.extractor.reading.frameworks.records import EVERYWHERE, Base, Call, Relay, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

_SENDERS = rb"(?:Get|Post|Put|Patch|Delete)(?:String|Stream|ByteArray|(?:From|As)Json)?Async"
_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
# The slot of the client that a class or an interface is given.
_INJECTED = "client"
_RELAYED_ARGUMENTS = 3


def read(scan: Scan) -> None:
    clients = _Clients(scan)
    for call in invocations(scan, b"AddHttpClient|AddRefitClient|For"):
        clients.register(call)
    for word in scan.words(rb"\b(BaseAddress)\s{0,9}=(?!=)"):
        clients.set_base(word)
    for call in invocations(scan, _SENDERS):
        url = call.argument(0, "requestUri")
        if url and call.receiver and ("Json" in call.name or clients.is_client(call.receiver)):
            verb = next(it for it in _VERBS if call.name.startswith(it))
            _add(scan, "httpclient", (verb,), scan.text(url), call.node, clients.of(call.receiver))
    _messages(scan, clients)
    _refit(scan)
    _relay(scan)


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
        made = invocation(scan, scan.assigned(node) or node)
        return type_name(scan, node) == "HttpClient" or bool(made and made.name == "CreateClient")

    def of(self, node: Node) -> Router:
        scan = self._scan
        node = scan.bare(scan.assigned(node) or node)
        made = invocation(scan, node)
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
        scan, typed = self._scan, next(reversed(call.type_arguments), None)
        client = Router(scan.term(typed), _INJECTED)
        if call.name == "For":
            if scan.string(call.receiver) == "RestService" and client.term:
                self._add_base(client, call.argument(0, "hostUrl"))
            return
        if typed is None:
            client = Router(EVERYWHERE, f"HttpClient {scan.literal(call.argument(0, 'name'))}")
        *_, last = chained(scan, call)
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
        self._scan.wiring.bases.append(Base("httpclient", client, text, is_client=True))

    def _field(self, node: Node) -> tuple[Node | None, str]:
        return holder_of(node), self._scan.string(node).removeprefix("this.")


def _messages(scan: Scan, clients: _Clients) -> None:
    """A request is counted where it is made. Its client is the one that its method sends with."""
    senders = {
        scan.owner(call.node): call.receiver
        for call in invocations(scan, b"SendAsync|Send")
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
        given, named = arguments_of(scan, node)
        named |= dict(zip(("method", "requestUri"), given, strict=False)) | _properties(scan, node)
        method, url = scan.text(named.get("method")), scan.text(named.get("requestUri"))
        _add(scan, "httpclient", method, url, node, clients.of(senders.get(scan.owner(node), word)))


def _properties(scan: Scan, creation: Node) -> dict[str, Node]:
    """What its initializer sets, and the statements after it, under the parameters' names."""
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
        name[0].lower() + name[1:]: it.children[-1]
        for it, prefix in assignments
        for name in ("Method", "RequestUri")
        if it.type == "assignment_expression" and scan.string(it.child(0)) == prefix + name
    }


def _refit(scan: Scan) -> None:
    for interface in declarations(scan, b"interface"):
        client = Router(scan.defined(interface), _INJECTED)
        for method in methods(interface):
            for it in attributes(scan, method):
                if it.name in _VERBS and it.positional:
                    url = tuple(
                        part
                        for piece in scan.text(it.positional[0])
                        for part in (_holed(piece) if isinstance(piece, str) else [piece])
                    )
                    _add(scan, "refit", (it.name,), url, it.node, client)


def _holed(template: str) -> list[str | int]:
    parts = re.split(r"(\{[^{}]*+\})", template)
    return [UNKNOWN if it.startswith("{") else it for it in parts if it]


def _relay(scan: Scan) -> None:
    wrappers = {
        scan.declared.drafts[it.owner].name
        for it in scan.wiring.calls
        if it.owner != NO_SYMBOL
        and it.url
        and isinstance(it.url[-1], int)
        and it.url[-1] < 0
        and not any(isinstance(piece, str) and piece.strip("/") for piece in it.url)
    }
    for call in invocations(scan, rb"\w++") if wrappers else ():
        if call.name in wrappers and scan.string(call.receiver) in ("", "this"):
            texts = tuple(map(scan.text, call.positional[:_RELAYED_ARGUMENTS]))
            owner = scan.owner(call.node)
            scan.wiring.relays.append(Relay(scan.term(call.callee), texts, call.line, owner))


def _add(scan: Scan, library: str, method: Text, url: Text, at: Node, client: Router) -> None:
    scan.wiring.calls.append(Call(library, method, url, scan.line(at), scan.owner(at), client))
