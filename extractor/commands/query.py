"""What `references`, `impact` and `rename-plan` share: their arguments, and how they answer."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from thrice.extractor.commands.common import COULD_NOT_BE_DONE, PASSED, count, print_failure
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.answers import Answer
from thrice.extractor.queries.budget import DEFAULT_TOKENS, JSON, TEXT, shortened
from thrice.extractor.queries.references import SymbolError, symbol_in
from thrice.extractor.queries.text import lines_of
from thrice.extractor.queries.view import View, with_view
from thrice.extractor.support.console import print_json, print_lines, print_to_stderr


def add_query_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="a name, qualified name, path:name or id")
    parser.add_argument("--repo", default=".", help="the repository (default: this folder)")
    parser.add_argument("--limit", type=count, metavar="N", help="show at most N rows")
    parser.add_argument(
        "--budget",
        type=count,
        metavar="TOKENS",
        help=f"limit the tokens printed; 0 for all (default: {DEFAULT_TOKENS}, 0 with --json)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def answer(options: Namespace, ask: Callable[[View, SymbolFact], Answer]) -> int:
    try:
        whole = with_view(options.repo, lambda it: ask(it, symbol_in(it.graph, options.symbol)))
    except SymbolError as error:
        return refuse_symbol(error, options)
    form, usual = (JSON, 0) if options.json else (TEXT, DEFAULT_TOKENS)
    budget = usual if options.budget is None else options.budget
    found = shortened(whole, options.limit, budget, form)
    if options.json:
        print_json(found)
    else:
        print_lines(lines_of(found))
    return PASSED


def refuse_symbol(error: SymbolError, options: Namespace) -> int:
    print_failure(error, options, candidates=error.candidates)
    for place in error.candidates:
        print_to_stderr([f"  {place.id}  ({place.symbol_kind}, line {place.line})"])
    return COULD_NOT_BE_DONE
