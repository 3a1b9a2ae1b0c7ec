"""The first argument of Express's `use` is a prefix unless it turns out to be middleware."""

import re

from thrice.extractor.linking.referents import Module
from thrice.extractor.linking.resolver import External, Unit
from thrice.extractor.reading.records import CALL, LITERAL, VARIABLE
from thrice.extractor.services.network import OUTSIDE, LinkedMount, Network, is_test
from thrice.extractor.services.paths import HOLE

# What the repository exports and cannot define itself, such as `process.env.ROOT`.
_OWN = re.compile(r"^(?:\.|[@~]/)|config")


def link(network: Network) -> None:
    for module, note in network.notes("express", "use"):
        first, slot = network.paths(module, note)
        parent = network.key(module, note.router) or OUTSIDE
        prefix = "" if first == HOLE and _is_middleware(network, module, note.term) else first
        network.mounts.append(
            LinkedMount(parent, (module.path, slot), prefix, test=is_test(module))
        )


def _is_middleware(network: Network, module: Module, term: int) -> bool:
    """A function, what a call made, or something of a package's."""
    symbol = network.symbol(module, term)
    if symbol is None:
        found = network.linker.resolve(module, term)
        is_setting = isinstance(found, External) and _OWN.search(network.written(module, term))
        return isinstance(found, External | Unit) and not is_setting
    value, home = symbol.definition.value, symbol.module
    if symbol.definition.nature != VARIABLE:
        return True
    return value > LITERAL and home.terms[3 * value] == CALL
