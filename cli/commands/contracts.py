"""`thrice contracts`."""

from pathlib import Path

import click

from thrice.checks import find_subject, report_of
from thrice.checks.contracts import ContractsCheck
from thrice.checks.contracts.view import junit_xml
from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import JOB_OPTIONS, json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.support.disk import atomic_write, require_writable


@click.command("contracts")
@with_options(*JOB_OPTIONS)
@click.option(
    "--contracts",
    "file",
    type=Path,
    metavar="FILE",
    help="The contracts to check. [default: those that the subject file names]",
)
@click.option(
    "--case",
    "cases",
    metavar="TEXT",
    multiple=True,
    help="Run only the cases with TEXT in their names. Can be repeated.",
)
@click.option("--junit", type=Path, metavar="FILE", help="Also write the results as JUnit XML.")
@json_option
def command(
    options: Options, file: Path | None, cases: tuple[str, ...], junit: Path | None, as_json: bool
) -> ExitCode:
    """Check each command of a tool: its exit code, its output, and what it writes.

    Every case runs in a throwaway copy. Nothing is added to the store.

    \b
    thrice contracts --subject enola --junit contracts.xml
    """
    from thrice.cluster.sweep.session import open_session

    if junit:
        require_writable(junit, "--junit")
    check = ContractsCheck().with_file(file) if file else ContractsCheck()
    check = check.completed(find_subject(options.subject)).with_cases_named(cases)
    is_chosen = options.names_a_corpus or options.repos
    only = check.contracts.repos if check.contracts and not is_chosen else ()
    with watched() as display, open_session(options, display) as session:
        (sweep,) = session.run(check, only=only)
    found = report_of(sweep)
    if junit:
        with atomic_write(junit) as stream:
            stream.write(junit_xml(sweep, check.contracts))
    print_result(as_json, found.document, found.blocks)
    return found.exit_code
