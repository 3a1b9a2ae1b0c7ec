"""gRPC: calls through generated stubs, and classes that derive from generated servicers."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks.nodes import hand_over, invocations
from thrice.extractor.reading.frameworks.records import RPC, Base, Call, Note
from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    made = []
    for call in invocations(scan, rb"\b\w+Stub"):
        if "_pb2_grpc." in scan.written(scan.term(call.callee)):
            service = (f"/{call.name.removesuffix('Stub')}",)
            stub = Base("grpc", scan.value(call.node), service, is_client=True, protocol="grpc")
            scan.wiring.bases.append(stub)
            made.append(call.node)
    hand_over(scan, made)
    for call in invocations(scan, rb"(?<=\.)[A-Z]\w*+"):
        is_generated = scan.written(scan.term(call.receiver)).endswith(("_pb2", "_pb2_grpc"))
        if call.receiver is not None and not is_generated:
            line, owner = scan.line(call.word), scan.owner(call.node)
            client = scan.router(call.receiver)
            scan.wiring.calls.append(Call("", (RPC,), (call.name,), line, owner, client))
    for word in scan.words(rb"\b\w+Servicer\b"):
        scan.wiring.notes.append(Note("grpc", "servicer", scan.line(word)))
