"""`thrice-graph baseline`."""

import os
from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.common import PASSED
from thrice.extractor.commands.index import add_allow_providers
from thrice.extractor.gate.baseline import BASELINE_FILE, baseline_of, write_document
from thrice.extractor.gate.snapshot import count_facts, take_snapshot
from thrice.extractor.indexing.index import warn_of_providers
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import print_json, print_lines

EXAMPLE = "thrice-graph baseline pin ."


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    add_place(actions.add_parser("pin", help="index the repository, and save its current state"))


def add_place(parser: ArgumentParser) -> None:
    """The arguments that `check` has too."""
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    parser.add_argument(
        "--baseline", metavar="FILE", help=f"the baseline file (default: REPO/{BASELINE_FILE})"
    )
    add_allow_providers(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def place_of(options: Namespace) -> str:
    place = str(options.baseline or os.path.join(options.repo, BASELINE_FILE))
    # A repository can bring such a link with it, and pinning would overwrite what it leads to.
    if not options.baseline and os.path.islink(place):
        raise GraphError(f"{place}: is a link. Move it away, or name its file with --baseline.")
    return place


def run(options: Namespace) -> int:
    snapshot = take_snapshot(options.repo, allow_providers=options.allow_providers)
    warn_of_providers(snapshot.receipt)
    if errors := snapshot.receipt.errors():
        raise GraphError("nothing was pinned. Fix this first:", *errors)
    baseline, path = baseline_of(snapshot), place_of(options)
    write_document(path, baseline)
    facts, findings = sum(map(count_facts, baseline.facts.values())), len(baseline.findings)
    shown = os.fsencode(path).decode(errors="backslashreplace")
    if options.json:
        print_json(
            {"baseline": shown, "snapshot_id": snapshot.id, "facts": facts, "findings": findings}
        )
    else:
        print_lines([f"pinned to {shown}", f"facts: {facts}, findings: {findings}"])
    return PASSED
