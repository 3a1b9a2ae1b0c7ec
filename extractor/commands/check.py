"""`thrice-graph check`."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from thrice.extractor.commands.baseline import add_place, place_of
from thrice.extractor.commands.console import (
    FAILED,
    NOT_COMPARABLE,
    PASSED,
    print_json,
    print_text,
)
from thrice.extractor.gate.baseline import NotComparableError, read_baseline, write_document
from thrice.extractor.gate.check import Report, check
from thrice.extractor.gate.policies import POLICIES
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.gate.wording import describe

EXAMPLE = "thrice-graph check requests --fail-on cycles,layers"


def add_arguments(parser: ArgumentParser) -> None:
    add_place(parser)
    parser.add_argument(
        "--fail-on",
        type=_policies,
        action="extend",
        default=[],
        metavar="A,B",
        help=f"the regressions that fail the check: {', '.join(POLICIES)} (default: none)",
    )
    parser.add_argument("--sarif", metavar="FILE", help="also write the regressions as SARIF")


def _policies(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in POLICIES:
            raise ArgumentTypeError(f'"{name}" is no policy. Choose from {", ".join(POLICIES)}.')
    return names


def run(options: Namespace) -> int:
    try:
        baseline = read_baseline(place_of(options))
    except NotComparableError as error:
        print(f"thrice-graph: {error}", file=sys.stderr)
        if options.json:
            print_json({"status": "not_comparable", "error": str(error)})
        return NOT_COMPARABLE
    fail_on = tuple(name for name in POLICIES if name in options.fail_on)
    report = check(baseline, take_snapshot(options.repo), fail_on)
    if options.sarif:
        from thrice.extractor.gate.sarif import sarif_of

        write_document(options.sarif, sarif_of(report))
    try:
        if options.json:
            print_json(report)
        else:
            print_text(_render(report))
    except BrokenPipeError:
        # A reader that stops early must not turn a failed check into a pass.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return FAILED if report.status == "fail" else PASSED


def _render(report: Report) -> str:
    lines = []
    for regression in report.regressions:
        lines.append(f"{'error' if regression.fails else 'warning'}: {describe(regression)}")
        lines += [f"  {it.file}:{it.line} imports {it.target}" for it in regression.witness]
    policy = f"--fail-on {','.join(report.fail_on)}" if report.fail_on else "no --fail-on"
    return "\n".join(
        [
            *lines,
            f"facts: {report.facts_added} added, {report.facts_removed} removed;"
            f" files changed: {len(report.files)}",
            f"regressions: {len(report.regressions)}, mended: {len(report.mended)},"
            f" in the baseline: {report.baseline_findings}",
            f"{report.status} ({policy})",
        ]
    )
