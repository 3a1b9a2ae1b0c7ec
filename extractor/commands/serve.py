"""`thrice-graph serve`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.agents.root import enclosing_root
from thrice.extractor.commands.common import PASSED
from thrice.extractor.commands.mcp.tools import schemas
from thrice.extractor.indexing.output import require_folder
from thrice.extractor.support.console import print_json

EXAMPLE = "thrice-graph serve --repo requests"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--repo", default=".", help="the repository (default: the one that holds this folder)"
    )
    parser.add_argument(
        "--schemas", action="store_true", help="print the tools as JSON, and do not start"
    )
    # Standard output is the protocol's, even for an error.
    parser.set_defaults(json=False)


def run(options: Namespace) -> int:
    if options.schemas:
        print_json(schemas())
        return PASSED
    repo = enclosing_root() if options.repo == "." else options.repo
    require_folder(repo)
    from thrice.extractor.commands.mcp.server import serve

    serve(repo)
    return PASSED
