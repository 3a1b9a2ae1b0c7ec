"""Class views, and routers of classes that extend those of Flask, FastAPI and Starlette."""

import re

from msgspec.structs import replace

from thrice.extractor.languages.python.frameworks.views import handlers_of, is_class
from thrice.extractor.reading.frameworks.records import Base, Router
from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import PARAMETER, LinkedEndpoint, Network
from thrice.extractor.services.paths import HOLE

_BASE = re.compile(
    r"(flask|fastapi|starlette)\.(?:\w+\.)*(Flask|Blueprint|FastAPI|APIRouter|Starlette)"
)


def link(network: Network) -> None:
    network.endpoints = [it for served in network.endpoints for it in _by_method(network, served)]
    _own_classes(network)
    for module, note in network.notes("flask", "set"):
        if (key := network.key(module, note.router)) and (base := Mounts(network).base(key)):
            network.bases.append((key, base[0], network.paths(module, note)[0]))
    _unseen_makers(network)


def _own_classes(network: Network) -> None:
    handed = {it.id: text for it, (text,) in network.notes_on("flask", "prefix")}
    for module, note in network.notes("flask", "made"):
        made, key = network.symbol(module, note.term), network.key(module, note.router)
        if made is None or key is None or not is_class(made):
            continue
        bases = (_BASE.fullmatch(it) for it in network.base_names(made, outside=True))
        if base := next(filter(None, bases), None):
            prefix = network.paths(module, note)[0]
            for it in network.lineage(made):
                parts = re.split(f"{PARAMETER}.", handed.get(f"{it.id}.__init__", f"{PARAMETER}0"))
                prefix = prefix.join(parts)
            record = Base(base[1], Router(), needs_mount=base[2] in ("Blueprint", "APIRouter"))
            network.bases.append((key, record, prefix))


def _unseen_makers(network: Network) -> None:
    """A router that comes from a call which was not followed may have a prefix of its own."""
    mounts = Mounts(network)
    lists = {network.key(module, it.router) for module, it in network.notes("flask", "list")}
    for it in network.endpoints:
        if it.router is None or it.framework not in ("flask", "fastapi") or "#" in it.router[1]:
            continue
        if it.router not in lists and not mounts.is_made(it.router):
            network.bases.append((it.router, Base(it.framework, Router()), HOLE))


def _by_method(network: Network, served: LinkedEndpoint) -> list[LinkedEndpoint]:
    view = served.handler
    if served.hint not in ("view", "listed view") or view is None or not is_class(view):
        return [served]
    handlers = handlers_of(network, view)
    if served.hint == "listed view" or not handlers:
        return [replace(served, handler=handlers.get(served.method, view))]
    return [replace(served, method=method, handler=it) for method, it in handlers.items()]
