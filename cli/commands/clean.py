"""`thrice clean`."""

from collections import Counter

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table
from thrice.results.store.sweeps import open_store
from thrice.results.support.text import plural

_DAY_S = 24 * 3600


@click.command("clean")
@click.option(
    "--unused-for",
    type=click.FloatRange(0),
    default=30,
    metavar="DAYS",
    show_default=True,
    help="Remove the images and cached sources that were not used for this long.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@with_options("store")
@json_option
def command(unused_for: float, dry_run: bool, options: Options, as_json: bool) -> ExitCode:
    """Remove thrice's unused containers, images and caches, and outputs of deleted sweeps.

    \b
    thrice clean --unused-for 7 --dry-run
    """
    from thrice.cluster.workflows.clean import clean

    done = clean(open_store(options.store), unused_for_s=unused_for * _DAY_S, dry_run=dry_run)
    rows = [
        (
            kind,
            f"{number:,}",
            figures.size(sum(r.size or 0 for r in done.removed if r.kind == kind) or None),
        )
        for kind, number in Counter(removed.kind for removed in done.removed).items()
    ]
    verb = "Would remove" if dry_run else "Removed"
    blocks: tuple[Block, ...] = (
        Line(f"{verb} {plural(len(done.removed), 'thing')}.", "bold"),
        Table(("kind", ">count", ">size"), rows),
        *(Line(f"Left alone. {reason}", "yellow") for reason in done.skipped),
    )
    print_result(as_json, done, blocks)
    return ExitCode.PASS
