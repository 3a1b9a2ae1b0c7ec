"""A server's methods are its routes. Stubs from outside the repository are known by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.frameworks.records import Base
from thrice.extractor.reading.records import CLASS, FUNCTION
from thrice.extractor.services.network import Network

# One message each way, or a stream.
_SIGNATURE = re.compile(
    r"\(context\.Context,\*[\w.]+\)\(\*[\w.]+,error\)|\([^()]*Server(?:\[[^()]*)?\)\(error\)"
)


def link(network: Network) -> None:
    for module, note in network.notes("grpc", "go stub"):
        key = network.key(module, note.router)
        if key and note.router and network.symbol(module, note.term) is None:
            base = Base("grpc", note.router, is_client=True, protocol="grpc")
            network.bases.append((key, base, network.text(module, note.texts[0])))
    generated = {
        interface.id: text for interface, (text,) in network.notes_on("grpc", "go service")
    }
    for module, note in network.notes("grpc", "go server"):
        server = note.router and network.symbol(module, note.router.term)
        interface = network.symbol(module, note.term)
        service, is_likely = network.texts(module, note)
        if not server or server.definition.nature != CLASS:
            continue
        if interface is not None and interface.id in generated:
            service, names = generated[interface.id], list(interface.definition.members or ())
        else:
            names = list(_rpc_names(server)) if is_likely and not interface else []
        for method in filter(None, (network.member(server, it) for it in names if it[0].isupper())):
            is_own = not method.definition.path.startswith("Unimplemented")
            is_abstract = method.module.path.endswith(".pb.go")
            if is_own and not is_abstract and method.definition.nature == FUNCTION:
                network.add_rpc(service, method, method.module)


def _rpc_names(server: Symbol) -> Iterator[str]:
    for name, method in (server.extensions or {}).items():
        noted = method.module.reading.notes.get(f"methods {server.definition.name}", ())
        signatures = dict(zip(noted[::2], noted[1::2], strict=True))
        if _SIGNATURE.fullmatch(signatures.get(name, "")):
            yield name
