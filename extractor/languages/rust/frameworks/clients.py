"""Outbound calls through reqwest and tonic, and the servers of tonic."""

from __future__ import annotations

from itertools import pairwise

from tree_sitter import Node

from thrice.extractor.languages.rust.frameworks.nodes import (
    Invocation,
    chain,
    declarations,
    invocation,
    invocations,
    method_named,
    origin,
)
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import (
    RESULT,
    RPC,
    Base,
    Call,
    Endpoint,
    Relay,
    Router,
    Text,
)
from thrice.extractor.reading.frameworks.scan import Scan

_CRATES = ("reqwest", "reqwest_middleware")
_CLIENTS = ("Client", "ClientBuilder", "ClientWithMiddleware")
# What gives a client back, and so is no request.
_KEEPING_NAMES = (
    "clone unwrap expect map_err context with_context lock as_ref as_mut ok_or build"
    " send_compressed accept_compressed max_decoding_message_size max_encoding_message_size"
)
_KEEPING = frozenset(_KEEPING_NAMES.split())
_WITH_PATH = rb"""[a-z_]\w*+(?=\(\s{0,40}(?:Method::\w++,\s{0,40})?&?(?:format!\()?"/)"""
_RELAYED_ARGUMENTS = 3


def read(scan: Scan) -> None:
    for written, holder in declarations(scan, b"Client|ClientWithMiddleware"):
        if origin(scan, written)[0] in _CRATES and (router := _declared(scan, holder)):
            scan.wiring.bases.append(Base("reqwest", router, is_client=True))
    for call in invocations(scan, b"get|post|put|patch|delete|head|request"):
        if len(call.arguments) == 1 + (call.name == "request"):
            _request(scan, call)
    for call in invocations(scan, _WITH_PATH):
        if callee := scan.term(call.callee):
            arguments = tuple(_argument(scan, it) for it in call.arguments[:_RELAYED_ARGUMENTS])
            line, owner = scan.line(call.word), scan.owner(call.node)
            scan.wiring.relays.append(Relay(callee, arguments, line, owner))
    if b"_client" in scan.source and b"Client" in scan.source:
        _stubs(scan)
    if b"_server" in scan.source:
        _servers(scan)


def _argument(scan: Scan, node: Node) -> Text:
    method = method_named(scan, node)
    return (method,) if method else scan.text(node)


def _declared(scan: Scan, holder: Node) -> Router | None:
    if holder.type == "parameter":
        name = holder.child_by_field_name("pattern")
        return name and scan.router(name)
    term = scan.defined(holder)
    return Router(term, RESULT if holder.type == "function_item" else "") if term else None


def _client(scan: Scan, receiver: Node) -> Router:
    node = receiver
    for step in reversed(chain(scan, receiver)):
        if step.receiver is None or step.name not in _KEEPING:
            return scan.value(step.node)
        node = step.receiver
    return scan.router(node)


def _request(scan: Scan, call: Invocation) -> None:
    library, client = "reqwest", None
    if call.receiver is None:
        if origin(scan, call.callee)[0] != "reqwest":
            return
    else:
        path = origin(scan, call.receiver)
        # A response comes from a client too, and its headers have a `get`.
        is_client = path[0] in _CRATES and any(it in _CLIENTS for it in path)
        is_client &= not {"send", "execute"}.intersection(path)
        is_sent = _is_sent(scan, call.node)
        if not is_client and not (is_sent and scan.imports(*_CRATES)):
            library, client = "", _client(scan, call.receiver)
            if client.term == 0 and not is_sent and not chain(scan, call.receiver):
                return
    method = _argument(scan, call.arguments[0]) if call.name == "request" else (call.name,)
    url, line = scan.text(call.arguments[-1]), scan.line(call.word)
    scan.wiring.calls.append(Call(library, method, url, line, scan.owner(call.node), client))


def _is_sent(scan: Scan, node: Node) -> bool:
    for _ in range(limits.EXPRESSION_DEPTH):
        call = invocation(scan, node.parent and node.parent.parent)
        if call is None or call.receiver != node:
            break
        if call.name == "send":
            return not call.arguments
        node = call.node
    return False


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
        for call in invocations(scan, b"connect|new|with_interceptor|with_origin", b"Client::")
    ]
    # A generated client is generic over its transport, which tells it from others of that name.
    for written, holder in declarations(scan, rb"\w+Client(?=<)"):
        if router := _declared(scan, holder):
            made.append((origin(scan, written), router))
    services = [(_service(path, "client"), router) for path, router in made]
    stubs = [
        Base("tonic", router, (f"/{name}",), is_client=True, protocol="grpc")
        for name, router in services
        if name
        and (scan.imports("tonic") or b"tonic::" in scan.source or b"::connect(" in scan.source)
    ]
    scan.wiring.bases += stubs
    known = {stub.router for stub in stubs}
    fields = {
        scan.declared.drafts[scan.declared.terms.parts(it.term)[1]].name for it in known if it.term
    }
    for call in invocations(scan, rb"[a-z]\w*+", rb"\.") if stubs else ():
        if call.receiver is None or len(call.arguments) != 1 or call.name in _KEEPING:
            continue
        client = _client(scan, call.receiver)
        steps = chain(scan, call.receiver)
        start = steps[0].receiver or steps[0].word if steps else call.receiver
        if client in known or scan.string(start).rpartition(".")[2] in fields:
            line, owner = scan.line(call.word), scan.owner(call.node)
            scan.wiring.calls.append(Call("", (RPC,), (_rpc(call.name),), line, owner, client))


def _servers(scan: Scan) -> None:
    for word in scan.words(rb"async_trait\]\s{1,80}+(impl)\b"):
        block = word.parent
        body = block and block.child_by_field_name("body")
        service = block and _service(origin(scan, block.child_by_field_name("trait")), "server")
        for item in body.named_children if body and service else ():
            if item.type == "function_item":
                name = item.child_by_field_name("name") or item
                path, line = (f"/{service}/{_rpc(scan.string(name))}",), scan.line(name)
                scan.wiring.endpoints.append(
                    Endpoint(
                        "tonic", Router(), RPC, path, line, scan.defined(item), protocol="grpc"
                    )
                )
