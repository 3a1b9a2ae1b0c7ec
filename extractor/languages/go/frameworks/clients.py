"""Outbound calls through net/http and resty."""

from __future__ import annotations

from thrice.extractor.languages.go.frameworks.packages import Packages, is_from_protoc
from thrice.extractor.languages.go.frameworks.values import CHAIN, field_of, held, holders
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, Sender, verbs
from thrice.extractor.reading.frameworks.records import Router
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import node_at

_HTTP = HttpClient(
    verbs("Get Head Post Put Patch Delete Options")
    | {"PostForm": "POST", "Execute": 0, "NewRequest": 0, "NewRequestWithContext": 1}
)
# `Get()` and `Get("Content-Type")` send nothing.
_MAY_SEND = rb'(?!\(\)|\("[\w-]*+"\))'
_PATH = b'"/'
_RELAYED_ARGUMENTS = 4
_PATH_WRAPPERS = 5


def read(scan: Scan) -> None:
    if is_from_protoc(scan):
        return
    packages = Packages(scan)
    _find_clients(scan, packages)
    _HTTP.read(scan, lambda scan, call: _sender(scan, packages, call.receiver), _MAY_SEND)
    _relay(scan)


def _find_clients(scan: Scan, packages: Packages) -> None:
    for written, library, name in packages.types(b"Client|Request"):
        if library == "resty" or (library, name) == ("net/http", "Client"):
            for _, holder in holders(scan, written):
                scan.add_client(library, holder)
    if not any("resty" in path for path in packages.paths.values()):
        return
    for call in scan.calls(b"New|NewWithClient"):
        if packages.library(call.receiver) == "resty":
            scan.add_client("resty", scan.value(call.node))
    for call in scan.calls(rb"Set\w++|Enable\w++|On\w++|Add\w++"):
        if call.receiver is not None:
            client = scan.router(call.receiver)
            scan.add_alias(scan.value(call.node), client)
            if call.name in ("SetBaseURL", "SetHostURL") and call.arguments:
                scan.add_client("resty", client, scan.text(call.arguments[0]))
    for word in scan.words(rb"\b(\w++): ++(?=\w)"):
        _store(scan, word)


def _store(scan: Scan, key: Node) -> None:
    """In `API{client: c}`, the field has the base URL of `c`."""
    element = key.parent and key.parent.parent
    value = element and element.child_by_field_name("value")
    if element is not None and value is not None and value.named_child_count:
        field = field_of(scan, element)
        if field is not None and "resty" in scan.written(scan.term(value.named_children[0])):
            scan.add_alias(field, scan.router(value.named_children[0]))


def _sender(scan: Scan, packages: Packages, receiver: Node | None) -> Sender | None:
    if receiver is None:
        return None
    origin = scan.assigned(receiver) or receiver
    if scan.string(origin).endswith(".DefaultClient"):
        receiver = origin.named_children[0]
    if not packages.path(receiver):
        return "", _client(scan, receiver)
    return ("net/http", None) if packages.library(receiver) == "net/http" else None


def _client(scan: Scan, node: Node) -> Router:
    """A request of resty's is sent by the client that `R()` was called on."""
    start = node
    for _ in range(CHAIN):
        call = scan.call(scan.assigned(node) or node)
        if call is None or call.receiver is None:
            break
        node = call.receiver
        if call.name in ("R", "NewRequest"):
            return held(scan, node)
    return held(scan, start)


def _relay(scan: Scan) -> None:
    """Any function that is given a path may wrap a client."""
    calls: dict[Node, Invocation] = {}
    at = scan.source.find(_PATH)
    while at >= 0:
        quote = node_at(scan.roots, at, at + 1)
        node = quote.parent if quote is not None and quote.type == '"' else None
        for _ in range(_PATH_WRAPPERS):
            node = node and node.parent
            if node is None or node.type not in ("binary_expression", "argument_list"):
                call = scan.call(node)
                if call is None or call.name != "Sprintf":
                    calls.update({call.node: call} if call else {})
                    break
        at = scan.source.find(_PATH, at + 2)
    for call in calls.values():
        scan.add_relay(call, scan.term(call.callee), _RELAYED_ARGUMENTS)
