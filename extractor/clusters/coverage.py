"""Link each service's calls to the routes of all, and say how much of that could be done."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Final, Literal

from msgspec import Struct

from thrice.extractor.clusters.file import Service
from thrice.extractor.clusters.members import BlindSpot, Member
from thrice.extractor.model.facts import Resolution
from thrice.extractor.model.service_facts import Reason, ServiceCallFact
from thrice.extractor.services.matching import Match, Matcher, Offer, address_of
from thrice.extractor.services.paths import HOLE, SHOWN_HOLE

COVERAGE_VERSION: Final = 1

_THIS_MACHINE = ("", "localhost", "127.0.0.1", "0.0.0.0")


class Target(Struct, frozen=True, kw_only=True):
    service: str
    method: str
    path: str
    file: str
    line: int
    handler: str | None
    match: str


class CallRow(Struct, frozen=True, kw_only=True, omit_defaults=True):
    service: str
    file: str
    line: int
    caller: str
    protocol: str
    method: str
    url: str
    resolution: Resolution
    reason: Reason | None = None
    route: Target | None = None


class ServiceRow(Struct, frozen=True, kw_only=True, rename={"class_": "class"}):
    name: str
    class_: Literal["connected", "isolated", "coverage_gap"]
    routes: int
    detected: int
    resolved: int
    external: int
    unresolved: int
    depends_on: list[str]
    used_by: list[str]
    blind_spots: list[BlindSpot]


class Link(Struct, frozen=True, kw_only=True):
    source: str
    target: str
    protocol: str
    calls: int


class Coverage(Struct, frozen=True, kw_only=True):
    schema_version: int
    services: list[ServiceRow]
    links: list[Link]
    resolved: list[CallRow]
    external: list[CallRow]
    unresolved: list[CallRow]


def measure(members: Sequence[Member]) -> Coverage:
    joined = _Joined(members)
    rows = [joined.row(it.service.name, call) for it in members for call in it.calls]
    counts = Counter(
        (row.service, row.route.service, row.protocol)
        for row in rows
        if row.route is not None and row.route.service != row.service
    )
    links = [
        Link(source=source, target=target, protocol=protocol, calls=count)
        for (source, target, protocol), count in sorted(counts.items())
    ]
    return Coverage(
        schema_version=COVERAGE_VERSION,
        services=[_summary(member, rows, links) for member in members],
        links=links,
        resolved=[row for row in rows if row.resolution == "resolved"],
        external=[row for row in rows if row.resolution == "external"],
        unresolved=[row for row in rows if row.resolution == "unresolved"],
    )


def _summary(member: Member, rows: Sequence[CallRow], links: Sequence[Link]) -> ServiceRow:
    name = member.service.name
    counts = Counter(row.resolution for row in rows if row.service == name)
    depends_on = sorted({link.target for link in links if link.source == name})
    is_unsure = counts["unresolved"] or member.blind_spots
    return ServiceRow(
        name=name,
        class_="connected" if depends_on else "coverage_gap" if is_unsure else "isolated",
        routes=sum(not route.schema for route in member.routes),
        detected=counts.total(),
        resolved=counts["resolved"],
        external=counts["external"],
        unresolved=counts["unresolved"],
        depends_on=depends_on,
        used_by=sorted({link.source for link in links if link.target == name}),
        blind_spots=member.blind_spots,
    )


class _Joined:
    def __init__(self, members: Sequence[Member]) -> None:
        self._services = [member.service for member in members]
        self._matcher = Matcher(
            Offer(member.service.name, route) for member in members for route in member.routes
        )

    def row(self, service: str, call: ServiceCallFact) -> CallRow:
        found = self._find(service, call)
        target = None
        if isinstance(found, Match):
            route = found.offer.route
            target = Target(
                service=found.offer.service,
                method=route.method,
                path=route.path,
                file=route.file,
                line=route.line,
                handler=route.handler,
                match=found.how,
            )
        return CallRow(
            service=service,
            file=call.file,
            line=call.line,
            caller=call.caller,
            protocol=call.protocol,
            method=call.method,
            url=call.url,
            resolution="resolved" if target else "unresolved" if found else "external",
            reason=None if isinstance(found, Match) else found,
            route=target,
        )

    def _find(self, caller: str, call: ServiceCallFact) -> Match | Reason | None:
        """None for a call that leaves the cluster."""
        is_http = call.protocol == "http"
        named, url = addressed(self._services, call.url) if is_http else ([], call.url)
        if not named and call.resolution == "external":
            return None

        def among(services: Sequence[str], *, schemas: bool) -> Match | Reason:
            return self._matcher.find(
                call.protocol,
                call.method,
                url,
                lambda it: it.service in services and (schemas or not it.route.schema),
            )

        everyone = named or [service.name for service in self._services]
        others = [name for name in everyone if name != caller]
        found = among(everyone, schemas=False)
        if found == "ambiguous" and caller in everyone:
            # A path alone goes to where the page came from. Any other URL goes elsewhere.
            is_relative = is_http and url.startswith("/")
            nearer = among([caller] if is_relative else others, schemas=False)
            found = nearer if isinstance(nearer, Match) else found
        if found == "no_route":
            # Clients carry copies of schemas too, and a gRPC schema never says who serves it.
            described = among(others, schemas=True)
            if isinstance(described, Match) and call.protocol != "grpc":
                return described
            if among(everyone, schemas=True) != "no_route":
                return "no_server"
        return found


def addressed(services: Sequence[Service], url: str) -> tuple[list[str], str]:
    """The services that a URL's base or host names, and the URL as they see it."""
    address = address_of(url)
    bases = [(address_of(it), s.name) for s in services for it in s.base_urls]
    for base, name in sorted(bases, key=lambda it: -len(it[0].segments)):
        size = len(base.segments)
        if base.host and address.host:
            is_there = base.host in (address.host, address.name)
        else:
            is_there = size > 0 and not address.is_public
        if is_there and address.segments[:size] == base.segments:
            rest = "/".join(address.segments[size:]).replace(HOLE, SHOWN_HOLE)
            return [name], f"/{rest}"
    spellings = {address.host, address.name}
    named = [it.name for it in services if spellings & {h.lower() for h in it.hosts}]
    if not named and not address.is_public and address.name not in _THIS_MACHINE:
        label = address.name.partition(".")[0]
        named = [it.name for it in services if it.name.lower() == label]
    return named, url
