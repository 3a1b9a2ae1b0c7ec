"""`thrice diff`."""

from itertools import chain
from pathlib import Path

import click

from thrice.cli.comparing import Thresholds, able_to_judge, changes_written_to, comparison_options
from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import JOB_OPTIONS, with_options
from thrice.cluster.options import Options
from thrice.results.graders.compare import compare
from thrice.results.records.accepted import Rules, read_accepted
from thrice.results.records.changes import Trigger
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.report.comparison import diff_blocks
from thrice.results.report.sweeps import package_lines
from thrice.results.store.sweeps import open_store


@click.command("diff")
@click.argument("a", metavar="SUBJECT")
@click.argument("b", metavar="SUBJECT")
@click.option("--no-reuse", is_flag=True, help="Run every job, even one that is in the store.")
@with_options(*(name for name in JOB_OPTIONS if name != "subject"))
@comparison_options
def command(
    a: str,
    b: str,
    no_reuse: bool,
    accept: Path | None,
    fail_above: Thresholds,
    fail_on: tuple[Trigger, ...] | None,
    changes: Path | None,
    examples: int,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Run an old build and a new one, and show how their output differs.

    It fails if a diagnostic came, went or changed, if a fact went, or if memory, allocations or
    instructions rose past a threshold. It also fails if the new build crashes, or its runs
    disagree, where the old build was fine. A job that is already in the store is not run again.

    \b
    thrice diff mytool.toml@main mytool.toml --markdown
    """
    from thrice.cluster.workflows.diff import run_diff

    accepted = tuple(read_accepted(accept)) if accept else ()
    options = able_to_judge(options, fail_above, is_timed=False)
    rules = Rules(
        accepted=accepted,
        fail_on=fail_on,
        only_new_failures=True,
        fail_above=fail_above,
        judges_costs=True,
    )
    with changes_written_to(changes) as sink:
        with watched() as display:
            old, new = run_diff(a, b, options, rules, display, reuse=not no_reuse)
        open_blob = open_store(options.store).open_blob
        comparison = compare(old, new, open_blob, rules=rules, examples=examples, sink=sink)
    blocks = chain(
        diff_blocks(comparison, f"{old.plan.subject} against {new.plan.subject}"),
        package_lines(old.plan.subject, "The old build has"),
        package_lines(new.plan.subject, "The new build has"),
        [Line(f"The sweeps are {old.id} and {new.id}.", "dim")],
    )
    print_result(as_json, comparison, blocks, as_markdown=as_markdown)
    return comparison.exit_code
