"""Flask's `MethodView` and Starlette's `HTTPEndpoint`."""

from msgspec.structs import replace

from thrice.extractor.languages.python.frameworks.views import handlers_of, is_class
from thrice.extractor.services.network import LinkedEndpoint, Network


def link(network: Network) -> None:
    network.endpoints = [it for served in network.endpoints for it in _by_method(network, served)]


def _by_method(network: Network, served: LinkedEndpoint) -> list[LinkedEndpoint]:
    view = served.handler
    if served.hint not in ("view", "listed view") or view is None or not is_class(view):
        return [served]
    handlers = handlers_of(network, view)
    if served.hint == "listed view" or not handlers:
        return [replace(served, handler=handlers.get(served.method, view))]
    return [replace(served, method=method, handler=it) for method, it in handlers.items()]
