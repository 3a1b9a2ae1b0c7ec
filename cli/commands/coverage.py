"""`thrice coverage`."""

from pathlib import Path

import click

from thrice.checks.coverage import CoverageCheck, pin_calls
from thrice.cli.running import pinning, run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode


@click.command("coverage")
@sweep_options
@click.option(
    "--clusters",
    "file",
    type=Path,
    metavar="FILE",
    help="The groups of services, and what to expect of each. [default: the shipped file]",
)
@click.option(
    "--pin", is_flag=True, help="Write the tool's counts of calls to the --clusters file."
)
def command(
    options: Options, resume: str | None, detach: bool, as_json: bool, file: Path | None, pin: bool
) -> ExitCode:
    """Check which calls between services a tool can follow.

    Here --repos names groups of services. Their repositories come from the full corpus, unless you
    name another.

    \b
    thrice coverage --subject enola --repos petclinic
    """
    then = pinning(pin_calls, file, "--clusters", detach) if pin else None
    check = CoverageCheck().with_file(file) if file else CoverageCheck()
    return run_sweep(check, options, resume, detach, as_json, then)
