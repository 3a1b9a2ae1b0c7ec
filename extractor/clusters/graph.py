"""The facts of all of a cluster's services in one file, with calls linked across them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct, json

from thrice.extractor.clusters.coverage import CallRow, Coverage
from thrice.extractor.clusters.file import Service, owner_of
from thrice.extractor.indexing.index import current_facts
from thrice.extractor.model.errors import GraphError

_RESOLVED_KEYS = ("reason", "route", "route_file", "handler", "match")


class _Head(Struct, frozen=True, gc=False):
    kind: str
    file: str
    test: bool = False


def write_graph(path: str, services: Sequence[Service], coverage: Coverage) -> None:
    try:
        with open(path, "wb") as stream:
            stream.writelines(_lines(services, coverage))
    except OSError as error:
        raise GraphError(f"{path}: {error.strerror}. Name a file that can be written.") from error


def _lines(services: Sequence[Service], coverage: Coverage) -> Iterator[bytes]:
    rows = {
        (row.service, row.file, row.line, row.method, row.url): row
        for row in (*coverage.resolved, *coverage.external, *coverage.unresolved)
    }
    head_of = json.Decoder(_Head).decode
    for repo in dict.fromkeys(service.repo for service in services):
        file, owner = "", None
        for line in current_facts(repo).splitlines():
            head = head_of(line)
            if head.file != file:
                file, owner = head.file, owner_of(services, repo, head.file)
            if owner is None:
                continue
            if head.kind == "service_call" and not head.test:
                fact = json.decode(line)
                row = rows.get((owner.name, file, fact["line"], fact["method"], fact["url"]))
                line = line if row is None else _relinked(fact, row)
            yield b'%b,"service":%b}\n' % (line[:-1], json.encode(owner.name))


def _relinked(fact: dict[str, object], row: CallRow) -> bytes:
    fact = {key: value for key, value in fact.items() if key not in _RESOLVED_KEYS}
    fact |= {"resolution": row.resolution, "reason": row.reason}
    if route := row.route:
        fact |= {"route": f"{route.method} {route.path}", "route_file": route.file}
        fact |= {"handler": route.handler, "match": route.match, "route_service": route.service}
    return json.encode({key: value for key, value in fact.items() if value is not None})
