"""`thrice verify`."""

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line, Table, outcome
from thrice.results.store.sweeps import open_store
from thrice.results.store.verify import verify
from thrice.results.support.text import plural


@click.command("verify")
@click.argument("reference", metavar="SWEEP")
@with_options("store")
@json_option
def command(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Check a stored sweep or release against its hashes, and name what is missing or damaged.

    \b
    thrice verify latest --store s3://bucket/thrice
    """
    store = open_store(options.store)
    found = verify(store, reference)
    said = f"{store.title_of(found.id)}: {plural(found.records, 'record')}, "
    said += f"{plural(found.blobs, 'blob')}, "
    rows = [(outcome(problem.fault), problem.what, problem.key) for problem in found.problems]
    blocks = (
        Table(("fault", "what", "key"), rows),
        Line(said + (plural(len(rows), "problem") if rows else "all intact"), "bold"),
    )
    print_result(as_json, found, blocks)
    return found.exit_code
