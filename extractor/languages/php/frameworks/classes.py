"""What PHP's link hooks ask about classes."""

from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import Unit
from thrice.extractor.services.network import Network


def class_named(network: Network, module: Module, name: str) -> Symbol | None:
    name = name.strip("\\")
    unit = module.resolver.resolve(module.path, name) if name and "/" not in name else None
    if not isinstance(unit, Unit):
        return None
    found = network.linker.exported(unit, name.rpartition("\\")[2])
    return found if isinstance(found, Symbol) else None


def handler_in(network: Network, module: Module, name: str, method: str) -> Symbol | None:
    """A class that is named without a method is invokable."""
    holder = class_named(network, module, name)
    return holder and network.member(holder, method or "__invoke")


def is_concrete(symbol: Symbol) -> bool:
    abstract = symbol.module.reading.notes.get("abstract", ())
    return symbol.definition.sites[0][0] == "class" and symbol.definition.name not in abstract
