"""`thrice-graph rename-plan`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.query import add_query_arguments, answer
from thrice.extractor.queries.rename import plan_rename

EXAMPLE = "thrice-graph rename-plan Session.send --repo requests"


def add_arguments(parser: ArgumentParser) -> None:
    add_query_arguments(parser)


def run(options: Namespace) -> int:
    return answer(options, lambda view, symbol: plan_rename(view.graph, view.texts, symbol))
