"""`thrice-graph check`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Final

from thrice.extractor.commands.baseline import add_place, place_of
from thrice.extractor.commands.common import (
    COULD_NOT_BE_DONE,
    FAILED,
    NOT_COMPARABLE,
    PASSED,
    print_failure,
    print_result,
)
from thrice.extractor.gate.baseline import NotComparableError, read_baseline, write_document
from thrice.extractor.gate.check import Report, check
from thrice.extractor.gate.policies import POLICIES
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.gate.wording import describe, witness_lines
from thrice.extractor.indexing.index import warn_of_providers
from thrice.extractor.support.console import print_errors

EXAMPLE = "thrice-graph check . --fail-on cycles,constraints"

EXIT_CODES: Final = {
    "pass": PASSED,
    "fail": FAILED,
    "error": COULD_NOT_BE_DONE,
    "not_comparable": NOT_COMPARABLE,
}


def add_arguments(parser: ArgumentParser) -> None:
    add_place(parser)
    add_fail_on(parser, default="none")
    parser.add_argument("--sarif", metavar="FILE", help="also write the regressions as SARIF")


def add_fail_on(parser: ArgumentParser, *, default: str) -> None:
    parser.add_argument(
        "--fail-on",
        type=_policies,
        action="extend",
        default=[],
        metavar="A,B",
        help=f"the regressions that fail the check: {', '.join(POLICIES)} (default: {default})",
    )


def policies_of(options: Namespace) -> tuple[str, ...]:
    return tuple(name for name in POLICIES if name in options.fail_on)


def _policies(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in POLICIES:
            raise ArgumentTypeError(f'"{name}" is not a policy. Choose from {", ".join(POLICIES)}.')
    return names


def run(options: Namespace) -> int:
    try:
        baseline = read_baseline(place_of(options))
        snapshot = take_snapshot(options.repo, allow_providers=options.allow_providers)
        warn_of_providers(snapshot.receipt)
        report = check(baseline, snapshot, policies_of(options))
    except NotComparableError as error:
        print_failure(error, options, status="not_comparable")
        return NOT_COMPARABLE
    if options.sarif and report.status in ("pass", "fail"):
        from thrice.extractor.gate.sarif import sarif_of

        write_document(options.sarif, sarif_of(report))
    print_errors([*report.errors])
    print_result(options, report, render(report))
    return EXIT_CODES[report.status]


def render(report: Report) -> list[str]:
    lines = []
    for regression in report.regressions:
        lines.append(f"{'error' if regression.fails else 'warning'}: {describe(regression)}")
        lines += witness_lines(regression)
    lines += [
        f'warning: Rule "{it.rule}" was {it.change}, so it is not graded.'
        f" Breaches now: {it.breaches}. To accept the change, pin the baseline again."
        for it in report.rule_changes
    ]
    lines += [f"warning: {it} To accept that, pin the baseline again." for it in report.unchecked]
    policy = f"--fail-on {','.join(report.fail_on)}" if report.fail_on else "no --fail-on"
    return [
        *lines,
        f"facts: {report.facts_added} added, {report.facts_removed} removed;"
        f" files changed: {len(report.files)}",
        f"regressions: {len(report.regressions)}, mended: {len(report.mended)},"
        f" in the baseline: {report.baseline_findings}",
        f"{report.status.replace('_', ' ')} ({policy})",
    ]
