"""Join JAX-RS resources to what they inherit, to their sub-resources and to their application."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from thrice.extractor.languages.jvm.frameworks.jaxrs_roots import Roots
from thrice.extractor.linking.referents import Instance, Module, Symbol
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import TRIMMED
from thrice.extractor.services.network import LinkedEndpoint, Network
from thrice.extractor.services.paths import HOLE, join

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_SPACED = re.compile(r"\{\s*+([\w.-]++)\s*+(?:(:)\s*+)?")
_MOST_ROUTES = 5000


class _Method(Struct, frozen=True):
    module: Module
    line: int
    verbs: list[str]
    # None if it has no `@Path`.
    path: str | None
    # The id of the class in a result such as `Class<Users>`.
    given: str


def link(network: Network) -> None:
    resources, roots = _Resources(network), Roots(network)
    for resource, path in resources.roots():
        context = roots.of(resource.module.path) + HOLE * (path == HOLE)
        found = resources.routes(resource, "" if path == HOLE else path, ())
        network.endpoints += [
            LinkedEndpoint(
                "jaxrs", it.module, it.line, verb, whole, None, handler, TRIMMED, context=context
            )
            for it, whole, handler in islice(found, _MOST_ROUTES)
            for verb in it.verbs
        ]


def _plain(path: str) -> str:
    """A parameter may have spaces around its name and its pattern."""
    return _SPACED.sub(r"{\1\2", path).replace(" }", "}")


class _Resources:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._paths = {
            it.id: (it, kind, _plain(path))
            for it, (kind, path) in network.notes_on("jaxrs", "resource")
        }
        own = (network.texts(*it) for it in network.notes("jaxrs", "verb"))
        verbs = {it: it for it in _VERBS} | {it[0]: it[1] for it in own}
        self._methods = defaultdict[str, dict[str, list[_Method]]](dict)
        self._holders: dict[str, Symbol] = {}
        for module, note in network.notes("jaxrs", "method"):
            holder, given = network.symbol(module, note.term), network.key(module, note.router)
            member, named, *paths = network.texts(module, note)
            known = [verbs[it] for it in named.split() if it in verbs]
            if holder is not None and (known or paths):
                path = _plain(paths[0]) if paths else None
                method = _Method(module, note.line, known, path, given[0] if given else "")
                self._methods[holder.id].setdefault(member, []).append(method)
                self._holders[holder.id] = holder
        self._steps = _MOST_ROUTES * limits.MOUNT_DEPTH

    def roots(self) -> Iterator[tuple[Symbol, str]]:
        """Each class with a path of its own, or with that of an interface or an abstract base."""
        for resource, kind, path in self._paths.values():
            if kind == "concrete":
                yield resource, path
        if all(kind != "abstract" for _, kind, _ in self._paths.values()):
            return
        for it in self._network.classes("jvm"):
            if it.id not in self._paths and it.definition.sites[0][0] != "interface":
                above = (self._paths.get(base.id) for base in self._network.lineage(it))
                found = next(filter(None, above), None)
                if found is not None and found[1] == "abstract":
                    yield it, found[2]

    def routes(
        self, resource: Symbol, prefix: str, above: tuple[str, ...]
    ) -> Iterator[tuple[_Method, str, Symbol | None]]:
        """A method with any annotation of its own inherits none."""
        nearest: dict[str, list[_Method]] = {}
        for it in self._network.lineage(resource):
            nearest = self._methods.get(it.id, {}) | nearest
        for member, methods in nearest.items():
            function = self._network.member(resource, member.partition("/")[0])
            for method in methods:
                path = join(prefix, method.path or "")
                self._steps -= 1
                if method.verbs:
                    yield method, path, function
                elif (inner := self._located(method, function)) and self._steps > 0:
                    # A resource that leads back to itself would have paths without end.
                    chain = (*above, resource.id)
                    if inner.id not in chain and len(chain) < limits.MOUNT_DEPTH:
                        yield from self.routes(inner, path, chain)

    def _located(self, method: _Method, function: Symbol | None) -> Symbol | None:
        if method.given or function is None:
            return self._holders.get(method.given)
        result = self._network.linker.resolve(function.module, function.definition.value)
        return result.of if isinstance(result, Instance) else None
