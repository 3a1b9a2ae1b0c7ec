"""The commands that look for the cause of a change."""

from pathlib import Path

import click

from thrice.cli.judging import FILE, accept_option, markdown_option, report_any
from thrice.cli.output import report
from thrice.cli.running import watched
from thrice.cli.settings import JOB_OPTIONS, json_option, split_list, with_options
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError
from thrice.results.graders.accepted import read_accepted
from thrice.results.graders.symptoms import Symptom
from thrice.results.store.ceilings import load_ceilings
from thrice.results.store.sweeps import open_store
from thrice.results.sweep import ExitCode
from thrice.results.text import parse_size


@click.command()
@click.argument("a", metavar="SUBJECT")
@click.argument("b", metavar="SUBJECT")
@click.option(
    "--rounds",
    type=click.IntRange(2),
    default=6,
    envvar="THRICE_ROUNDS",
    show_default=True,
    help="More rounds give narrower intervals.",
)
@click.option("--profile", is_flag=True, help="Name the Python functions that allocate more.")
@accept_option
@with_options(*(name for name in JOB_OPTIONS if name != "subject"))
@markdown_option
@json_option
def ab(
    a: str,
    b: str,
    rounds: int,
    profile: bool,
    accept: Path | None,
    options: Options,
    as_markdown: bool,
    as_json: bool,
) -> ExitCode:
    """Run two builds back to back, and compare time, memory and facts.

    \b
    thrice ab mytool.toml@main mytool.toml --repos requests
    """
    from thrice.cli.views.causes import ab_blocks
    from thrice.cluster import commands
    from thrice.results.graders import ab as grader

    accepted = read_accepted(accept) if accept else ()
    with watched() as display:
        sweeps = commands.ab(a, b, options, display, rounds=rounds, profile=profile)
    result = grader.report(*sweeps, open_store(options.store).open_blob, accepted)
    report_any(as_json, as_markdown, result, ab_blocks(result))
    return result.exit_code


@click.command()
@click.option("--good", metavar="REVISION", required=True, help="One without the symptom.")
@click.option("--bad", metavar="REVISION", default="HEAD", show_default=True, help="One with it.")
@click.option("--between", metavar="V1,V2", default="", help="Released versions, in place of git.")
@click.option("--drift", is_flag=True, help="Look for drift.")
@click.option("--loses", metavar="KIND", help="Look for lost facts of a kind, or of any: '*'.")
@click.option("--heap-above", metavar="SIZE", type=parse_size, help="Look for a higher peak heap.")
@click.option("--allocations-above", metavar="N", type=click.IntRange(1), help="In the cold run.")
@click.option("--ceilings", type=FILE, help="Look for a breach of these ceilings.")
@with_options(*JOB_OPTIONS)
@json_option
def bisect(
    good: str,
    bad: str,
    between: str,
    drift: bool,
    loses: str | None,
    heap_above: int | None,
    allocations_above: int | None,
    ceilings: Path | None,
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Find the first revision of a subject with a symptom. By default, any failure.

    \b
    thrice bisect --subject mytool.toml --repos flask --good v1.2 --loses route
    """
    from thrice.cli.views.causes import bisection_blocks
    from thrice.cluster import bisection

    symptom = Symptom(
        drift=drift,
        loses=loses,
        heap_above=heap_above,
        allocations_above=allocations_above,
        ceilings=load_ceilings(ceilings, open_store(options.store)) if ceilings else None,
    )
    with watched() as display:
        found = bisection.bisect(good, bad, symptom, options, display, between=split_list(between))
    report(as_json, found, bisection_blocks(found))
    return ExitCode.PASS if found.first_bad else ExitCode.ERROR


@click.command()
@click.option("--out", type=Path, required=True, metavar="DIR", help="A new folder for the files.")
@click.option(
    "--budget",
    type=click.FloatRange(0, min_open=True),
    default=1800,
    metavar="SECONDS",
    show_default=True,
    help="When to settle for what has been reached.",
)
@with_options(*JOB_OPTIONS)
@json_option
def shrink(out: Path, budget: float, options: Options, as_json: bool) -> ExitCode:
    """Reduce a repository that drifts or crashes to the few files that still do.

    \b
    thrice shrink --subject mytool.toml --repos requests --out fixture
    """
    from thrice.cli.views.causes import shrink_blocks
    from thrice.cluster import commands

    with watched() as display:
        done = commands.shrink(options, out, display, budget_s=budget)
    (record,) = done.records
    if not record.shrunk:
        cause = f": {record.reason}" if record.reason else ""
        raise ThriceError(f"Nothing to shrink, since {record.name} is {record.status}{cause}.")
    document = {
        "sweep": done.id,
        "out": out,
        **record.model_dump(include={"name", "status", "reason", "drift"}),
        **record.shrunk.model_dump(exclude={"archive"}),
    }
    report(as_json, document, shrink_blocks(record, out))
    return ExitCode.PASS
