"""Serve each path item that a `$ref` leads to at the path that refers to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.linking.plain import unescape
from thrice.extractor.linking.resolver import Unit
from thrice.extractor.services.network import LinkedEndpoint, Network

# A file, and a pointer into it.
_Place = tuple[str, str]


def link(network: Network) -> None:
    paths: defaultdict[_Place, list[str]] = defaultdict(list)
    bases: defaultdict[_Place, list[str]] = defaultdict(list)
    for kind, found in (("reference", paths), ("paths", bases)):
        for module, note in network.notes("openapi", kind):
            reference, path = (network.text(module, it) for it in note.texts)
            file, _, pointer = reference.partition("#")
            unit = module.resolver.resolve(module.path, file)
            if isinstance(unit, Unit):
                found[unit.path, f"#{unescape(pointer).rstrip('/')}"].append(path)

    def placed(served: LinkedEndpoint) -> Iterator[LinkedEndpoint]:
        file, pointer = served.module.path, served.hint
        referring = paths.get((file, pointer), [])
        above = bases.get((file, pointer.rpartition("/")[0]), [])
        own = [base + served.path for base in above]
        if not own and (pointer.startswith("#/paths/") or not referring):
            own = [served.path] if pointer.rpartition("/")[2].startswith("~1") else []
        return (replace(served, path=path) for path in [*own, *referring])

    network.endpoints = [
        it
        for served in network.endpoints
        for it in (placed(served) if served.framework == "openapi" else [served])
    ]
