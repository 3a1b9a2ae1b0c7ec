"""gRPC clients and servers: grpc-js, grpc-web and Connect."""

from __future__ import annotations

import re

from thrice.extractor.languages.javascript import CONNECT
from thrice.extractor.languages.javascript.frameworks.values import (
    entries,
    exported_by,
    handler,
    value_of,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import IMPORT

_GENERATED = r"(?:_grpc_pb|_grpc_web_pb|_pb_service|ClientPb)\b"
_CHANNEL_METHODS = ("close", "getChannel", "waitForReady")


def read(scan: Scan) -> None:
    for call in scan.calls(b"addService|service", rb"\."):
        if len(call.arguments) == 2 and (call.name == "addService" or scan.imports(*CONNECT)):
            _serve(scan, call)
    makes = False
    made = scan.calls(rb"\w++", rb"new (?:[\w$]++\.){0,8}+")
    for call in (*made, *scan.calls(rb"create\w{0,8}Client")):
        if service := _client_of(scan, call):
            makes = True
            scan.add_stub("grpc", scan.value(call.node), service)
    # A client of another file is looked for only under a name that says so.
    for call in scan.calls(rb"\w++", rb"\." if makes else rb"lient\s{0,20}+\."):
        receiver = call.receiver
        if receiver is None or call.name in _CHANNEL_METHODS:
            continue
        if makes or scan.declared.terms.parts(scan.term(receiver))[0] == IMPORT:
            scan.add_rpc_call("", _capital(call.name), call.word, scan.router(receiver))


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]


def _last_name(scan: Scan, node: Node) -> str:
    """As it was exported, if it is imported."""
    node = value_of(scan, node)
    written = scan.written(scan.term(node)) if node.type == "identifier" else ""
    return (written or scan.string(node.child_by_field_name("property") or node)).split(".")[-1]


def _client_of(scan: Scan, call: Invocation) -> str:
    """The service that a call makes a client for."""
    if call.node.type != "new_expression":
        package, name = exported_by(scan, call.callee, CONNECT)
        is_maker = package and name.endswith("Client") and call.arguments
        return _last_name(scan, call.arguments[0]) if is_maker else ""
    secured = call.argument(1)
    secret = scan.call(secured and value_of(scan, secured))
    has_channel = secret is not None and secret.name in ("createInsecure", "createSsl")
    is_generated = call.name.endswith("Client") and re.search(
        _GENERATED, scan.written(scan.term(call.callee))
    )
    name = _last_name(scan, call.callee) if has_channel or is_generated else ""
    return name.removesuffix("Client").removesuffix("Promise")


def _serve(scan: Scan, call: Invocation) -> None:
    described = value_of(scan, call.arguments[0])
    service = _last_name(scan, described)
    if service == "service":
        service = _last_name(scan, described.child_by_field_name("object") or described)
    elif call.name == "addService":
        # Generated code calls the description of `Greeter` `GreeterService`.
        service = service.removesuffix("Service")
    for name, value in entries(scan, call.arguments[1]).items():
        if service.isidentifier() and name.isidentifier():
            path = f"/{service}/{_capital(name)}"
            scan.add_rpc("grpc", path, scan.line(value), handler(scan, value))
