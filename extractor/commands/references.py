"""`thrice-graph references`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.query import add_query_arguments, answer
from thrice.extractor.queries.references import references_to

EXAMPLE = "thrice-graph references Session.send --repo requests"


def add_arguments(parser: ArgumentParser) -> None:
    add_query_arguments(parser)


def run(options: Namespace) -> int:
    return answer(options, references_to)
