"""Link a repository's wiring into `route`, `service_call` and `table` facts."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.referents import Module
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model.facts import Fact
from thrice.extractor.model.receipt import FrameworkFailure
from thrice.extractor.model.service_facts import RouteFact, ServiceCallFact, TableFact
from thrice.extractor.reading.frameworks.records import ABSOLUTE, ANY, POSSIBLE, SCHEMA, TRIMMED
from thrice.extractor.services.calls import outbound
from thrice.extractor.services.hooks import Hooks, run_hooks
from thrice.extractor.services.matching import Match, Matcher, Offer, address_of, rpc_name
from thrice.extractor.services.mounts import Mounts
from thrice.extractor.services.network import (
    LinkedCall,
    LinkedEndpoint,
    Network,
    is_test,
    without_parameters,
)
from thrice.extractor.services.paths import HOLE, SHOWN_HOLE, join, spell
from thrice.extractor.support.urls import redacted


def facts_by_file(
    repository: Repository, linker: Linker, hooks: Hooks, failures: list[FrameworkFailure]
) -> dict[str, list[Fact]]:
    network = Network(repository, linker)
    harmed = run_hooks(network, hooks, failures)
    mounts = Mounts(network)
    routes = _with_packages(
        _once(
            route
            for served in network.endpoints
            for route in _routes(served, mounts, served.module.language.folder in harmed)
        )
    )
    calls = _calls(outbound(network, mounts), routes)
    found: dict[str, list[Fact]] = {}
    for fact in dict.fromkeys([*routes, *calls, *_tables(network)]):
        found.setdefault(fact.file, []).append(fact)
    return found


def _place(module: Module, line: int) -> tuple[str, str, int]:
    return module.reading.dialect or module.language.name, module.path, line


def _routes(served: LinkedEndpoint, mounts: Mounts, is_harmed: bool) -> Iterator[RouteFact]:
    framework, style, test = served.framework, served.style, is_test(served.module)
    if not framework:
        base = mounts.base(served.router)
        if base is None or base[0].is_client:
            return
        framework = base[0].framework
    if HOLE in served.path and not served.path.strip(f"{HOLE}/"):
        return
    own = spell(served.path, style).replace(HOLE, SHOWN_HOLE)
    prefixes = {"": False} if style & ABSOLUTE else mounts.prefixes(served.router, test)
    for prefix, is_possible in prefixes.items():
        path = join(served.context, join(prefix, own, style))
        is_partial = HOLE in path or SHOWN_HOLE in path or is_harmed
        path = path.replace(HOLE, "")
        if served.protocol != "graphql":
            path = re.sub("//+", "/", f"/{path.rstrip('/') if style & TRIMMED else path}")
        yield RouteFact(
            "route",
            *_place(served.module, served.line),
            served.method,
            redacted(path.replace("{*", "{")),
            served.protocol,
            framework,
            served.handler.id if served.handler else None,
            "{*" in path,
            is_partial,
            bool(style & SCHEMA),
            test,
            is_possible or bool(style & POSSIBLE),
        )


def _once(routes: Iterable[RouteFact]) -> list[RouteFact]:
    """Each path of a declaration once. It is only `possible` if it has rivals and no sure way."""
    paths: defaultdict[tuple[object, ...], dict[str, RouteFact]] = defaultdict(dict)
    for it in routes:
        own = paths[it.file, it.line, it.method, it.handler, it.framework, it.schema]
        before = own.setdefault(it.path, it)
        partial, possible = before.partial or it.partial, before.possible and it.possible
        own[it.path] = replace(it, partial=partial, possible=possible)
    return [
        replace(it, possible=False) if len(own) == 1 else it
        for own in paths.values()
        for it in own.values()
    ]


def _with_packages(routes: list[RouteFact]) -> list[RouteFact]:
    """Code seldom names a gRPC service's package, but its schema does."""
    declared: defaultdict[str, set[str]] = defaultdict(set)
    for route in routes:
        if route.protocol == "grpc" and route.schema:
            declared[rpc_name(route.path)[1]].add(route.path)
    for number, route in enumerate(routes):
        if route.protocol == "grpc" and not route.schema:
            package, name = rpc_name(route.path)
            if not package and len(declared[name]) == 1:
                routes[number] = replace(route, path=min(declared[name]))
    return routes


def _calls(calls: Iterable[LinkedCall], routes: list[RouteFact]) -> Iterator[ServiceCallFact]:
    matcher = None
    for call in calls:
        matcher = matcher or Matcher(Offer("", route) for route in routes)
        url = re.sub(f"{HOLE}+", SHOWN_HOLE, without_parameters(call.url))
        fact = ServiceCallFact(
            "service_call",
            *_place(call.module, call.line),
            call.method.upper() if call.method.isalpha() else ANY,
            redacted(url),
            call.protocol,
            call.framework,
            call.source,
            "external",
            test=is_test(call.module),
        )
        is_external = call.protocol == "http" and address_of(url).is_public
        yield fact if is_external else _resolved(fact, matcher)


def _resolved(call: ServiceCallFact, matcher: Matcher) -> ServiceCallFact:
    def is_visible(offer: Offer) -> bool:
        return not offer.route.test or offer.route.file == call.file

    found = matcher.find(call.protocol, call.method, call.url, is_visible)
    if not isinstance(found, Match):
        return replace(call, resolution="unresolved", reason=found)
    route = found.offer.route
    return replace(
        call,
        resolution="resolved",
        route=f"{route.method} {route.path}",
        route_file=route.file,
        handler=route.handler,
        match=found.how,
    )


def _tables(network: Network) -> Iterator[TableFact]:
    defined: defaultdict[str, list[str]] = defaultdict(list)
    for module in network.linker.modules.values() if network.tables else ():
        for it in module.reading.definitions:
            if it.sites and it.sites[0][0] == "table":
                defined[it.name.rpartition(".")[2].lower()].append(f"{module.path}:{it.path}")
    for mapped in network.tables:
        if mapped.table and HOLE not in mapped.table:
            model, name = mapped.model, mapped.table
            shared = {
                it: len(os.path.commonpath([it, model.id]))
                for it in defined.get(name.rpartition(".")[2].lower(), ())
            }
            yield TableFact(
                "table",
                *_place(model.module, model.definition.sites[0][1]),
                name,
                model.id,
                mapped.framework,
                max(shared, key=shared.__getitem__, default=None),
                is_test(model.module),
            )
