"""The methods of a class that derives from a generated servicer are its routes."""

from thrice.extractor.reading.records import FUNCTION
from thrice.extractor.services.network import Network

_GENERATED = "_pb2_grpc."


def link(network: Network) -> None:
    if not any(network.notes("grpc", "servicer")):
        return
    for servicer in network.classes("python"):
        services = [
            name.rpartition(".")[2].removesuffix("Servicer")
            for name in network.base_names(servicer)
            if _GENERATED in name and name.endswith("Servicer")
        ]
        generated = [it for it in network.lineage(servicer) if _GENERATED in it.module.path]
        for name in (servicer.definition.members or ()) if services else ():
            method = network.member(servicer, name)
            if method is None or method.definition.nature != FUNCTION or name[0] == "_":
                continue
            # Generated code is often not committed. Then an RPC is known by its capital.
            declaring = [it for it in generated if name in (it.definition.members or ())]
            if declaring or (not generated and name[0].isupper()):
                service = declaring[0].definition.name if declaring else services[0]
                network.add_rpc(f"/{service.removesuffix('Servicer')}", method, servicer.module)
