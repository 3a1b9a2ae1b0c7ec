"""`thrice ab`."""

from pathlib import Path

import click

from thrice.cli.comparing import Thresholds, able_to_judge, fail_above_option
from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import (
    JOB_OPTIONS,
    accept_option,
    json_option,
    markdown_option,
    with_options,
)
from thrice.cluster.options import Options
from thrice.results.records.accepted import read_accepted
from thrice.results.records.sweep import ExitCode
from thrice.results.store.sweeps import open_store


@click.command("ab")
@click.argument("a", metavar="SUBJECT")
@click.argument("b", metavar="SUBJECT")
@click.option(
    "--rounds",
    type=click.IntRange(2),
    default=6,
    metavar="N",
    envvar="THRICE_ROUNDS",
    show_default=True,
    help="How often to run each build. More rounds give narrower confidence intervals.",
)
@click.option("--profile", is_flag=True, help="Name the functions that allocate or execute more.")
@accept_option
@fail_above_option
@with_options(*(name for name in JOB_OPTIONS if name != "subject"))
@markdown_option
@json_option
def command(
    a: str,
    b: str,
    rounds: int,
    profile: bool,
    accept: Path | None,
    fail_above: Thresholds,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Run an old build and a new one in turns, and compare their time, memory and output.

    \b
    thrice ab mytool.toml@main mytool.toml --repos requests
    """
    from thrice.cluster.workflows.ab import run_ab
    from thrice.results.graders import ab as grader
    from thrice.results.report.ab import ab_blocks

    accepted = read_accepted(accept) if accept else ()
    options = able_to_judge(options, fail_above, is_timed=True)
    with watched() as display:
        sweeps = run_ab(a, b, options, display, rounds=rounds, profile=profile)
    result = grader.report(*sweeps, open_store(options.store).open_blob, accepted, fail_above)
    print_result(as_json, result, ab_blocks(result), as_markdown=as_markdown)
    return result.exit_code
