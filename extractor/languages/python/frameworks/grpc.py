"""gRPC: calls through generated stubs, and classes that derive from generated servicers."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks.values import hand_over
from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    made = []
    for call in scan.calls(rb"\b\w+Stub"):
        if "_pb2_grpc." in scan.written(scan.term(call.callee)):
            scan.add_stub("grpc", scan.value(call.node), call.name.removesuffix("Stub"))
            made.append(call.node)
    hand_over(scan, made)
    for call in scan.calls(rb"(?<=\.)[A-Z]\w*+"):
        is_generated = scan.written(scan.term(call.receiver)).endswith(("_pb2", "_pb2_grpc"))
        if call.receiver is not None and not is_generated:
            scan.add_rpc_call("", call.name, call.word, scan.router(call.receiver))
    for word in scan.words(rb"\b\w+Servicer\b"):
        scan.add_note("grpc", "servicer", word)
