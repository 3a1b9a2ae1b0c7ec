"""`thrice-graph index`."""

import os
from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.common import COULD_NOT_BE_DONE, PASSED
from thrice.extractor.indexing.index import INDEXING, with_index
from thrice.extractor.indexing.options import Work
from thrice.extractor.indexing.state import Counts
from thrice.extractor.support.console import print_errors, print_json, print_lines, warn

EXAMPLE = "thrice-graph index ."

_RELINK = "THRICE_GRAPH_RELINK"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    parser.add_argument(
        "--relink",
        action="store_true",
        default=os.environ.get(_RELINK) == "1",
        help=f"link every file again, even if nothing has changed (also with {_RELINK}=1)",
    )
    add_allow_providers(parser)
    parser.add_argument("--json", action="store_true", help="print the receipt")


def add_allow_providers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-providers",
        action="store_true",
        default=None,
        help="run the programs that the repository's config names, with your rights",
    )


def run(options: Namespace) -> int:
    wanted = INDEXING._replace(relink=options.relink, allow_providers=options.allow_providers)
    state, work, receipt = with_index(
        options.repo, lambda it: (it.state, it.work, it.receipt() if options.json else None), wanted
    )
    for text in state.unrun_providers:
        warn(text)
    print_errors(state.errors)
    if receipt:
        print_json(receipt)
    else:
        print_lines(_summary(Counts(*state.counts), work))
    return COULD_NOT_BE_DONE if state.errors else PASSED


def _summary(counts: Counts, work: Work) -> list[str]:
    return [
        f"facts: {counts.facts}, findings: {counts.findings}",
        f"files: {counts.parsed} parsed, {counts.parsed_with_errors} parsed with errors,"
        f" {counts.skipped} skipped; {counts.sources - work.read} came from the cache",
    ]
