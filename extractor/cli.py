"""`thrice-graph`: parse arguments, call one function, print. Each command imports its own code."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from thrice.extractor.errors import GraphError

if TYPE_CHECKING:
    from thrice.extractor.references import References

_COULD_NOT_BE_DONE = 2
_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Asking for the terminal's width would import shutil and three compressors on every run.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=100), **options)


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # Nearly everything lives until the end, so the collector would only rescan it.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        status: int = options.run(options)
    except GraphError as error:
        print(f"thrice-graph: {error}", file=sys.stderr)
        if options.json:
            _print_json({"error": str(error)})
        return _COULD_NOT_BE_DONE
    except BrokenPipeError:
        # The reader has seen enough. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if was_collecting:
            gc.freeze()
            gc.enable()
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="thrice-graph", description="A code graph of a repository.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    index = commands.add_parser("index", help="write facts, findings and a receipt to REPO/.thrice")
    index.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    index.add_argument("--json", action="store_true", help="print the receipt")
    index.set_defaults(run=_index)

    references = commands.add_parser("references", help="list every use of a symbol")
    references.add_argument("symbol", metavar="SYMBOL", help="a name, qualified name or path:name")
    references.add_argument("--repo", default=".", help="the repository (default: this folder)")
    references.add_argument("--limit", type=_count, metavar="N", help="show at most N lines")
    references.add_argument("--json", action="store_true", help="print one JSON document")
    references.set_defaults(run=_references)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f'"{text}" is not a count. Give 0 or more.')
    return int(text)


def _index(options: argparse.Namespace) -> int:
    from thrice.extractor.index import index

    receipt = index(options.repo)
    if options.json:
        _print_json(receipt)
    else:
        files = receipt.files
        _print(
            f"facts: {receipt.facts}, findings: {receipt.findings}\n"
            f"files: {files.parsed} parsed, {files.parsed_with_errors} parsed with errors,"
            f" {files.skipped} skipped; {receipt.cache.reused} came from the cache"
        )
    return 0


def _references(options: argparse.Namespace) -> int:
    from thrice.extractor.index import current_facts
    from thrice.extractor.references import SymbolError, find_references

    try:
        answer = find_references(current_facts(options.repo), options.symbol, options.limit)
    except SymbolError as error:
        print(f"thrice-graph: {error}", file=sys.stderr)
        for place in error.candidates:
            print(f"  {place.id}  ({place.symbol_kind}, line {place.line})", file=sys.stderr)
        if options.json:
            _print_json({"error": str(error), "candidates": error.candidates})
        return _COULD_NOT_BE_DONE
    if options.json:
        _print_json(answer)
    else:
        _print(_render_references(answer))
    return 0


def _render_references(answer: References) -> str:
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


def _print_json(document: object) -> None:
    from msgspec import json

    _print(json.encode(document).decode())


def _print(text: str) -> None:
    # UTF-8 whatever the locale, like the files.
    sys.stdout.buffer.write(text.encode() + b"\n")
    sys.stdout.buffer.flush()
