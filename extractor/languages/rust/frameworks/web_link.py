"""Routers that pass through functions, and handlers that utoipa only describes."""

from thrice.extractor.languages.rust.frameworks import DOCUMENTED
from thrice.extractor.reading.frameworks.records import Router
from thrice.extractor.services.network import LinkedMount, Network, is_test


def link(network: Network) -> None:
    returned = {network.key(module, it.router) for module, it in network.notes("axum", "returns")}
    routers = {key for key, base, _ in network.bases if not base.is_client}
    for module, note in network.notes("axum", "given"):
        slot, call = (str(text[0]) for text in note.texts)
        given = network.key(module, note.router)
        parameter = network.key(module, Router(note.term, slot))
        if given is None or parameter is None or parameter not in routers:
            continue
        if parameter in returned:
            # Each caller gets its own router back, so the parameter must not join them.
            network.same.append((given, (module.path, call)))
        else:
            network.mounts.append(LinkedMount(parameter, given, test=is_test(module)))
    mounted = {mount.child for mount in network.mounts}
    network.endpoints = [
        it
        for it in network.endpoints
        if it.router is None or it.router[1] != DOCUMENTED or it.router in mounted
    ]
