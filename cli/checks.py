"""The commands that check a subject's conclusions."""

import click

from thrice.cli.running import run_sweep, sweep_options
from thrice.cluster.options import Options
from thrice.corpus.injections import language_named
from thrice.results.sweep import Checks, ExitCode, JobKind


@click.command()
@sweep_options
@click.option("--language", metavar="NAME", help="Inject this language, not each one's main one.")
def ratchet(
    options: Options, resume: str | None, detach: bool, as_json: bool, language: str | None
) -> ExitCode:
    """Check that a tool's gate fails for a new cycle, and only for that.

    \b
    thrice ratchet --subject enola --repos requests,flask
    """
    name = language_named(language).name if language else None
    return run_sweep(Checks(kind=JobKind.RATCHET, language=name), options, resume, detach, as_json)
