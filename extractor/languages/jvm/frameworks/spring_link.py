"""Join the mappings of each controller and client to those it inherits, and fill settings in."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.languages.jvm.frameworks.settings import Settings, module_of
from thrice.extractor.languages.jvm.frameworks.spring_composed import Composed, Mapping
from thrice.extractor.languages.jvm.frameworks.spring_prefixes import PathPrefixes
from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.network import LinkedCall, LinkedEndpoint, Network, is_test
from thrice.extractor.services.paths import HOLE, join, spell

_VARIABLE = re.compile(r"\{[^{}]*+\}")
_WHOLE = re.compile(r"[\w+]++://")


class Mappings:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.holders: dict[str, Symbol] = {}
        self.exchanges: dict[str, Symbol] = {}
        # By class, then by `name/parameters`. The class's own has no name.
        self._declared: defaultdict[str, dict[str, list[Mapping]]] = defaultdict(dict)
        for kind, holders in (("mapping", self.holders), ("exchange", self.exchanges)):
            for module, note in network.notes("spring", kind):
                if holder := network.symbol(module, note.term):
                    member, methods, *paths = network.texts(module, note)
                    mapping = Mapping(module, note.line, methods.split(), paths or [""])
                    self._declared[holder.id].setdefault(member, []).append(mapping)
                    holders[holder.id] = holder
        self.composed = Composed(network, dict(self._declared))
        marks = [mark for marks in self.composed.marks.values() for mark in marks]
        for mark, found in [(it, self.composed.mapping(it)) for it in marks]:
            if found is not None:
                self._declared[mark.holder.id].setdefault(mark.member, [found])

    def of(self, holder: Symbol) -> Iterator[tuple[Mapping, str, str, str, Symbol | None]]:
        """Each mapping, with its method, its prefix, its own path and its function."""
        nearest: dict[str, list[Mapping]] = {}
        for it in self._network.lineage(holder):
            nearest = self._declared.get(it.id, {}) | nearest
        outer = nearest.pop("", [Mapping(holder.module, 0, [], [""])])[0]
        for member, mappings in nearest.items():
            function = self._network.member(holder, member.partition("/")[0])
            yield from (
                (mapping, method, prefix, path, function)
                for mapping in mappings
                for method in outer.methods + mapping.methods or [ANY]
                for prefix in outer.paths
                for path in mapping.paths
            )


def link(network: Network) -> None:
    settings, mappings = Settings(network.repository.manifests), Mappings(network)
    network.endpoints = [
        _placed(it, settings, it.module.path) if it.framework == "spring" else it
        for it in network.endpoints
    ]
    controllers = _controllers(network, mappings.composed)
    prefixes = PathPrefixes(network, mappings.composed)
    for controller in controllers.values():
        file, above = controller.module.path, prefixes.of(controller)
        for mapping, method, prefix, path, handler in mappings.of(controller):
            module = controller.module if is_test(controller.module) else mapping.module
            line = _line(controller, mapping)
            served = LinkedEndpoint("spring", module, line, method, path, handler=handler)
            network.endpoints.append(_placed(served, settings, file, prefix, above))
    _declared_clients(network, mappings, controllers)
    _fill_calls(network, settings)


def _controllers(network: Network, composed: Composed) -> dict[str, Symbol]:
    found = {it.id: it for it, _ in network.notes_on("spring", "controller")}
    return found | {
        key: marks[0].holder
        for key, marks in composed.marks.items()
        if composed.is_controller(key) and key not in composed.abstract
    }


def _line(controller: Symbol, mapping: Mapping) -> int:
    is_moved = is_test(controller.module) and controller.module.path != mapping.module.path
    return controller.definition.sites[0][1] if is_moved else mapping.line


def _placed(
    served: LinkedEndpoint, settings: Settings, file: str, prefix: str = "", above: str = ""
) -> LinkedEndpoint:
    prefix, path = settings.filled(file, prefix), settings.filled(file, served.path)
    if path.strip("/") != HOLE:
        # In Spring a lone `*` is one segment, but `paths.spell` would read it as a catch-all.
        whole = re.sub(r"(?<![^/])\*(?![^/])", "{param}", join(prefix, path))
        path = whole.lstrip(HOLE) if prefix == HOLE else whole
    unknown = HOLE if prefix == HOLE else ""
    context = join(settings.context(file), spell(settings.filled(file, above), 0))
    return replace(served, path=path, context=context + unknown)


def _declared_clients(network: Network, mappings: Mappings, controllers: dict[str, Symbol]) -> None:
    """Each method of an interface that Feign or Spring implements is a call."""
    clients: list[tuple[str, Symbol, str]] = []
    for client, (name, url, path) in network.notes_on("spring", "feign"):
        base = url if url.startswith(("$", "\\", HOLE)) or "://" in url else f"http://{url or name}"
        clients.append(("feign", client, join(base, path)))
    taken = {it.id for one in controllers.values() for it in network.lineage(one)}
    taken |= {it.id for _, one, _ in clients for it in network.lineage(one)}
    clients += [("spring", it, "") for key, it in mappings.exchanges.items() if key not in taken]
    for framework, client, base in clients:
        for mapping, method, prefix, path, function in mappings.of(client):
            is_own = mapping.module.path == client.module.path and function is not None
            url = join(join(base, prefix), path)
            network.calls.append(
                LinkedCall(
                    framework=framework,
                    module=client.module,
                    line=mapping.line if is_own else client.definition.sites[0][1],
                    source=function.id if function and is_own else client.id,
                    method="GET" if method == ANY else method,
                    url=url,
                    client=None if base else ("", "interface"),
                )
            )


def _fill_calls(network: Network, settings: Settings) -> None:
    """A client that its own file does not make has the base URL of the only bean of its type."""
    bases: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for module, note in network.notes("spring", "base"):
        kind, url = network.paths(module, note)
        interface = network.symbol(module, note.term)
        if not is_test(module):
            place = (interface.id, "interface") if interface else (module_of(module.path), kind)
            bases[place].add(settings.filled(module.path, url))
    for number, call in enumerate(network.calls):
        if call.module.language.folder != "jvm" or call.protocol != "http":
            continue
        url = settings.filled(call.module.path, call.url)
        if call.client is not None and not _WHOLE.match(url) and url[:1] >= " ":
            place = call.client if call.client[0] else (module_of(call.module.path), call.client[1])
            known = bases.get(place, set())
            base = min(known) if len(known) == 1 else HOLE
            if call.framework == "retrofit" and url.startswith("/"):
                base = "/".join(base.split("/")[:3])
            url = join(base, url)
        network.calls[number] = replace(call, url=_VARIABLE.sub(HOLE, url), client=None)
