"""gRPC: generated services, the types that serve them, and calls through their stubs."""

from __future__ import annotations

import re

from thrice.extractor.languages.go.frameworks.packages import Packages, is_from_protoc
from thrice.extractor.languages.go.frameworks.values import held, holders
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Router
from thrice.extractor.reading.frameworks.scan import Scan

_DESCRIPTION = rb'ServiceName: +"([\w.]++)",\s++HandlerType: +\(\*(\w+)Server\)'
_GENERATED_PATH = re.compile(r"pb\b|proto(?!col)|grpc|/gen/")
_CONTEXT = rb"\s*+(?:\w*?(?i:ctx|context)\w*+|c|\w++\.(?:Request\.)?Context\(\)|\w++\.ctx)[,.)]"
_LIKELY_STUB = re.compile(r"(?i)client|cli\b|stub|svc|service|rpc")
# The slot under which a generated client's interface stands for every value of that type.
_STUB = "stub"


def read(scan: Scan) -> None:
    if is_from_protoc(scan) or b"grpc.ServiceDesc{" in scan.source:
        _read_generated(scan)
        return
    packages = Packages(scan)
    _read_servers(scan, packages)
    stubs = _read_stubs(scan, packages)
    for call in scan.calls(rb"[A-Z]\w*+(?=\(%b)" % _CONTEXT):
        receiver = call.receiver
        if receiver is None or packages.path(receiver):
            continue
        term = scan.term(receiver)
        clients = [Router(term, _STUB)] if term else []
        # Tracing a local is slow, so it must be named, or be made, like a stub.
        names = (scan.string(receiver)[-200:], scan.written(term))
        if receiver.type == "selector_expression" or names[0] in stubs or _is_likely(names):
            clients.append(held(scan, receiver))
        for client in clients:
            scan.add_rpc_call("", call.name, call.word, client)


def _is_likely(names: tuple[str, ...]) -> bool:
    return any(map(_LIKELY_STUB.search, names))


def _read_generated(scan: Scan) -> None:
    for found in re.finditer(_DESCRIPTION, scan.source):
        service = found[1].decode()
        client, server = (scan.expressions.named(found[2] + it, 0) for it in (b"Client", b"Server"))
        scan.add_stub("grpc", Router(client, _STUB), service)
        scan.add_note("grpc", "go service", 0, f"/{service}", term=server)


def _is_generated(packages: Packages, package: Node | None, service: str) -> bool:
    """Generated code that is not in the repository is known only by its conventions."""
    path = packages.path(package)
    aliases = [name for name, it in packages.paths.items() if it == path]
    is_likely = service[1:].endswith("Service") or _GENERATED_PATH.search(
        " ".join([path, *aliases])
    )
    return bool(path and is_likely)


def _read_stubs(scan: Scan, packages: Packages) -> set[str]:
    """Note what may be a stub of a service from outside, and give the names that hold one."""
    names = set()

    def note(written: Node, service: str, router: Router) -> None:
        scan.add_note("grpc", "go stub", 0, f"/{service}", term=scan.term(written), router=router)

    for written, _, name in packages.types(rb"[A-Z]\w*Client"):
        service = name.removesuffix("Client")
        for holder, router in holders(scan, written) if "_" not in name else ():
            names.add(scan.string(holder))
            if _is_generated(packages, written.named_children[0], service):
                note(written, service, router)
    for call in scan.calls(rb"New\w+Client"):
        service = call.name[3:].removesuffix("Client")
        if len(call.arguments) == 1 and _is_generated(packages, call.receiver, service):
            note(call.callee, service, scan.value(call.node))
    return names


def _read_servers(scan: Scan, packages: Packages) -> None:
    def note(package: Node | None, service: str, server: int, line: int) -> None:
        interface = scan.declared.terms.follow(scan.term(package), (f"{service}Server".encode(),))
        is_likely = "likely" * _is_generated(packages, package, service)
        texts = (f"/{service}", is_likely)
        scan.add_note("grpc", "go server", line, *texts, term=interface, router=Router(server))

    for call in scan.calls(rb"Register\w+Server"):
        if len(call.arguments) == 2 and packages.path(call.receiver):
            service = call.name.removeprefix("Register").removesuffix("Server")
            note(call.receiver, service, scan.term(call.arguments[1]), scan.line(call.word))
    for written, _, name in packages.types(rb"Unimplemented\w+Server"):
        if struct := scan.enclosing(written):
            service = name.removeprefix("Unimplemented").removesuffix("Server")
            note(written.named_children[0], service, struct, scan.line(written))
