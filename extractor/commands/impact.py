"""`thrice-graph impact`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from thrice.extractor.commands.query import add_query_arguments, answer
from thrice.extractor.queries.impact import DEFAULT_DEPTH, impact_of

EXAMPLE = "thrice-graph impact Session.send --repo requests --depth 2"


def add_arguments(parser: ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.add_argument(
        "--depth",
        type=_depth,
        default=DEFAULT_DEPTH,
        metavar="N",
        help=f"follow uses this many steps (default: {DEFAULT_DEPTH})",
    )


def _depth(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f'"{text}" is not a depth. Give 1 or more.')
    return int(text)


def run(options: Namespace) -> int:
    return answer(options, lambda view, symbol: impact_of(view, symbol, options.depth))
