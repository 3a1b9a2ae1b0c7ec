"""`thrice-graph references`."""

import sys
from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.console import (
    COULD_NOT_BE_DONE,
    PASSED,
    count,
    print_json,
    print_text,
)
from thrice.extractor.index import current_facts
from thrice.extractor.references import References, SymbolError, find_references


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("symbol", metavar="SYMBOL", help="a name, qualified name or path:name")
    parser.add_argument("--repo", default=".", help="the repository (default: this folder)")
    parser.add_argument("--limit", type=count, metavar="N", help="show at most N lines")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    try:
        answer = find_references(current_facts(options.repo), options.symbol, options.limit)
    except SymbolError as error:
        print(f"thrice-graph: {error}", file=sys.stderr)
        for place in error.candidates:
            print(f"  {place.id}  ({place.symbol_kind}, line {place.line})", file=sys.stderr)
        if options.json:
            print_json({"error": str(error), "candidates": error.candidates})
        return COULD_NOT_BE_DONE
    if options.json:
        print_json(answer)
    else:
        print_text(_render(answer))
    return PASSED


def _render(answer: References) -> str:
    symbol = answer.symbol
    lines = [f"{symbol.id} ({symbol.symbol_kind}, line {symbol.line})"]
    file = None
    for row in answer.references:
        if row.file != file:
            file = row.file
            lines.append(file)
        inside = row.source[len(row.file) + 1 :]
        lines.append(f"  {row.line} {','.join(row.kinds)}" + (f" in {inside}" if inside else ""))
    total = f"references: {answer.total_count}"
    if answer.truncated:
        total += f", shown: {len(answer.references)}"
    if answer.unresolved_count:
        total += f", unresolved uses of the same name: {answer.unresolved_count}"
    return "\n".join([*lines, total])
