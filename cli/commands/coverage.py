"""`thrice coverage`."""

from pathlib import Path

import click

from thrice.checks.coverage import CoverageCheck, pin_calls
from thrice.cli.running import pinning, run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode


@click.command("coverage")
@sweep_options
@click.option("--clusters", "file", type=Path, metavar="FILE", help="[default: the shipped ones]")
@click.option("--pin", is_flag=True, help="Write this subject's counts of calls to that file.")
def command(
    options: Options, resume: str | None, detach: bool, as_json: bool, file: Path | None, pin: bool
) -> ExitCode:
    """Check which calls between services a tool can follow.

    Here --repos names clusters. Their repositories come from the full corpus unless another is
    named.

    \b
    thrice coverage --subject enola --repos petclinic
    """
    then = pinning(pin_calls, file, "--clusters", detach) if pin else None
    check = CoverageCheck().with_file(file) if file else CoverageCheck()
    return run_sweep(check, options, resume, detach, as_json, then)
