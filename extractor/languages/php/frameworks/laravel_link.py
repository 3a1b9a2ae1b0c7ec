"""Mount the files that Laravel loads, and find the controllers that routes name."""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.languages.php.frameworks.classes import handler_in
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.model import limits
from thrice.extractor.services.network import (
    OUTSIDE,
    Key,
    LinkedEndpoint,
    LinkedMount,
    Network,
    is_test,
)
from thrice.extractor.services.paths import HOLE

_USUAL_NAMESPACE = "App\\Http\\Controllers"
_ROUTE_FILE = re.compile(r"(?:^|/)[rR]outes/(.+)\.php$")


def link(network: Network) -> None:
    for module, note in network.notes("laravel", "load"):
        written, prefix = network.paths(module, note)
        parent = network.key(module, note.router)
        files = _loaded(network, module, written)
        if parent is not None:
            network.mounts += [
                LinkedMount(parent, (it, ""), prefix, 0, is_test(module)) for it in files
            ]
            if not files and HOLE in written:
                network.add_lost_mount(module, parent, HOLE)
    groups = _Groups(network)
    network.endpoints = [
        replace(it, handler=groups.handler(it)) if it.framework == "laravel" and it.hint else it
        for it in network.endpoints
    ]
    # Only the web's routes are loaded without a prefix by convention.
    for module, _ in network.files:
        found = _ROUTE_FILE.search(module.path)
        if found and found[1] != "web" and (module.path, "") not in groups.parents:
            network.mounts.append(LinkedMount(OUTSIDE, (module.path, ""), HOLE))


def _loaded(network: Network, module: Module, written: str) -> list[str]:
    """The file, and what it requires if it has no routes of its own."""
    modules, folder = network.linker.modules, parent_of(module.path)
    starts = ancestors(folder) if written.startswith("~") else [folder]
    paths = (join(start, written.lstrip("~/")) for start in starts)
    file = next((modules[it] for it in paths if it in modules), None)
    if file is None:
        return []
    required = [] if file.is_wired else [it.specifier for it in file.reading.imports]
    return [file.path, *(join(parent_of(file.path), it) for it in required if "/" in it)]


class _Groups:
    def __init__(self, network: Network) -> None:
        self._network = network
        # Of several mounts, one outside the tests gives the namespace.
        mounts = sorted(network.mounts, key=lambda it: not it.test)
        self.parents = {it.child: it.parent for it in mounts}
        self._namespaces, self._controllers = (
            {
                network.key(module, note.router): network.text(module, note.texts[0])
                for module, note in network.notes("laravel", kind)
            }
            for kind in ("namespace", "controller")
        )
        # A provider may load routes in a way that cannot be followed. Its namespace still holds.
        outermost = (
            name
            for key, name in self._namespaces.items()
            if "\\" in name and not any(it in self._namespaces for it in self._outwards(key)[1:])
        )
        self._roots = list(dict.fromkeys(["", *outermost, _USUAL_NAMESPACE]))[: limits.MOUNT_DEPTH]

    def handler(self, served: LinkedEndpoint) -> Symbol | None:
        groups = self._outwards(served.router)
        name, _, method = served.hint.partition("@")
        controller = next((self._controllers[it] for it in groups if it in self._controllers), "")
        if controller and not method and "\\" not in name:
            name, method = controller, name
        for group in groups:
            if group in self._namespaces and not name.startswith("\\"):
                name = self._namespaces[group].rstrip("\\") + "\\" + name
        found = (
            handler_in(self._network, served.module, f"{root}\\{name}", method)
            for root in ([""] if name.startswith("\\") else self._roots)
        )
        return next(filter(None, found), None)

    def _outwards(self, key: Key | None) -> list[Key]:
        keys: list[Key] = []
        while key is not None and key not in keys and len(keys) < limits.MOUNT_DEPTH:
            keys.append(key)
            key = self.parents.get(key)
        return keys
