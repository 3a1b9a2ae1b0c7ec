"""`thrice arch`."""

from pathlib import Path

import click

from thrice.checks.arch import Arch, pin_violations
from thrice.cli.running import pinning, run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode


@click.command("arch")
@sweep_options
@click.option(
    "--expectations",
    "file",
    type=Path,
    metavar="FILE",
    help="The architectures to expect. [default: the shipped file]",
)
@click.option(
    "--pin", is_flag=True, help="Write the tool's counts of violations to the --expectations file."
)
def command(
    options: Options, resume: str | None, detach: bool, as_json: bool, file: Path | None, pin: bool
) -> ExitCode:
    """Check the architectures that a tool names against each project's documentation.

    It runs on the repositories that the expectations name. They come from the full corpus, unless
    you name another.

    \b
    thrice arch --subject enola --repos lobsters,flask
    """
    then = pinning(pin_violations, file, "--expectations", detach) if pin else None
    check = Arch().with_file(file) if file else Arch()
    return run_sweep(check, options, resume, detach, as_json, then)
