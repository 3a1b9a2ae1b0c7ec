"""`thrice-graph index`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.console import PASSED, print_json, print_text
from thrice.extractor.index import index

EXAMPLE = "thrice-graph index requests"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    parser.add_argument("--json", action="store_true", help="print the receipt")


def run(options: Namespace) -> int:
    receipt = index(options.repo)
    if options.json:
        print_json(receipt)
    else:
        files = receipt.files
        print_text(
            f"facts: {receipt.facts}, findings: {receipt.findings}\n"
            f"files: {files.parsed} parsed, {files.parsed_with_errors} parsed with errors,"
            f" {files.skipped} skipped; {receipt.cache.reused} came from the cache"
        )
    return PASSED
