"""Which methods Django's views answer, and the routes that a REST router makes of a viewset."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.languages.python.frameworks.machine import built_patterns
from thrice.extractor.languages.python.frameworks.views import handlers_of, is_class
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.reading.frameworks.records import ANY, GLUED, REGEX, Note, Router
from thrice.extractor.services.network import Key, LinkedEndpoint, Network, is_test
from thrice.extractor.services.paths import HOLE

# What the frameworks' own classes answer, by how their names end. The first that fits counts.
_GENERIC_VIEWS = {
    "ListCreateAPIView": "GET POST",
    "RetrieveUpdateDestroyAPIView": "GET PUT PATCH DELETE",
    "RetrieveUpdateAPIView": "GET PUT PATCH",
    "RetrieveDestroyAPIView": "GET DELETE",
    "CreateAPIView": "POST",
    "UpdateAPIView": "PUT PATCH",
    "DestroyAPIView": "DELETE",
    "DeleteView": "GET POST DELETE",
    **dict.fromkeys(("ListAPIView", "RetrieveAPIView", "TemplateView", "ListView"), "GET"),
    **dict.fromkeys(("DetailView", "ArchiveView", "ArchiveIndexView"), "GET"),
    **dict.fromkeys(("FormView", "CreateView", "UpdateView", "LoginView"), "GET POST PUT"),
}
_INHERITED_ACTIONS = {
    "ReadOnlyModelViewSet": "list retrieve",
    "ModelViewSet": "list create retrieve update partial_update destroy",
    "ListModelMixin": "list",
    "CreateModelMixin": "create",
    "RetrieveModelMixin": "retrieve",
    "UpdateModelMixin": "update partial_update",
    "DestroyModelMixin": "destroy",
}
# A method, whether the route is for one object, and the viewset's member that answers it.
_STANDARD = (
    ("GET", False, "list"),
    ("POST", False, "create"),
    ("GET", True, "retrieve"),
    ("PUT", True, "update"),
    ("PATCH", True, "partial_update"),
    ("DELETE", True, "destroy"),
)


def link(network: Network) -> None:
    django = _Django(network)
    _add_built(network)
    network.endpoints = [it for served in network.endpoints for it in django.by_method(served)]
    network.endpoints += django.rest_routes()
    _applications(network)


def _add_built(network: Network) -> None:
    """The patterns that functions build take the place of what their own files could tell."""
    built = [
        LinkedEndpoint("django", it.module, it.line, ANY, it.path, router, it.view, it.style)
        for router, it in built_patterns(network)
    ]
    places = {(it.module.path, it.line) for it in built}
    kept = (
        it
        for it in network.endpoints
        if (it.module.path, it.line) not in places or (it.handler and HOLE not in it.path)
    )
    network.endpoints = [*kept, *built]


def _applications(network: Network) -> None:
    """Where no settings name the root's patterns, any that nothing includes may be those."""
    settings = [it for it in network.notes("django", "root") if not is_test(it[0])]
    roots = {network.key(module, Router(it.term)) for module, it in settings} - {None}
    for module, note in network.notes("django", "patterns"):
        key = network.key(module, Router(note.term))
        if key is not None and (key in roots or not roots or is_test(module)):
            network.add_application("django", key)


class _Django:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._noted: defaultdict[tuple[str, str], list[list[str]]] = defaultdict(list)
        for kind in ("methods", "action", "mapped", "route"):
            for symbol, texts in network.notes_on("django", kind):
                self._noted[kind, symbol.id].append(texts)

    def _about(self, kind: str, symbol: Symbol | None) -> list[list[str]]:
        return self._noted.get((kind, symbol.id), []) if symbol else []

    def _from_bases(self, view: Symbol, table: dict[str, str]) -> list[str]:
        names = (name.rpartition(".")[2] for name in self._network.base_names(view, outside=True))
        endings = (next((it for it in table if name.endswith(it)), "") for name in names)
        return [word for ending in endings for word in table.get(ending, "").split()]

    def by_method(self, served: LinkedEndpoint) -> list[LinkedEndpoint]:
        view = served.handler
        if served.framework != "django" or view is None:
            return [served]
        if served.hint:
            return [replace(served, handler=self._network.member(view, served.hint) or view)]
        if is_class(view):
            handlers = dict.fromkeys(self._from_bases(view, _GENERIC_VIEWS), view)
            handlers |= handlers_of(self._network, view)
        else:
            noted = self._about("methods", view)
            handlers = dict.fromkeys(noted[0][0].split() if noted else (), view)
        return [
            replace(served, method=m, handler=it) for m, it in (handlers or {ANY: view}).items()
        ]

    def rest_routes(self) -> Iterator[LinkedEndpoint]:
        network = self._network
        made: dict[Key | None, tuple[Module, Note]] = {
            network.key(module, note.router): (module, note)
            for module, note in network.notes("django", "router")
        }
        made |= {holder: made[value] for holder, value in network.same if value in made}
        rooted = set()
        for module, note in network.notes("django", "viewset"):
            viewset, router = network.symbol(module, note.term), network.key(module, note.router)
            if viewset is None or not any("ViewSet" in it for it in network.base_names(viewset)):
                continue
            prefix, style = network.texts(module, note)[0], GLUED | REGEX
            route = LinkedEndpoint("django", module, note.line, "GET", prefix, router, style=style)
            slash, name, own = "/", "", None
            if router in made:
                home, making = made[router]
                (slash, name), own = network.texts(home, making), network.symbol(home, making.term)
                names = [name, *(network.base_names(own) if own else ())]
                if router not in rooted and any(it.endswith("DefaultRouter") for it in names):
                    rooted.add(router)
                    yield replace(route, module=home, line=making.line, path="")
            yield from self._viewset(route, viewset, own, slash)

    def _viewset(
        self, route: LinkedEndpoint, viewset: Symbol, router: Symbol | None, slash: str
    ) -> Iterator[LinkedEndpoint]:
        network = self._network
        named = (network.member(viewset, it) for it in ("lookup_url_kwarg", "lookup_field"))
        lookup = next((it for it in map(network.constant, named) if it != HOLE), "pk")

        def served(method: str, is_detail: bool, handler: Symbol, tail: str = "") -> LinkedEndpoint:
            parts = (route.path, f"(?P<{lookup}>[^/.]+)" if is_detail else "", tail)
            path = "/".join(filter(None, parts))
            return replace(route, method=method, path=path and path + slash, handler=handler)

        added = [
            (method, detail == "true", action)
            for it in (network.lineage(router) if router else ())
            for method, detail, action in self._about("route", it)
        ]
        inherited = self._from_bases(viewset, _INHERITED_ACTIONS)
        for method, is_detail, action in (*_STANDARD, *added):
            if (member := network.member(viewset, action)) or action in inherited:
                yield served(method, is_detail, member or viewset)
        names = {
            name: None for it in network.lineage(viewset) for name in it.definition.members or ()
        }
        for name in names:
            member = network.member(viewset, name)
            found = [(it[0], name) for it in self._about("action", member)]
            found += [(it[0], it[1]) for it in self._about("mapped", member)]
            for methods, action in found:
                for _, detail, path in self._about("action", network.member(viewset, action)):
                    for method in methods.split():
                        yield served(method, detail == "true", member or viewset, path or action)
