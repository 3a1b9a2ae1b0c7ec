"""`thrice bisect`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from thrice.cli.comparing import change_symptoms
from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import FILE, JOB_OPTIONS, json_option, split_list, with_options
from thrice.cluster.options import Options
from thrice.results.graders.symptoms import Symptom
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.store.ceilings import load_ceilings
from thrice.results.store.sweeps import open_store
from thrice.results.support.text import parse_size

if TYPE_CHECKING:
    from thrice.cluster.workflows.bisect import Bisection


@click.command("bisect")
@click.option("--good", metavar="REVISION", required=True, help="A revision without the symptom.")
@click.option(
    "--bad",
    metavar="REVISION",
    default="HEAD",
    show_default=True,
    help="A revision with the symptom.",
)
@click.option(
    "--between",
    metavar="V1,V2",
    default="",
    help="Search these released versions, and not the git history.",
)
@click.option("--drift", is_flag=True, help="Look for drift: runs whose outputs differ.")
@change_symptoms
@click.option(
    "--heap-above", metavar="SIZE", type=parse_size, help="Look for a peak heap above this size."
)
@click.option(
    "--allocations-above",
    metavar="N",
    type=click.IntRange(1),
    help="Look for a cold run with more allocations than this.",
)
@click.option(
    "--instructions-above",
    metavar="N",
    type=click.IntRange(1),
    help="Look for a cold run with more instructions than this.",
)
@click.option("--ceilings", type=FILE, help="Look for a sweep that exceeds these ceilings.")
@with_options(*JOB_OPTIONS)
@json_option
def command(
    good: str,
    bad: str,
    between: str,
    drift: bool,
    loses: str | None,
    gains: str | None,
    heap_above: int | None,
    allocations_above: int | None,
    instructions_above: int | None,
    ceilings: Path | None,
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Find the first revision of a tool that shows a symptom.

    If no option names a symptom, it is any failure of the tool.

    \b
    thrice bisect --subject mytool.toml --repos flask --good v1.2 --loses route
    """
    from thrice.cluster.workflows.bisect import bisect

    symptom = Symptom(
        drift=drift,
        loses=loses,
        gains=gains,
        heap_above=heap_above,
        allocations_above=allocations_above,
        instructions_above=instructions_above,
        ceilings=load_ceilings(ceilings, open_store(options.store)) if ceilings else None,
    )
    options = options.counting() if instructions_above else options
    with watched() as display:
        found = bisect(good, bad, symptom, options, display, between=split_list(between))
    print_result(as_json, found, _blocks(found))
    return ExitCode.PASS if found.first_bad else ExitCode.ERROR


def _blocks(bisection: "Bisection") -> Iterator[Block]:
    yield Table(
        ("revision", "", "subject line", "why"),
        [
            (s.revision[:12], outcome(s.mark), s.title[:60], (s.reason or "").partition("\n")[0])
            for s in bisection.steps
        ],
    )
    titles = {step.revision: step.title for step in bisection.steps}
    if bisection.first_bad:
        yield Line(
            f"The first bad revision is {bisection.first_bad} {titles[bisection.first_bad]}", "bold"
        )
    else:
        yield Line("Skipped revisions hide the first bad one. It is one of:", "yellow")
        yield from (Line(f"  {revision} {titles[revision]}") for revision in bisection.candidates)
