"""`thrice sweep`."""

import click

from thrice.checks.three_runs import ThreeRuns
from thrice.cli.running import run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode


@click.command("sweep")
@sweep_options
def command(options: Options, resume: str | None, detach: bool, as_json: bool) -> ExitCode:
    """Run a tool on each repository, once cold and twice warm, and check that the runs agree.

    \b
    thrice sweep --subject mytool.toml --repos requests,flask
    """
    return run_sweep(ThreeRuns(), options, resume, detach, as_json)
