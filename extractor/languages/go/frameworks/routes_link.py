"""Join the routers that are passed around, and apply each library's rules to its routes."""

from __future__ import annotations

import re
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.frameworks.records import (
    ABSOLUTE,
    ANY,
    GLUED,
    NESTING,
    POSSIBLE,
    TRIMMED,
)
from thrice.extractor.reading.records import CLASS, FUNCTION
from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import OUTSIDE, Key, LinkedEndpoint, LinkedMount, Network
from thrice.extractor.services.paths import HOLE

_STYLES = {"echo": GLUED, "fiber": TRIMMED, "go-restful": TRIMMED}
# Middleware comes before the handler in these. In the others it comes after.
_HANDLER_LAST = ("gin", "fiber")
_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[\w.:-]+(?=/))?(.*)", re.DOTALL)
_NESTING_BY_HANDLER = ("net/http", "chi", "gorilla")
_REST = "{*path}"


class _Behind(Struct, frozen=True):
    """Something in a handler's expression, and the prefix that is taken off before it."""

    symbol: Symbol | None
    router: Key | None
    stripped: str
    is_called: bool


def link(network: Network) -> None:
    behind: defaultdict[tuple[str, str], list[_Behind]] = defaultdict(list)
    for module, note in network.notes("go", "behind"):
        site, stripped, called = network.paths(module, note)
        symbol, router = network.symbol(module, note.term), network.key(module, note.router)
        behind[module.path, site].append(_Behind(symbol, router, stripped, bool(called)))
    methods = {
        network.key(module, note.router): network.texts(module, note)
        for module, note in network.notes("go", "methods")
    }
    _join_accessors(network)
    _reach_implementations(network)
    _join_passed(network)
    mounts, endpoints = Mounts(network), []
    for served in network.endpoints:
        if not served.hint.startswith("go "):
            endpoints.append(served)
        elif (base := mounts.base(served.router)) and not base[0].is_client:
            library, (_, shape, site) = base[0].framework, served.hint.split()
            first, last = (behind[served.module.path, f"{site} {it}"] for it in ("first", "last"))
            handlers = last or first if library in _HANDLER_LAST else first
            route = _by_library(replace(served, framework=library), shape)
            if _hand_on(network, mounts, route, shape, handlers) or shape == "Use":
                continue
            if served.style & NESTING and (shape == "Mount" or any(it.stripped for it in handlers)):
                network.add_lost_mount(served.module, served.router or OUTSIDE, served.path)
            if served.path == HOLE:
                continue
            route = replace(route, handler=_handler(network, handlers))
            limited = methods.get(route.router) if route.method == ANY else None
            endpoints += [replace(route, method=it) for it in limited or [route.method]]
    network.endpoints = endpoints


def _is_go(key: Key) -> bool:
    return key[0].partition(":")[0].endswith(".go")


def _join_accessors(network: Network) -> None:
    shared = {network.key(module, note.router) for module, note in network.notes("go", "accessor")}
    for pair in [pair for pair in network.results if pair[1] in shared]:
        del network.results[pair]
        network.same.append(pair)


def _reach_implementations(network: Network) -> None:
    """What is passed to an interface's method goes to the same method of each type that has it."""
    passed = {mount.child for mount in network.mounts}
    for key, base, _ in network.bases:
        file, _, path = key[0].partition(":")
        holder, _, method = path.partition(".")
        if method and key[1].startswith("#") and not base.is_client and _is_go(key):
            for name, unit, interface in network.linker.modules[file].resolver.implementations(
                file
            ):
                required = (f"{unit.path}:{interface}.{method}", key[1])
                if name == holder and required in passed:
                    network.mounts.append(LinkedMount(required, key))


def _join_passed(network: Network) -> None:
    """A parameter or field that is only ever given one router is that router."""
    # Where one router has several, the last base counts: a constructor's must beat a type's.
    network.bases.sort(key=lambda it: not (it[1].needs_mount and _is_go(it[0])))
    sources: defaultdict[Key, dict[LinkedMount, None]] = defaultdict(dict)
    kept = []
    for mount in network.mounts:
        if not _is_go(mount.child) or mount.test:
            kept.append(mount)
        elif mount.prefix or mount.parent != OUTSIDE:
            sources[mount.child][mount] = None
    for child, mounts in sources.items():
        # A function that nothing calls passes nothing on.
        live = [it for it in mounts if "#" not in it.parent[1] or it.parent in sources]
        live = live or list(mounts)
        if len(live) == 1 and not live[0].prefix:
            network.same.append((child, live[0].parent))
        else:
            kept += live
    network.mounts = kept


def _by_library(served: LinkedEndpoint, shape: str) -> LinkedEndpoint:
    library, method, path = served.framework, served.method, served.path
    if library == "net/http" and (pattern := _PATTERN.fullmatch(path)):
        method, path = pattern[1] or method, pattern[2]
        # The pattern `/` is a catch-all too, but it is listed as `/`, as people know it.
        path += _REST * (path.endswith("/") and path != "/")
    elif library == "chi" and shape == "Handle" and " /" in path:
        method, _, path = path.partition(" ")
    elif shape in ("Prefix", "Mount", "Static", "StaticFS"):
        path = f"{path.rstrip('/')}/{_REST}"
    elif path.endswith(("*", "/+")):
        path = path[:-1] + _REST
    # In `base + "/users"`, the unknown part is a prefix and no segment.
    context, style = HOLE * path.startswith(f"{HOLE}/"), _STYLES.get(library, 0)
    style |= served.style & POSSIBLE
    return replace(served, method=method, path=path[len(context) :], style=style, context=context)


def _hand_on(
    network: Network, mounts: Mounts, route: LinkedEndpoint, shape: str, handlers: list[_Behind]
) -> bool:
    """Mount the router behind a handler. If it is the library's way to nest, that is no route."""
    is_mount = shape in ("Mount", "Use")
    if route.router is None or not (is_mount or "*" in route.path or route.path == "/"):
        return False
    for inner in handlers:
        base = mounts.base(inner.router)
        if inner.router is None or inner.router == route.router or not base or base[0].is_client:
            continue
        prefix, style = inner.stripped, route.style & POSSIBLE
        is_subrouter = any(it.strip(HOLE) for it in mounts.prefixes(inner.router, False))
        if base[0].framework == "gorilla" and is_subrouter and not prefix:
            # It matches its own prefix, whichever router hands it the request.
            return route.framework in _NESTING_BY_HANDLER
        if is_mount and base[0].framework == route.framework:
            prefix = route.path.removesuffix(f"/{_REST}")
        elif route.framework != "net/http":
            # The inner router sees the whole path, whatever groups it came through.
            style |= ABSOLUTE
        is_test = network.is_in_test((route.module.path, ""))
        network.mounts.append(LinkedMount(route.router, inner.router, prefix, style, is_test))
        return is_mount or route.framework in _NESTING_BY_HANDLER
    return False


def _handler(network: Network, handlers: list[_Behind]) -> Symbol | None:
    """`auth(list)` and `auth(list(store))` are `list`, and so is `list(newStore())`."""
    makers, outermost = [], None
    for it in handlers:
        outermost = it.symbol
        if outermost is not None and outermost.definition.nature == CLASS:
            outermost = network.member(outermost, "ServeHTTP")
        if outermost is None or outermost.definition.nature != FUNCTION:
            outermost = None
            continue
        result = outermost.definition.value
        written = network.written(outermost.module, result)
        if not result or written == "error":
            return outermost
        if it.is_called and "Handle" in written:
            makers.append(outermost)
    return makers[0] if makers else outermost
