"""gRPC: calls through generated stubs, and classes that extend a generated `ImplBase`."""

from __future__ import annotations

import re

from thrice.extractor.languages.jvm.frameworks.types import draft_of, type_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_STUB = re.compile(r"(\w+?)(?:Blocking|BlockingV2|Future|Coroutine)?Stub")
_OPTIONS = ("getChannel", "getCallOptions", "toString", "let", "also", "apply", "run")


def read(scan: Scan) -> None:
    for word in scan.words(rb"\b\w+ImplBase\b"):
        _server(scan, word)
    if b"Stub" not in scan.source:
        return
    for call in scan.calls(rb"(?<=\.)(?!with[A-Z])[a-z]\w*+"):
        if call.receiver is None or call.name in _OPTIONS or not call.arguments:
            continue
        if service := _service(scan, call.receiver):
            scan.add_rpc_call("grpc", _path(service, call.name), call.word)


def _path(service: str, method: str) -> str:
    return f"/{service}/{method[:1].upper()}{method[1:]}"


def _service(scan: Scan, receiver: Node) -> str:
    """The service that a value is a stub of."""
    names = [it for it in type_name(scan, receiver).split(".") if not it.startswith("with")]
    holder, name = ["", "", *names][-2:]
    if name.startswith("new") and name.endswith("Stub") and holder.endswith("Grpc"):
        return holder.removesuffix("Grpc")
    stub = _STUB.fullmatch(name[:200])
    return stub[1] if stub and f"{stub[1]}Grpc".encode() in scan.source else ""


def _server(scan: Scan, word: Node) -> None:
    service = scan.string(word).removesuffix("ImplBase").removesuffix("Coroutine")
    node = word.parent
    for _ in range(3):
        if node is not None and node.type not in ("superclass", "delegation_specifier"):
            node = node.parent
    if node is None or node.type not in ("superclass", "delegation_specifier"):
        return
    for body in (it for it in children_of(node.parent) if it.type == "class_body"):
        for item in children_of(body):
            head = [scan.string(it) for it in children_of(item) if it.type == "modifiers"]
            listed = scan.string(item.child_by_field_name("parameters"))
            is_java = "StreamObserver" in listed and any("public" in it for it in head)
            is_kotlin = item.type == "function_declaration" and any("override" in it for it in head)
            draft = draft_of(scan, item) if is_java or is_kotlin else None
            if draft is not None and f"{service}Grpc".encode() in scan.source:
                scan.add_rpc("grpc", _path(service, draft.name), draft.sites[0][1], draft.term)
