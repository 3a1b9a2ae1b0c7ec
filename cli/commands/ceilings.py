"""`thrice ceilings`."""

import shlex
from pathlib import Path

import click

from thrice.cli.output import print_result
from thrice.cli.settings import (
    CEILINGS_FILE,
    FILE,
    json_option,
    markdown_option,
    with_options,
)
from thrice.cluster.options import Options
from thrice.results.graders import ceilings_grade
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import exit_code_of, trouble_in_figures
from thrice.results.report.ceilings import grading_blocks, pinned_blocks
from thrice.results.store.ceilings import load_ceilings
from thrice.results.store.sweeps import open_store

_file_option = click.option(
    "--file",
    "path",
    type=FILE,
    default=CEILINGS_FILE,
    envvar="THRICE_CEILINGS",
    show_default=True,
    help="The ceilings file.",
)


@click.group("ceilings")
def command() -> None:
    """Set upper limits for memory and instructions, and check sweeps against them."""


@command.command()
@click.argument("references", metavar="SWEEP...", nargs=-1, required=True)
@_file_option
@with_options("store")
@json_option
def pin(references: tuple[str, ...], path: Path, options: Options, as_json: bool) -> ExitCode:
    """Write ceilings a little above the figures of some sweeps.

    The sweeps must have run one build under the same conditions.

    \b
    thrice ceilings pin latest --file ceilings.toml
    """
    store = open_store(options.store)
    sweeps = [store.load_measured(reference) for reference in references]
    pinned = pin_to_file(sweeps, path)
    print_result(as_json, pinned, pinned_blocks(pinned, path))
    troubles = (trouble_in_figures(record) for sweep in sweeps for record in sweep.records)
    return exit_code_of(trouble[0] for trouble in troubles if trouble)


@command.command()
@click.argument("reference", metavar="SWEEP")
@_file_option
@click.option("--tighten", is_flag=True, help="Lower each ceiling whose figure has clearly fallen.")
@with_options("store")
@markdown_option
@json_option
def grade(
    reference: str, path: Path, tighten: bool, options: Options, as_markdown: bool, as_json: bool
) -> ExitCode:
    """Check a sweep against the ceilings that were pinned under the same conditions.

    \b
    thrice ceilings grade latest --file ceilings.toml
    """
    store = open_store(options.store)
    pinned = load_ceilings(path, store)
    grading = ceilings_grade.grade(store.load_measured(reference), pinned)
    tightened = ceilings_grade.tighten(grading, pinned, path) if tighten else None
    document = {**dict(grading), "tightened": tightened}
    where = ["--store", options.store] if options.store else []
    again = shlex.join(["thrice", "ceilings", "pin", grading.sweep, "--file", str(path), *where])
    blocks = grading_blocks(grading, tightened, again)
    print_result(as_json, document, blocks, as_markdown=as_markdown)
    return grading.exit_code
