"""Outbound calls through reqwest and tonic, and the servers of tonic."""

from __future__ import annotations

from itertools import pairwise

from thrice.extractor.languages.rust.frameworks.types import declarations, origin
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, Sender, verbs
from thrice.extractor.reading.frameworks.records import RESULT, Router
from thrice.extractor.reading.frameworks.scan import Scan

_CRATES = ("reqwest", "reqwest_middleware")
_CLIENTS = ("Client", "ClientBuilder", "ClientWithMiddleware")
# These methods return the client, and so send no request.
_KEEPING_NAMES = (
    "clone unwrap expect map_err context with_context lock as_ref as_mut ok_or build"
    " send_compressed accept_compressed max_decoding_message_size max_encoding_message_size"
)
_KEEPING = frozenset(_KEEPING_NAMES.split())
_WITH_PATH = rb"""[a-z_]\w*+(?=\(\s{0,40}(?:Method::\w++,\s{0,40})?&?(?:format!\()?"/)"""
_HTTP = HttpClient(verbs("get post put patch delete head") | {"request": 0})


def read(scan: Scan) -> None:
    for written, holder in declarations(scan, b"Client|ClientWithMiddleware"):
        if origin(scan, written)[0] in _CRATES and (router := _declared(scan, holder)):
            scan.add_client("reqwest", router)
    _HTTP.read(scan, _sender)
    for call in scan.calls(_WITH_PATH):
        scan.add_relay(call, scan.term(call.callee))
    if b"_client" in scan.source and b"Client" in scan.source:
        _stubs(scan)
    if b"_server" in scan.source:
        _servers(scan)


def _declared(scan: Scan, holder: Node) -> Router | None:
    if holder.type == "parameter":
        name = holder.child_by_field_name("pattern")
        return name and scan.router(name)
    term = scan.defined(holder)
    return Router(term, RESULT if holder.type == "function_item" else "") if term else None


def _client(scan: Scan, receiver: Node) -> Router:
    node = receiver
    for step in reversed(scan.chain(receiver)):
        if step.receiver is None or step.name not in _KEEPING:
            return scan.value(step.node)
        node = step.receiver
    return scan.router(node)


def _sender(scan: Scan, call: Invocation) -> Sender | None:
    # The URL is the last argument.
    if call.arguments[-1] != _HTTP.url(call):
        return None
    if call.receiver is None:
        return ("reqwest", None) if origin(scan, call.callee)[0] == "reqwest" else None
    path = origin(scan, call.receiver)
    # A response comes from a client too, and its headers have a `get`.
    is_client = path[0] in _CRATES and any(it in _CLIENTS for it in path)
    is_client &= not {"send", "execute"}.intersection(path)
    is_sent = next((not it.arguments for it in scan.chained(call) if it.name == "send"), False)
    if is_client or (is_sent and scan.imports(*_CRATES)):
        return "reqwest", None
    client = _client(scan, call.receiver)
    return ("", client) if client.term or is_sent or scan.chain(call.receiver) else None


def _service(path: list[str], side: str) -> str:
    """`Greeter`, from tonic's `greeter_client::GreeterClient` or `greeter_server::Greeter`."""
    for module, name in pairwise(path):
        service = name.removesuffix("Client") if side == "client" else name
        is_named = side == "server" or service != name
        if is_named and module.replace("_", "") == service.lower() + side:
            return service
    return ""


def _rpc(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.removeprefix("r#").split("_"))


def _stubs(scan: Scan) -> None:
    made = [
        (origin(scan, call.callee), scan.value(call.node))
        for call in scan.calls(b"connect|new|with_interceptor|with_origin", b"Client::")
    ]
    # A generated client is generic over its transport, which tells it from others of that name.
    for written, holder in declarations(scan, rb"\w+Client(?=<)"):
        if router := _declared(scan, holder):
            made.append((origin(scan, written), router))
    is_tonic = scan.imports("tonic") or b"tonic::" in scan.source or b"::connect(" in scan.source
    known = set()
    for path, router in made if is_tonic else ():
        if service := _service(path, "client"):
            scan.add_stub("tonic", router, service)
            known.add(router)
    fields = {
        scan.declared.drafts[scan.declared.terms.parts(it.term)[1]].name for it in known if it.term
    }
    for call in scan.calls(rb"[a-z]\w*+", rb"\.") if known else ():
        if call.receiver is None or len(call.arguments) != 1 or call.name in _KEEPING:
            continue
        client = _client(scan, call.receiver)
        steps = scan.chain(call.receiver)
        start = steps[0].receiver or steps[0].word if steps else call.receiver
        if client in known or scan.string(start).rpartition(".")[2] in fields:
            scan.add_rpc_call("", _rpc(call.name), call.word, client)


def _servers(scan: Scan) -> None:
    for word in scan.words(rb"async_trait\]\s{1,80}+(impl)\b"):
        block = word.parent
        body = block and block.child_by_field_name("body")
        service = block and _service(origin(scan, block.child_by_field_name("trait")), "server")
        for item in body.named_children if body and service else ():
            if item.type == "function_item":
                name = item.child_by_field_name("name") or item
                path = f"/{service}/{_rpc(scan.string(name))}"
                scan.add_rpc("tonic", path, scan.line(name), scan.defined(item))
