"""`thrice-graph constraints`."""

import os
from argparse import ArgumentParser, Namespace

from msgspec import Struct

from thrice.extractor.commands.check import EXIT_CODES
from thrice.extractor.commands.common import FAILED, PASSED, print_result
from thrice.extractor.commands.index import add_allow_providers
from thrice.extractor.constraints.declarations import RuleFact
from thrice.extractor.constraints.loading import load_declarations, unread_pages
from thrice.extractor.gate.overview import Overview, nothing_declared, overview_of
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.gate.wording import witness_lines
from thrice.extractor.indexing.index import warn_of_providers
from thrice.extractor.indexing.output import require_folder
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.receipt import Mistake
from thrice.extractor.sources.config import read_config
from thrice.extractor.sources.inventory import take_inventory
from thrice.extractor.support.console import print_errors

EXAMPLE = "thrice-graph constraints lint ."


class Linted(Struct, frozen=True, kw_only=True):
    status: str
    files: list[str]
    mistakes: list[Mistake]


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [lint] [REPO] [--allow-providers] [--json]"
    # With nargs="?", a word that follows an option would be refused.
    for name, metavar, text in (
        ("first", "lint", "only look for mistakes in the declared rules"),
        ("second", "REPO", "the root folder of the repository (default: this folder)"),
    ):
        parser.add_argument(name, metavar=metavar, help=text).required = False
    add_allow_providers(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    if options.first == "lint":
        return _lint(options.second or ".", options)
    if options.second is not None:
        raise GraphError(f'"{options.first}" is not an action. Give `lint REPO`, or just REPO.')
    repo = options.first or "."
    snapshot = take_snapshot(repo, allow_providers=options.allow_providers)
    warn_of_providers(snapshot.receipt)
    overview = overview_of(snapshot)
    if not overview.rules and not overview.errors:
        raise nothing_declared(repo)
    print_errors(overview.errors)
    print_result(options, overview, _render(overview))
    return EXIT_CODES[overview.status]


def rule_lines(rule: RuleFact) -> list[str]:
    return [f"{rule.name} ({rule.file}:{rule.line}): {rule.summary()}", f"  because: {rule.reason}"]


def _lint(repo: str, options: Namespace) -> int:
    require_folder(repo)
    root = os.fsencode(repo)
    inventory = take_inventory(root)
    declared = load_declarations(root, inventory, read_config(root))
    mistakes = [*declared.mistakes, *unread_pages(root, inventory, declared)]
    if not declared.files and not mistakes:
        raise nothing_declared(repo)
    linted = Linted(status="fail" if mistakes else "pass", files=declared.files, mistakes=mistakes)
    total = (
        f"files: {len(declared.files)}, components: {len(declared.components)},"
        f" rules: {len(declared.rules)}, mistakes: {len(mistakes)}"
    )
    print_result(options, linted, [*map(str, mistakes), total])
    return FAILED if mistakes else PASSED


def _render(overview: Overview) -> list[str]:
    lines = []
    for rule in overview.rules:
        lines += rule_lines(rule)
        lines += [
            line for it in overview.breaches if it.rule == rule.name for line in witness_lines(it)
        ]
    total = f"rules: {len(overview.rules)}, breaches: {len(overview.breaches)}"
    if overview.unresolved_imports:
        total += f", unresolved imports that could not be judged: {overview.unresolved_imports}"
    return [*lines, total, overview.status]
