"""`thrice compare`."""

from pathlib import Path

import click

from thrice.cli.comparing import Thresholds, changes_written_to, comparison_options
from thrice.cli.output import print_result
from thrice.cli.settings import split_list, with_options
from thrice.cluster.options import Options
from thrice.results.graders.compare import compare
from thrice.results.records.accepted import Rules, read_accepted
from thrice.results.records.changes import Trigger
from thrice.results.records.sweep import ExitCode
from thrice.results.report.comparison import comparison_blocks
from thrice.results.store.sweeps import open_store


@click.command("compare")
@click.argument("before", metavar="SWEEP")
@click.argument("after", metavar="SWEEP")
# Only from the flag: a default in a settings file must not narrow a comparison unseen.
@click.option("--repos", metavar="A,B", default="", help="Compare only these repositories.")
@with_options("store")
@comparison_options
def command(
    before: str,
    after: str,
    repos: str,
    accept: Path | None,
    fail_above: Thresholds,
    fail_on: tuple[Trigger, ...] | None,
    changes: Path | None,
    examples: int,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Show the facts or diagnostics that came, went and changed between two sweeps.

    \b
    thrice compare 20260105 latest --accept accepted.toml
    """
    store = open_store(options.store)
    accepted = tuple(read_accepted(accept)) if accept else ()
    rules = Rules(accepted=accepted, fail_on=fail_on, fail_above=fail_above)
    with changes_written_to(changes) as sink:
        comparison = compare(
            store.load_measured(before),
            store.load_measured(after),
            store.open_blob,
            rules=rules,
            only=split_list(repos),
            examples=examples,
            sink=sink,
        )
    print_result(as_json, comparison, comparison_blocks(comparison), as_markdown=as_markdown)
    return comparison.exit_code
