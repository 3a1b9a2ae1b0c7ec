"""Outbound calls through net/http and resty."""

from __future__ import annotations

from tree_sitter import Node

from thrice.extractor.languages.go.frameworks.nodes import (
    CHAIN,
    Invocation,
    Packages,
    field_of,
    held,
    holders,
    invocation,
    invocations,
    is_from_protoc,
)
from thrice.extractor.reading.frameworks.records import Base, Call, Relay, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import node_at

_SENDERS = b"Get|Head|Post|PostForm|Put|Patch|Delete|Options|Execute|NewRequest(?:WithContext)?"
_PATH = b'"/'
_RELAYED_ARGUMENTS = 4
_PATH_WRAPPERS = 5


def read(scan: Scan) -> None:
    if is_from_protoc(scan):
        return
    packages = Packages(scan)
    _find_clients(scan, packages)
    for call in invocations(scan, _SENDERS, rb'(?!\)|"[\w-]*+"\))'):
        _send(scan, packages, call)
    _relay(scan)


def _find_clients(scan: Scan, packages: Packages) -> None:
    bases = scan.wiring.bases
    for written, library, name in packages.types(b"Client|Request"):
        if library == "resty" or (library, name) == ("net/http", "Client"):
            bases += [Base(library, it, is_client=True) for _, it in holders(scan, written)]
    if not any("resty" in path for path in packages.paths.values()):
        return
    for call in invocations(scan, b"New|NewWithClient"):
        if packages.library(call.receiver) == "resty":
            bases.append(Base("resty", scan.value(call.node), is_client=True))
    for call in invocations(scan, rb"Set\w++|Enable\w++|On\w++|Add\w++"):
        if call.receiver is not None:
            client = scan.router(call.receiver)
            scan.wiring.same.append((scan.value(call.node), client))
            if call.name in ("SetBaseURL", "SetHostURL") and call.arguments:
                bases.append(Base("resty", client, scan.text(call.arguments[0]), is_client=True))
    for word in scan.words(rb"\b(\w++): ++(?=\w)"):
        _store(scan, word)


def _store(scan: Scan, key: Node) -> None:
    """In `API{client: c}`, the field has the base URL of `c`."""
    element = key.parent and key.parent.parent
    value = element and element.child_by_field_name("value")
    if element is not None and value is not None and value.named_child_count:
        field = field_of(scan, element)
        if field is not None and "resty" in scan.written(scan.term(value.named_children[0])):
            scan.wiring.same.append((field, scan.router(value.named_children[0])))


def _send(scan: Scan, packages: Packages, call: Invocation) -> None:
    arguments, receiver = call.arguments[call.name == "NewRequestWithContext" :], call.receiver
    names_method = call.name == "Execute" or call.name.startswith("NewRequest")
    if receiver is None or len(arguments) <= names_method:
        return
    client, library = None, ""
    origin = scan.assigned(receiver) or receiver
    if scan.string(origin).endswith(".DefaultClient"):
        receiver = origin.named_children[0]
    if packages.path(receiver):
        library = packages.library(receiver)
        if library != "net/http":
            return
    else:
        client = _client(scan, receiver)
    method: Text = scan.text(arguments[0]) if names_method else (call.name.removesuffix("Form"),)
    url, line, owner = (
        scan.text(arguments[names_method]),
        scan.line(call.word),
        scan.owner(call.node),
    )
    scan.wiring.calls.append(Call(library, method, url, line, owner, client))


def _client(scan: Scan, node: Node) -> Router:
    """A request of resty's is sent by the client that `R()` was called on."""
    start = node
    for _ in range(CHAIN):
        call = invocation(scan, scan.assigned(node) or node)
        if call is None or call.receiver is None:
            break
        node = call.receiver
        if call.name in ("R", "NewRequest"):
            return held(scan, node)
    return held(scan, start)


def _relay(scan: Scan) -> None:
    """Any function that is given a path may wrap a client."""
    calls: dict[Node, None] = {}
    at = scan.source.find(_PATH)
    while at >= 0:
        quote = node_at(scan.roots, at, at + 1)
        node = quote.parent if quote is not None and quote.type == '"' else None
        for _ in range(_PATH_WRAPPERS):
            node = node and node.parent
            if node is None or node.type not in ("binary_expression", "argument_list"):
                call = invocation(scan, node)
                if call is None or call.name != "Sprintf":
                    calls.update({call.node: None} if call else {})
                    break
        at = scan.source.find(_PATH, at + 2)
    for node in calls:
        call = Invocation(scan, node)
        if callee := scan.term(call.callee):
            arguments = tuple(map(scan.text, call.arguments[:_RELAYED_ARGUMENTS]))
            line, owner = scan.line(call.word), scan.owner(node)
            scan.wiring.relays.append(Relay(callee, arguments, line, owner))
