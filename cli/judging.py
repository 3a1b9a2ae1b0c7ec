"""The commands that judge stored sweeps."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click

from thrice.cli.markdown import markdown
from thrice.cli.output import Block, report
from thrice.cli.settings import json_option, split_list, with_options
from thrice.cli.views.ceilings import grading_blocks, pinned_blocks
from thrice.cli.views.comparison import comparison_blocks
from thrice.cluster.options import Options
from thrice.results.graders import ceilings_grade
from thrice.results.graders import compare as comparing
from thrice.results.graders.accepted import read_accepted
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.graders.verdict import exit_code_of, trouble_with
from thrice.results.store.ceilings import load_ceilings
from thrice.results.store.sweeps import open_store
from thrice.results.sweep import ExitCode

FILE = click.Path(dir_okay=False, path_type=Path)
CEILINGS_FILE = Path("ceilings.toml")

_file_option = click.option(
    "--file",
    "path",
    type=FILE,
    default=CEILINGS_FILE,
    envvar="THRICE_CEILINGS",
    show_default=True,
    help="The ceilings file.",
)
accept_option = click.option(
    "--accept", type=FILE, envvar="THRICE_ACCEPT", help="A file of the facts that may go."
)
markdown_option = click.option(
    "--markdown", "as_markdown", is_flag=True, help="Print Markdown for a pull-request comment."
)


def report_any(as_json: bool, as_markdown: bool, document: object, blocks: Iterable[Block]) -> None:
    if as_markdown and not as_json:
        sys.stdout.write(markdown(blocks))
    else:
        report(as_json, document, blocks)


@click.group()
def ceilings() -> None:
    """Pin memory ceilings, and grade sweeps against them."""


@ceilings.command()
@click.argument("references", metavar="SWEEP...", nargs=-1, required=True)
@_file_option
@with_options("store")
@json_option
def pin(references: tuple[str, ...], path: Path, options: Options, as_json: bool) -> ExitCode:
    """Set ceilings from sweeps of one build and one shape.

    \b
    thrice ceilings pin latest --file ceilings.toml
    """
    store = open_store(options.store)
    sweeps = [store.load_measured(reference) for reference in references]
    pinned = pin_to_file(sweeps, path)
    report(as_json, pinned, pinned_blocks(pinned, path))
    troubles = (trouble_with(record) for sweep in sweeps for record in sweep.records)
    return exit_code_of(trouble[0] for trouble in troubles if trouble)


@ceilings.command()
@click.argument("reference", metavar="SWEEP")
@_file_option
@click.option("--tighten", is_flag=True, help="Lower the ceilings that could come down.")
@with_options("store")
@markdown_option
@json_option
def grade(
    reference: str, path: Path, tighten: bool, options: Options, as_markdown: bool, as_json: bool
) -> ExitCode:
    """Grade a sweep's memory against the ceilings of its shape.

    \b
    thrice ceilings grade latest --file ceilings.toml
    """
    store = open_store(options.store)
    pinned = load_ceilings(path, store)
    grading = ceilings_grade.grade(store.load_measured(reference), pinned)
    tightened = ceilings_grade.tighten(grading, pinned, path) if tighten else None
    document = {**dict(grading), "tightened": tightened}
    report_any(as_json, as_markdown, document, grading_blocks(grading, tightened))
    return grading.exit_code


@click.command()
@click.argument("before", metavar="SWEEP")
@click.argument("after", metavar="SWEEP")
@accept_option
# Only from the flag: a default in a settings file must not narrow a comparison unseen.
@click.option("--repos", metavar="A,B", default="", help="Compare only these repositories.")
@click.option(
    "--examples",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="Facts shown per group.",
)
@with_options("store")
@markdown_option
@json_option
def compare(
    before: str,
    after: str,
    accept: Path | None,
    repos: str,
    examples: int,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Show the facts that came and went. A fact that went fails.

    \b
    thrice compare 20260105 latest --accept accepted.toml
    """
    store, accepted = open_store(options.store), read_accepted(accept) if accept else ()
    comparison = comparing.compare(
        store.load_measured(before),
        store.load_measured(after),
        store.open_blob,
        accepted,
        only=split_list(repos),
        examples=examples,
    )
    report_any(as_json, as_markdown, comparison, comparison_blocks(comparison))
    return comparison.exit_code
