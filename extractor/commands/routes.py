"""`thrice-graph routes`."""

from argparse import ArgumentParser, Namespace

from msgspec.structs import asdict

from thrice.extractor.commands.columns import columns
from thrice.extractor.commands.common import PASSED
from thrice.extractor.model.service_facts import RouteFact
from thrice.extractor.queries.view import with_view
from thrice.extractor.support.console import print_json, print_lines

EXAMPLE = "thrice-graph routes netbox"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    parser.add_argument("--tests", action="store_true", help="include the routes of tests")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    every = with_view(options.repo, lambda it: it.graph.routes())
    routes = [route for route in every if options.tests or not route.test]
    routes.sort(key=lambda it: (it.protocol != "http", it.protocol, it.path, it.method))
    if options.json:
        print_json([{k: v for k, v in asdict(it).items() if k != "kind"} for it in routes])
        return PASSED
    total = f"routes: {len(routes)}"
    if partial := sum(route.partial for route in routes):
        total += f", with part of the path unknown (?): {partial}"
    if possible := sum(route.possible for route in routes):
        total += f", one of several possible paths (~): {possible}"
    if len(every) > len(routes):
        total += f", left out in tests: {len(every) - len(routes)}"
    rows = [(it.method, _marked(it), f"{it.file}:{it.line}", it.handler or "") for it in routes]
    print_lines([*columns(rows), total])
    return PASSED


def _marked(route: RouteFact) -> str:
    return route.path + " ?" * route.partial + " ~" * route.possible
