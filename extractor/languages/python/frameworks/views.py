"""A class view answers each HTTP method that it has a member for."""

from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.records import CLASS
from thrice.extractor.services.network import Network

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace")


def is_class(symbol: Symbol) -> bool:
    return symbol.definition.nature == CLASS


def handlers_of(network: Network, view: Symbol) -> dict[str, Symbol]:
    members = {verb.upper(): network.member(view, verb) for verb in VERBS}
    return {method: member for method, member in members.items() if member is not None}
