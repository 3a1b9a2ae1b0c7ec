"""`thrice-graph coverage`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.clusters.coverage import Coverage, measure
from thrice.extractor.clusters.file import load_cluster
from thrice.extractor.clusters.graph import write_graph
from thrice.extractor.clusters.members import gather
from thrice.extractor.commands.columns import columns
from thrice.extractor.commands.common import PASSED
from thrice.extractor.support.console import print_json, print_lines

_HEADINGS = ("service", "class", "routes", "detected", "resolved", "external", "unresolved")

EXAMPLE = "thrice-graph coverage cluster.toml"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("cluster", metavar="CLUSTER_FILE", help="the file that lists the services")
    parser.add_argument("--facts", metavar="FILE", help="also write all services' facts to FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    services = load_cluster(options.cluster)
    coverage = measure(gather(services))
    if options.facts is not None:
        write_graph(options.facts, services, coverage)
    if options.json:
        print_json(coverage)
    else:
        print_lines(_render(coverage))
    return PASSED


def _render(coverage: Coverage) -> list[str]:
    services = [
        (it.name, it.class_, it.routes, it.detected, it.resolved, it.external, it.unresolved)
        for it in coverage.services
    ]
    sections: dict[str, list[tuple[str, ...]]] = {
        "links": [
            (f"{it.source} -> {it.target}", it.protocol, f"calls: {it.calls}")
            for it in coverage.links
        ],
        "unresolved calls": [
            (it.service, f"{it.file}:{it.line}", it.reason or "", f"{it.method} {it.url}")
            for it in coverage.unresolved
        ],
        "blind spots": [
            (it.name, spot.reason, spot.name, f"files: {spot.files}")
            for it in coverage.services
            for spot in it.blind_spots
        ],
    }
    lines = columns([_HEADINGS, *services])
    for title, rows in sections.items():
        if rows:
            lines += ["", title, *(f"  {line}" for line in columns(rows))]
    return lines
