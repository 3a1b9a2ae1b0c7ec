"""The command that writes the static site."""

from pathlib import Path

import click

from thrice.checks import CHECKS
from thrice.cli.output import print_result
from thrice.cli.settings import FILE, json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line, Table, outcome
from thrice.results.report.terminal import show
from thrice.results.store.ceilings import load_ceilings
from thrice.results.store.sweeps import open_store


@click.command("report")
@click.argument("reference", metavar="[SWEEP]", default="latest")
@click.option(
    "--out",
    metavar="DIR|s3://...",
    default="thrice-report",
    show_default=True,
    help="Where to write it: a new folder, an empty one or an earlier report.",
)
@click.option(
    "--ceilings",
    type=FILE,
    envvar="THRICE_CEILINGS",
    help="Also grade the sweep against these ceilings.",
)
@click.option(
    "--source/--no-source",
    default=True,
    help="Show the source lines around each change. [default: on]",
)
@with_options("store", "mirror")
@json_option
def command(
    reference: str, out: str, ceilings: Path | None, source: bool, options: Options, as_json: bool
) -> ExitCode:
    """Write a static site about a sweep, a diff or a release, to open in a browser.

    \b
    thrice report latest --out site --ceilings ceilings.toml
    """
    from thrice.cli.source_files import source_opener
    from thrice.results.report.site.writing import write_report

    store = open_store(options.store)
    pinned = load_ceilings(ceilings, store) if ceilings else None
    opener = source_opener(options.mirrors) if source else None
    written = write_report(store, out, CHECKS, sweep=reference, ceilings=pinned, open_source=opener)
    show((Line(notice, "yellow") for notice in written.notices), stderr=True)
    rows = [(step.name, outcome(step.verdict), step.summary) for step in written.steps]
    blocks = (
        Line(f"{written.headline}.", outcome(written.verdict).style),
        Table(("step", "verdict", ""), rows),
        Line(f"Open {written.index}", "bold"),
    )
    print_result(as_json, written, blocks)
    return ExitCode.of(failed=False, error=bool(written.damaged))
