"""`thrice-graph endpoint`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from thrice.extractor.clusters.coverage import CallRow
from thrice.extractor.clusters.file import Service, load_cluster
from thrice.extractor.commands.columns import columns
from thrice.extractor.commands.common import PASSED, count
from thrice.extractor.endpoints.answer import Answer, Endpoint, follow
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import print_json, print_lines

EXAMPLE = "thrice-graph endpoint GET /api/items/42 --repo shop"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("method", metavar="METHOD", help="such as GET")
    parser.add_argument("url", metavar="URL", nargs="?", default="", help="a URL, path or pattern")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--repo", default=".", help="the repository (default: this folder)")
    where.add_argument("--cluster", metavar="FILE", help="look in all the services of a cluster")
    parser.add_argument("--depth", type=count, metavar="N", help="follow at most N steps")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    # "GET /a" in one argument is as good as in two.
    request = _shown(f"{options.method} {options.url}").strip()
    method, _, url = request.partition(" ")
    if not method.isalpha() or not url:
        raise GraphError(f'"{request}": give a method and a URL, as in `GET /items/42`.')
    if options.cluster is not None:
        services = load_cluster(options.cluster)
    else:
        name = _shown(os.path.basename(os.path.abspath(options.repo)))
        services = [Service(repo=options.repo, name=name)]
    answer = follow(services, method.upper(), url.strip(), options.depth)
    if options.json:
        print_json(answer)
    else:
        print_lines(_render(answer, has_services=options.cluster is not None))
    return PASSED


def _shown(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")


def _render(answer: Answer, *, has_services: bool) -> list[str]:
    number = len(answer.endpoints)
    lines = [f"routes that fit equally well: {number}"] if number > 1 else []
    for endpoint in answer.endpoints:
        lines += [*([""] if lines else []), *_lines(endpoint, has_services)]
    if answer.unresolved_calls:
        lines.append(f"calls whose route is not known: {answer.unresolved_calls}")
    return lines


def _lines(endpoint: Endpoint, has_services: bool) -> Iterator[str]:
    def place(it: Endpoint | CallRow) -> str:
        return f"{it.service}: " * has_services + f"{it.file}:{it.line}"

    yield f"{endpoint.method} {endpoint.path}  {place(endpoint)}"
    yield f"handler: {endpoint.handler or 'none that has a name in the sources'}"
    direct = [it for it in endpoint.calls if it.distance == 1]
    yield f"calls: {len(direct)} directly, {len(endpoint.calls)} in all"
    yield from (f"  {it.symbol}" + " (callback)" * (it.how == "callback") for it in direct)
    yield f"tables: {len({it.name for it in endpoint.tables})}"
    for table in endpoint.tables:
        yield f"  {table.name}  {table.model}"
        steps = [
            (it.how, it.target.rpartition(":")[2], f"{it.file}:{it.line}") for it in table.witness
        ]
        yield from (f"    {line}" for line in columns(steps))
    if endpoint.service_calls:
        yield f"service calls: {len(endpoint.service_calls)}"
    for it in endpoint.service_calls:
        target = f"{it.route.service} {it.route.path}" if it.route else it.resolution
        yield f"  {it.file}:{it.line}  {it.method} {it.url} -> {target}"
    yield f"callers: {len(endpoint.callers)}"
    yield from (f"  {place(it)}  {it.method} {it.url}" for it in endpoint.callers)
    if endpoint.cut_short:
        yield "the walk was cut short by --depth"
