"""The fields of a schema's root types are its routes, in whichever files they are."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.linking.referents import Module
from thrice.extractor.linking.resolver import Unit, parent_of
from thrice.extractor.reading.frameworks.records import SCHEMA
from thrice.extractor.services.network import LinkedEndpoint, Network

# The file that defines a type, or else the one that mentions it, and the type's name.
_Type = tuple[str, str]


def link(network: Network) -> None:
    roots = dict([*_roots(network, "root"), *_roots(network, "added root")])
    # Beside a `schema` block, a type that is merely called `Subscription` is no root.
    declaring = {parent_of(module.path) for module, _ in network.notes("graphql", "root")}
    declared = {file for file, _ in roots}
    for root, operation in _roots(network, "usual root"):
        if root[0] not in declared and not (parent_of(root[0]) in declaring and root[1] != "Query"):
            roots.setdefault(root, operation)
    names = {name for _, name in roots}
    for module in network.linker.modules.values():
        definitions = module.reading.definitions if module.language.name == "graphql" else ()
        for number, definition in enumerate(definitions):
            holder, (kind, line) = definition.path.partition(".")[0], definition.sites[0]
            if kind == "field" and holder in names and (method := roots.get(_type(module, holder))):
                network.endpoints.append(
                    LinkedEndpoint(
                        framework="graphql",
                        module=module,
                        line=line,
                        method=method,
                        path=definition.name,
                        handler=network.linker.symbol(module, number),
                        style=SCHEMA,
                        protocol="graphql",
                    )
                )


def _roots(network: Network, kind: str) -> Iterator[tuple[_Type, str]]:
    for module, note in network.notes("graphql", kind):
        operation, name = (network.text(module, it) for it in note.texts)
        yield _type(module, name), operation


def _type(module: Module, name: str) -> _Type:
    found = module.resolver.implied(module.path, name)
    return found[0].path if found and isinstance(found[0], Unit) else module.path, name
