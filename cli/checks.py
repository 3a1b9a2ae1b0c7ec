"""The commands that check a subject's conclusions."""

from collections.abc import Callable
from pathlib import Path

import click

from thrice.cli.output import Line, show
from thrice.cli.running import run_sweep, sweep_options
from thrice.cli.settings import with_default_corpus
from thrice.cluster.options import Options
from thrice.corpus.expected import DESCRIBED_CORPUS, load_clusters, load_expectations
from thrice.corpus.injections import language_named
from thrice.results.errors import ThriceError
from thrice.results.graders.pins import pin_calls, pin_violations
from thrice.results.sweep import Checks, ExitCode, JobKind, Sweep
from thrice.results.text import plural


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


@click.command()
@sweep_options
@click.option(
    "--expectations", "file", type=Path, metavar="FILE", help="[default: the shipped rows]"
)
@click.option("--pin", is_flag=True, help="Write this subject's violation counts to that file.")
def arch(
    options: Options, resume: str | None, detach: bool, as_json: bool, file: Path | None, pin: bool
) -> ExitCode:
    """Check the architectures that a tool names against each project's documentation.

    It runs the rows' repositories, from the full corpus unless another is named.

    \b
    thrice arch --subject enola --repos lobsters,flask
    """
    then = _pinning(pin_violations, file, "--expectations", detach) if pin else None
    checks = Checks(kind=JobKind.ARCH, expectations=load_expectations(file) if file else None)
    options = with_default_corpus(options, DESCRIBED_CORPUS)
    return run_sweep(checks, options, resume, detach, as_json, then)


@click.command()
@sweep_options
@click.option("--clusters", "file", type=Path, metavar="FILE", help="[default: the shipped ones]")
@click.option("--pin", is_flag=True, help="Write this subject's counts of calls to that file.")
def coverage(
    options: Options, resume: str | None, detach: bool, as_json: bool, file: Path | None, pin: bool
) -> ExitCode:
    """Check which calls between services a tool can follow.

    Here --repos names clusters. Their repositories come from the full corpus unless another is
    named.

    \b
    thrice coverage --subject enola --repos petclinic
    """
    then = _pinning(pin_calls, file, "--clusters", detach) if pin else None
    checks = Checks(kind=JobKind.COVERAGE, clusters=load_clusters(file) if file else None)
    options = with_default_corpus(options, DESCRIBED_CORPUS)
    return run_sweep(checks, options, resume, detach, as_json, then)


def _pinning(
    write: Callable[[Sweep, Path], int], file: Path | None, flag: str, detach: bool
) -> Callable[[Sweep], None]:
    if not file:
        raise ThriceError(f"--pin needs {flag} FILE, the file to write to.")
    if detach:
        raise ThriceError("--pin must wait for the counts. Pin later, with --resume SWEEP --pin.")

    def pin(sweep: Sweep) -> None:
        pins = plural(write(sweep, file), "pin")
        show([Line(f"Wrote {pins} for {sweep.plan.subject.name} to {file}.")], stderr=True)

    return pin
