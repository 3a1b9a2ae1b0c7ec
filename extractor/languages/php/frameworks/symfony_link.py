"""Join Symfony's controllers to their actions, and to the prefixes that import them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.languages.php.frameworks.classes import handler_in, is_concrete
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import join, parent_of
from thrice.extractor.reading.frameworks.records import ANY
from thrice.extractor.services.network import OUTSIDE, LinkedEndpoint, LinkedMount, Network, is_test
from thrice.extractor.services.paths import HOLE

_IN_XML = re.compile(r"(?:^|/)config/rout(?:es|ing)(?:/[^/]+)?\.xml$")


class _Route(Struct, frozen=True):
    line: int = 0
    locale: str = ""
    path: str = ""
    methods: tuple[str, ...] = ()


def link(network: Network) -> None:
    for number, served in enumerate(network.endpoints):
        if served.framework == "symfony":
            name, _, method = served.hint.partition("@")
            handler = handler_in(network, served.module, name, method)
            network.endpoints[number] = replace(served, handler=handler, path=_plain(served.path))
    attributed = list(_attributed(network))
    network.endpoints += attributed
    controllers = list(dict.fromkeys(it.router[0] for it in attributed if it.router))
    for module, note in network.notes("symfony", "import"):
        resource, prefix = network.texts(module, note)
        network.mounts += [
            LinkedMount((module.path, ""), (file, ""), _plain(prefix), 0, is_test(module))
            for file in _imported(network, module, resource, controllers)
        ]
        if HOLE in resource:
            network.add_lost_mount(module, (module.path, ""), prefix)
    # Imports in XML are not read, and may give a prefix to any controller that no other imports.
    if any(_IN_XML.search(it) for it in network.repository.files):
        imported = {it.child[0] for it in network.mounts}
        unseen = (it for it in controllers if it not in imported)
        network.mounts += [LinkedMount(OUTSIDE, (it, ""), HOLE) for it in unseen]


def _plain(path: str) -> str:
    """`{!page}` is `{page}`, and `{rest<.+>}` takes slashes."""
    return re.sub(r"\{(?=\w++<\.[*+]>)", "{*", path.replace("{!", "{"))


def _routes(network: Network, kind: str) -> tuple[dict[str, list[_Route]], dict[str, Symbol]]:
    routes, symbols = defaultdict[str, list[_Route]](list), {}
    for module, note in network.notes("symfony", kind):
        if symbol := network.symbol(module, note.term):
            locale, path, *methods = network.texts(module, note)
            known = tuple(it.upper() for it in methods if it.isalpha())
            routes[symbol.id].append(_Route(note.line, locale, path, known))
            symbols[symbol.id] = symbol
    return routes, symbols


def _attributed(network: Network) -> Iterator[LinkedEndpoint]:
    prefixes, classes = _routes(network, "controller")
    actions, methods = _routes(network, "action")
    for method in methods.values():
        if method.definition.parent >= 0:
            holder = network.linker.symbol(method.module, method.definition.parent)
            classes[holder.id] = holder
    if not all(map(is_concrete, classes.values())):
        classes |= {it.id: it for it in network.classes("php")}
    for controller in filter(is_concrete, classes.values()):
        names = (name for it in network.lineage(controller) for name in it.definition.members or ())
        members = (network.member(controller, name) for name in dict.fromkeys(names))
        own = [(it, route) for it in members if it for route in actions.get(it.id, ())]
        above = prefixes.get(controller.id, [])
        for handler, route in own:
            # Of several routes on a class, only the first is a prefix.
            for prefix in [it for it in above if it.line == above[0].line] or [_Route()]:
                if not prefix.locale or route.locale in ("", prefix.locale):
                    yield from _served(controller, handler, handler.module, prefix, route)
        if not own and (invoked := network.member(controller, "__invoke")):
            for route in above:
                yield from _served(controller, invoked, controller.module, _Route(), route)


def _served(
    controller: Symbol, handler: Symbol, module: Module, prefix: _Route, route: _Route
) -> Iterator[LinkedEndpoint]:
    for method in prefix.methods + route.methods or (ANY,):
        yield LinkedEndpoint(
            "symfony",
            module,
            route.line,
            method,
            _plain(prefix.path + route.path) or "/",
            (controller.module.path, ""),
            handler,
        )


def _imported(network: Network, module: Module, resource: str, controllers: list[str]) -> list[str]:
    """The route files and controllers that a `resource` names."""
    folder, modules = parent_of(module.path), network.linker.modules
    if resource == "routing.controllers":
        root = f"/{module.path}".rpartition("/config/")[0]
        return [it for it in controllers if f"/{it}".startswith(f"{root}/")]
    if resource.startswith("@"):
        bundle, _, resource = resource[1:].partition("/")
        homes = [parent_of(it) for it in modules if f"/{it}".endswith(f"/{bundle}.php")]
        if not homes:
            return []
        # A bundle's class lies in its root, or in its `src`.
        is_above = resource.startswith(("config/", "src/")) and f"/{homes[0]}".endswith("/src")
        folder = parent_of(homes[0]) if is_above else homes[0]
    path = join(folder, resource)
    if path in modules or not resource:
        return [path]
    start, star, _ = path.partition("*")
    start, end = (start, path.rpartition("*")[2]) if star else (f"{path.rstrip('/')}/", "")
    files = [it.path for it, _ in network.files]
    return [it for it in dict.fromkeys(files + controllers) if _fits(it, start, end)]


def _fits(path: str, start: str, end: str) -> bool:
    return path.startswith(start) and ("{" in end or path.endswith(end))
