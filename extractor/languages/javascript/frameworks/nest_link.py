"""A NestJS path is the global prefix, the version, and its module's, controller's and own path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import reduce
from itertools import islice, product

from msgspec.structs import replace

from thrice.extractor.languages.javascript.frameworks.clients_link import package_of
from thrice.extractor.linking.referents import Symbol
from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import POSSIBLE, TRIMMED
from thrice.extractor.services.network import Key, LinkedEndpoint, Network, is_test, with_arguments
from thrice.extractor.services.paths import HOLE, join

_NAME = "nestjs"


def link(network: Network) -> None:
    declared: defaultdict[Key | None, list[LinkedEndpoint]] = defaultdict(list)
    for served in network.endpoints:
        if served.framework == _NAME:
            declared[served.router].append(served)
    network.endpoints = [it for it in network.endpoints if it.framework != _NAME]
    prefixes = _Prefixes(network)
    for controller, paths in _controllers(network):
        for holder in network.lineage(controller):
            for served in declared[holder.id, ""]:
                # A method that is overridden takes its route with it.
                own = served.handler and network.member(controller, served.handler.definition.name)
                if own and served.handler and own.id == served.handler.id:
                    placed = prefixes.paths(controller, paths, served)
                    network.endpoints += islice(placed, limits.ROUTER_PREFIXES)


def _controllers(network: Network) -> Iterator[tuple[Symbol, list[str]]]:
    """Each with its own paths, which a decorator of the repository may give."""
    for module, note in network.notes(_NAME, "controller"):
        if controller := network.symbol(module, note.term):
            yield controller, network.paths(module, note)
    decorators = {it.id: texts for it, texts in network.notes_on(_NAME, "decorator")}
    for module, note in network.notes(_NAME, "marked"):
        decorator = network.symbol(module, note.term)
        controller = network.symbol(module, note.router.term) if note.router else None
        if controller and decorator and decorator.id in decorators:
            given = network.paths(module, note)
            yield controller, [with_arguments(it, given) for it in decorators[decorator.id] or [""]]


class _Prefixes:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._versions, mounts = self._by_symbol("version"), self._by_symbol("mount")
        self._mounts: defaultdict[str, list[str]] = defaultdict(list)
        for module, note in network.notes(_NAME, "module"):
            controller, key = network.symbol(module, note.term), network.key(module, note.router)
            if controller and key:
                self._mounts[controller.id] += mounts.get(key[0], ())
        read = {it.id for it, _ in network.notes_on(_NAME, "routes")}
        given = (network.symbol(at, it.term) for at, it in network.notes(_NAME, "elsewhere"))
        self._has_unread_routes = any(it is None or it.id not in read for it in given)
        # The settings of each application, by the folder of the file that makes them.
        self._settings: dict[str, defaultdict[str, list[list[str]]]] = {}
        for kind in ("prefix", "exclude", "versioning"):
            for module, note in network.notes(_NAME, kind):
                if not is_test(module):
                    found = self._settings.setdefault(parent_of(module.path), defaultdict(list))
                    found[kind].append(network.paths(module, note))

    def _by_symbol(self, kind: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for module, note in self._network.notes(_NAME, kind):
            if symbol := self._network.symbol(module, note.term):
                found.setdefault(symbol.id, []).extend(self._network.paths(module, note))
        return found

    def _settings_for(self, file: str) -> defaultdict[str, list[list[str]]]:
        """Those made in a folder above it, or else the only ones in its package."""
        above = [it for it in ancestors(parent_of(file)) if it in self._settings]
        package = package_of(self._network, file)
        beside = [it for it in self._settings if package_of(self._network, f"{it}/.") == package]
        # In a workspace, each folder of `apps` is an application of its own.
        folders = above or (beside if len(beside) == 1 and "/apps/" not in f"/{file}" else [])
        if folders:
            return self._settings[folders[0]]
        # A library's controller has the prefix of whichever application imports it.
        is_unsure = "/apps/" not in f"/{file}" and any(
            self._settings[it]["prefix"] for it in beside
        )
        return defaultdict(list, prefix=[[HOLE]] * is_unsure)

    def paths(
        self, controller: Symbol, own: list[str], served: LinkedEndpoint
    ) -> Iterator[LinkedEndpoint]:
        settings = self._settings_for(controller.module.path)
        versions = [""]
        for mark, *default in settings["versioning"][:1]:
            chosen = self._versions.get(served.handler.id if served.handler else "")
            chosen = chosen or self._versions.get(controller.id) or default
            versions = [it and mark + it for it in chosen] or versions
        prefixes = list(dict.fromkeys(it[0] for it in settings["prefix"])) or [""]
        mounts = self._mounts[controller.id] or [""]
        unknown = HOLE * (self._has_unread_routes and not self._mounts[controller.id])
        for given, version, mount, path in product(prefixes, versions, mounts, own):
            whole = reduce(join, (mount, path, served.path))
            is_excluded = any(
                method in ("ALL", served.method)
                and fnmatchcase(whole.strip("/"), pattern.strip("/").replace("(.*)", "*"))
                for pattern, method in settings["exclude"]
            )
            context = join("" if is_excluded else given, version) + unknown
            style = TRIMMED | (POSSIBLE if len(prefixes) > 1 and not is_excluded else 0)
            yield replace(served, path=whole, router=None, style=style, context=context)
