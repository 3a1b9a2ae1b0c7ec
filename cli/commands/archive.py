"""`thrice archive`."""

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.store.archive import archive
from thrice.results.store.sweeps import open_store
from thrice.results.support.text import plural


@click.command("archive")
@click.argument("reference", metavar="SWEEP")
@click.argument("destination")
@with_options("store")
@json_option
def command(reference: str, destination: str, options: Options, as_json: bool) -> ExitCode:
    """Copy a sweep or a release to another store, and verify the copy.

    DESTINATION is a folder or s3://bucket/prefix. Repeating the command finishes an interrupted
    copy, or repairs a damaged one.

    \b
    thrice archive latest s3://bucket/thrice
    """
    store = open_store(options.store)
    done = archive(store, reference, open_store(destination))
    said = (
        f"{store.title_of(done.id)}{'' if done.complete else ', which is incomplete,'} is in "
        f"{done.destination}: {plural(done.blobs_copied, 'blob')} copied and verified, "
        f"{done.blobs_skipped:,} already there."
    )
    along = [Line(f"So is the release {it}.") for it in done.releases if it != done.id]
    print_result(as_json, done, [Line(said), *along])
    return ExitCode.PASS
