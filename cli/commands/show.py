"""`thrice show`."""

from collections.abc import Iterator
from itertools import chain

import click

from thrice.checks import report_of
from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode, Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Table
from thrice.results.store.sweeps import open_store


@click.command("show")
@click.argument("reference", metavar="[SWEEP]", default="latest")
@click.option(
    "--facts", is_flag=True, help="Also count the facts or diagnostics by language and kind."
)
@with_options("store")
@json_option
def command(reference: str, facts: bool, options: Options, as_json: bool) -> ExitCode:
    """Show a stored sweep.

    \b
    thrice show latest --facts
    """
    sweep = open_store(options.store).load(reference)
    found = report_of(sweep)
    print_result(as_json, found.document, chain(found.blocks, _facts(sweep) if facts else ()))
    return ExitCode.PASS


def _facts(sweep: Sweep) -> Iterator[Block]:
    yield Table(
        ("repository", "language", "kind", ">facts"),
        [
            (record.name, language, kind, figures.count(number))
            for record in sweep.records
            for language, kinds in record.fact_counts.items()
            for kind, number in kinds.items()
        ],
    )
