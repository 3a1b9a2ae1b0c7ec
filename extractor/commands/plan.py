"""`thrice-graph plan`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from msgspec.structs import replace

from thrice.extractor.commands import check
from thrice.extractor.commands.common import (
    COULD_NOT_BE_DONE,
    PASSED,
    count,
    print_result,
)
from thrice.extractor.commands.constraints import rule_lines
from thrice.extractor.commands.query import refuse_symbol
from thrice.extractor.indexing.index import Index, ask
from thrice.extractor.model.errors import GraphError
from thrice.extractor.plan.subjects import Plan, Planner
from thrice.extractor.queries.references import SymbolError
from thrice.extractor.support.console import print_errors

EXAMPLE = "thrice-graph plan src/billing Invoice.total --patch change.diff"

_ROWS_OF_TEXT = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "wanted", nargs="*", metavar="PATH|SYMBOL", help="a path from the root, or a symbol"
    )
    parser.add_argument("--repo", default=".", help="the repository (default: this folder)")
    parser.add_argument(
        "--patch", metavar="FILE", help="check a diff without applying it; - reads stdin"
    )
    check.add_fail_on(parser, default="all; only with --patch")
    parser.add_argument(
        "--depth", type=count, default=1, metavar="N", help="follow uses N steps (default: 1)"
    )
    parser.add_argument(
        "--limit",
        type=count,
        metavar="N",
        help=f"show at most N dependents (default: {_ROWS_OF_TEXT}, all with --json)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    if options.patch is None and (options.fail_on or not options.wanted):
        raise GraphError("plan needs a path, a symbol or --patch. --fail-on needs --patch.")
    try:
        plan = _plan(options)
    except SymbolError as error:
        return refuse_symbol(error, options)
    print_errors(plan.errors)
    print_result(options, plan, _render(plan))
    if plan.verdict:
        return check.EXIT_CODES[plan.verdict.status]
    return COULD_NOT_BE_DONE if plan.errors else PASSED


def _plan(options: Namespace) -> Plan:
    def plan(index: Index, paths: Sequence[str] = ()) -> Plan:
        planner = Planner(options.repo, index)
        subjects = [*map(planner.subject, options.wanted), *map(planner.path_subject, paths)]
        limit = _ROWS_OF_TEXT if options.limit is None and not options.json else options.limit
        return replace(planner.plan(subjects, options.depth, limit), errors=index.state.errors)

    if options.patch is None:
        return ask(options.repo, plan, quiet=True)
    from thrice.extractor.plan.dry_run import try_patch

    return try_patch(options.repo, options.patch, check.policies_of(options), plan)


def _render(plan: Plan) -> list[str]:
    lines = [
        f"{it.id}{' (does not exist yet)' * (it.kind == 'new_path')}:"
        f" in {', '.join(it.components) or 'no component'}"
        for it in plan.subjects
    ]
    lines.append(f"rules: {len(plan.rules)}")
    lines += [f"  {line}" for rule in plan.rules for line in rule_lines(rule)]
    shown = f", shown: {len(plan.dependents)}" if plan.truncated else ""
    lines.append(f"dependents: {plan.total_count}{shown}")
    lines += [
        f"  {it.file}:{it.line}{f' {it.inside()}'.rstrip()} uses {it.target}"
        for it in plan.dependents
    ]
    if plan.verdict:
        lines += ["with the patch:", *check.render(plan.verdict)]
    return lines
