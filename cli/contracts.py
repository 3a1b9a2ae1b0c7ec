"""`thrice contracts`."""

from pathlib import Path

import click

from thrice.cli.output import report
from thrice.cli.running import watched
from thrice.cli.settings import JOB_OPTIONS, json_option, with_options
from thrice.cli.views.contracts import junit_xml
from thrice.cli.views.reports import report_of
from thrice.cluster.options import Options
from thrice.results.disk import atomic_write, require_writable
from thrice.results.sweep import ExitCode


@click.command()
@with_options(*JOB_OPTIONS)
@click.option(
    "--contracts", "file", type=Path, metavar="FILE", help="[default: the subject file's own]"
)
@click.option(
    "--case",
    "cases",
    metavar="TEXT",
    multiple=True,
    help="Only the cases with TEXT in their names. Can be repeated.",
)
@click.option("--junit", type=Path, metavar="FILE", help="Also write the results as JUnit XML.")
@json_option
def contracts(
    options: Options, file: Path | None, cases: tuple[str, ...], junit: Path | None, as_json: bool
) -> ExitCode:
    """Check each command of a tool: its exit code, its output, and what it writes.

    Every case runs in a throwaway copy. Nothing is added to the store.

    \b
    thrice contracts --subject enola --junit contracts.xml
    """
    from thrice.cluster.contracts import run_contracts

    if junit:
        require_writable(junit, "--junit")
    with watched() as display:
        sweep = run_contracts(options, display, file, cases)
    found = report_of(sweep)
    if junit:
        with atomic_write(junit) as stream:
            stream.write(junit_xml(sweep))
    report(as_json, found.document, found.blocks)
    return found.exit_code
