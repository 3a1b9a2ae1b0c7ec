"""`thrice-graph index`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.common import COULD_NOT_BE_DONE, PASSED
from thrice.extractor.indexing.index import index, warn_of_providers
from thrice.extractor.support.console import print_errors, print_json, print_lines

EXAMPLE = "thrice-graph index ."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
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
    receipt = index(options.repo, allow_providers=options.allow_providers)
    warn_of_providers(receipt)
    print_errors(receipt.errors())
    if options.json:
        print_json(receipt)
    else:
        files = receipt.files
        print_lines(
            [
                f"facts: {receipt.facts}, findings: {receipt.findings}",
                f"files: {files.parsed} parsed, {files.parsed_with_errors} parsed with errors,"
                f" {files.skipped} skipped; {receipt.cache.reused} came from the cache",
            ]
        )
    return COULD_NOT_BE_DONE if receipt.errors() else PASSED
