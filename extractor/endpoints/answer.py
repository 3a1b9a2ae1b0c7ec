"""The answer of `endpoint`. Its keys are public: docs/graph/endpoint.md describes them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Final

from msgspec import Struct

from thrice.extractor.clusters.coverage import CallRow, measure
from thrice.extractor.clusters.file import Service
from thrice.extractor.clusters.members import gather
from thrice.extractor.endpoints.request import routes_for
from thrice.extractor.endpoints.walk import Reach, Walk
from thrice.extractor.indexing.index import current_facts
from thrice.extractor.services.call_graph import CALLABLE, Graph
from thrice.extractor.services.conventions import WalkStep
from thrice.extractor.services.matching import Offer

ENDPOINT_VERSION: Final = 1


class Called(Struct, frozen=True):
    symbol: str
    distance: int
    source: str
    how: str
    file: str
    line: int


class Table(Struct, frozen=True, kw_only=True):
    name: str
    model: str
    table: str | None
    witness: tuple[WalkStep, ...]


class Endpoint(Struct, frozen=True, kw_only=True):
    service: str
    method: str
    path: str
    file: str
    line: int
    framework: str
    handler: str | None
    calls: list[Called]
    tables: list[Table]
    service_calls: list[CallRow]
    callers: list[CallRow]
    cut_short: bool


class Answer(Struct, frozen=True, kw_only=True):
    schema_version: int
    endpoints: list[Endpoint]
    # Calls whose route is not known. Some may be callers.
    unresolved_calls: int


def follow(services: Sequence[Service], method: str, url: str, depth: int | None) -> Answer:
    members = gather(services)
    offers, coverage = routes_for(members, method, url), measure(members)
    rows = [*coverage.resolved, *coverage.external, *coverage.unresolved]
    repos = {it.name: it.repo for it in services}

    @cache
    def graph_of(repo: str) -> Graph:
        return Graph(repo, current_facts(repo))

    def endpoint(offer: Offer) -> Endpoint:
        repo = repos[offer.service]
        outgoing = [it for it in rows if repos[it.service] == repo]
        callers = [it for it in coverage.resolved if _goes_to(it, offer)]
        return _endpoint(offer, graph_of(repo), depth, outgoing, callers)

    return Answer(
        schema_version=ENDPOINT_VERSION,
        endpoints=list(map(endpoint, offers)),
        unresolved_calls=len(coverage.unresolved),
    )


def _goes_to(call: CallRow, offer: Offer) -> bool:
    target, route = call.route, offer.route
    asked = (offer.service, route.method, route.path)
    return target is not None and (target.service, target.method, target.path) == asked


def _endpoint(
    offer: Offer, graph: Graph, depth: int | None, outgoing: list[CallRow], callers: list[CallRow]
) -> Endpoint:
    route, reach = offer.route, Reach(symbols={}, models={}, cut_short=False)
    if handler := graph.symbols.get(route.handler or ""):
        reach = Walk(graph, handler, route.method).reach(depth)
    calls = []
    for symbol, path in reach.symbols.items():
        chain = [it.target for it in path if graph.symbols[it.target].symbol_kind in CALLABLE]
        if chain[-1:] == [symbol]:
            source, last = [route.handler or "", *chain][-2], path[-1]
            calls.append(Called(symbol, len(chain), source, last.how, last.file, last.line))
    tables = [
        Table(name=graph.tables[it].name, model=it, table=graph.tables[it].table, witness=witness)
        for it, witness in reach.models.items()
    ]
    return Endpoint(
        service=offer.service,
        method=route.method,
        path=route.path,
        file=route.file,
        line=route.line,
        framework=route.framework,
        handler=route.handler,
        calls=sorted(calls, key=lambda it: it.distance),
        tables=sorted(tables, key=lambda it: (len(it.witness), it.name, it.model)),
        service_calls=[it for it in outgoing if it.caller in reach.symbols],
        callers=callers,
        cut_short=reach.cut_short,
    )
