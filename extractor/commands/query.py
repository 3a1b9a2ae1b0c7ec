"""What `references`, `impact` and `rename-plan` share: their arguments, and how they answer."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from thrice.extractor.commands.console import (
    COULD_NOT_BE_DONE,
    PASSED,
    count,
    print_json,
    print_text,
)
from thrice.extractor.facts import SymbolFact
from thrice.extractor.queries.answers import Answer
from thrice.extractor.queries.budget import DEFAULT_TOKENS, JSON, TEXT, shortened
from thrice.extractor.queries.workspace import View, current_view
from thrice.extractor.references import SymbolError, symbol_in


def add_query_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="a name, qualified name, path:name or id")
    parser.add_argument("--repo", default=".", help="the repository (default: this folder)")
    parser.add_argument("--limit", type=count, metavar="N", help="show at most N rows")
    parser.add_argument(
        "--budget",
        type=count,
        metavar="TOKENS",
        help=f"print at most this many; 0 for no bound (default: {DEFAULT_TOKENS}, 0 with --json)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def answer(options: Namespace, ask: Callable[[View, SymbolFact], Answer]) -> int:
    view = current_view(options.repo)
    try:
        symbol = symbol_in(view.graph, options.symbol)
    except SymbolError as error:
        return refuse_symbol(error, options)
    form, usual = (JSON, 0) if options.json else (TEXT, DEFAULT_TOKENS)
    budget = usual if options.budget is None else options.budget
    print_text(form.render(shortened(ask(view, symbol), options.limit, budget, form)))
    return PASSED


def refuse_symbol(error: SymbolError, options: Namespace) -> int:
    print(f"thrice-graph: {error}", file=sys.stderr)
    for place in error.candidates:
        print(f"  {place.id}  ({place.symbol_kind}, line {place.line})", file=sys.stderr)
    if options.json:
        print_json({"error": str(error), "candidates": error.candidates})
    return COULD_NOT_BE_DONE
