"""The first argument of Express's `use` is a prefix if it turns out to be text."""

from thrice.extractor.services.network import LinkedMount, Network, is_test
from thrice.extractor.services.paths import HOLE


def link(network: Network) -> None:
    for module, note in network.notes("express", "use"):
        first, slot = network.paths(module, note)
        parent = network.key(module, note.router) or ("", "")
        prefix = "" if first == HOLE else first
        network.mounts.append(
            LinkedMount(parent, (module.path, slot), prefix, test=is_test(module))
        )
