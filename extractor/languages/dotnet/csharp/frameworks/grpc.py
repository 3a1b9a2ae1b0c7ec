"""gRPC. The generated code is seldom committed, so its classes are known by their names."""

from __future__ import annotations

import re

from thrice.extractor.languages.dotnet.csharp.frameworks.declarations import (
    declarations,
    methods,
    modifiers,
    type_of,
)
from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.reading.frameworks.scan import Scan

_ALIAS = re.compile(rb"using (\w++) ?= ?([\w.:]++);")
_STATIC = re.compile(rb"using static [\w.:]{0,200}\b(\w++);")
_NOT_SENT = ("WithHost", "ToString", "GetType", "Equals", "GetHashCode", "Dispose")


def read(scan: Scan) -> None:
    aliases = {name.decode(): full.decode() for name, full in _ALIAS.findall(scan.source)}
    for service in map(bytes.decode, _STATIC.findall(scan.source)):
        aliases |= {service + it: f"{service}.{service}{it}" for it in ("Client", "Base")}

    def service_of(written: str, ending: str) -> str:
        """The `Greeter` of `Greeter.GreeterClient`."""
        *_, outer, inner = f".{aliases.get(written, written)}".rstrip("?").split(".")
        return outer if inner == outer + ending else ""

    for holder in declarations(scan, b"class"):
        listed = child_of_type(holder, "base_list")
        service = service_of(scan.string(listed and listed.child(1)), "Base")
        for method in methods(holder) if service else ():
            name = method.child_by_field_name("name")
            parameters = scan.string(method.child_by_field_name("parameters"))
            if name and "override" in modifiers(scan, method) and "ServerCallContext" in parameters:
                path = f"/{service}/{scan.string(name)}"
                scan.add_rpc("grpc", path, scan.line(name), scan.defined(method))
    for call in scan.calls(rb"(?<=\.)[A-Z]\w*+") if b"Client" in scan.source else ():
        service = service_of(scan.string(call.receiver and type_of(scan, call.receiver)), "Client")
        if service and call.name not in _NOT_SENT:
            scan.add_rpc_call("grpc", f"/{service}/{call.name.removesuffix('Async')}", call.word)
