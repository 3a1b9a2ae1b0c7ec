"""What every command shares: exit codes, types of argument, and the choice of text or JSON."""

import argparse
from typing import Final

from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import print_errors, print_json, print_lines
from thrice.extractor.support.urls import redacted

PASSED: Final = 0
FAILED: Final = 1
COULD_NOT_BE_DONE: Final = 2
NOT_COMPARABLE: Final = 3


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a count. Give 0 or more.')
    return int(text)


def print_result(options: argparse.Namespace, document: object, lines: list[str]) -> None:
    if options.json:
        print_json(document)
    else:
        print_lines(lines)


def print_failure(error: GraphError, options: argparse.Namespace, **more: object) -> None:
    print_errors(error.lines)
    if options.json:
        # A path from the command line need not be UTF-8, as JSON must be.
        message = str(error).encode(errors="backslashreplace").decode()
        print_json({**more, "error": redacted(message)})
