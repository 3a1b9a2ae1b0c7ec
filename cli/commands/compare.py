"""`thrice compare`."""

from pathlib import Path

import click

from thrice.cli.output import print_result
from thrice.cli.settings import (
    accept_option,
    json_option,
    markdown_option,
    split_list,
    with_options,
)
from thrice.cluster.options import Options
from thrice.results.graders.compare import compare
from thrice.results.records.accepted import read_accepted
from thrice.results.records.sweep import ExitCode
from thrice.results.report.comparison import comparison_blocks
from thrice.results.store.sweeps import open_store


@click.command("compare")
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
def command(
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
    comparison = compare(
        store.load_measured(before),
        store.load_measured(after),
        store.open_blob,
        accepted,
        only=split_list(repos),
        examples=examples,
    )
    print_result(as_json, comparison, comparison_blocks(comparison), as_markdown=as_markdown)
    return comparison.exit_code
