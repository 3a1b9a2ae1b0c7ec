"""`thrice shrink`."""

from collections.abc import Iterator
from pathlib import Path

import click

from thrice.cli.comparing import change_symptoms
from thrice.cli.output import print_result
from thrice.cli.running import watched
from thrice.cli.settings import JOB_OPTIONS, json_option, with_options
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError
from thrice.results.records.changes import TRIGGER_OF, Change
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Block, Line
from thrice.results.report.sweeps import drift_blocks
from thrice.results.support.text import plural


@click.command("shrink")
@click.option(
    "--out", type=Path, required=True, metavar="DIR", help="A new folder for the files that remain."
)
@click.option(
    "--budget",
    type=click.FloatRange(0, min_open=True),
    default=1800,
    metavar="SECONDS",
    show_default=True,
    help="Stop after this long, and keep the smallest set of files so far.",
)
@click.option(
    "--against",
    metavar="SUBJECT",
    help="An older build. The symptom is then a change between the two builds.",
)
@change_symptoms
@with_options(*JOB_OPTIONS)
@json_option
def command(
    out: Path,
    budget: float,
    against: str | None,
    gains: str | None,
    loses: str | None,
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Reduce a repository to the few files that still drift, crash, or show a change.

    \b
    thrice shrink --subject mytool.toml --repos requests --out fixture
    thrice shrink --subject mytool.toml --against mytool.toml@1.1 --repos flask --out fixture
    """
    from thrice.cluster.workflows.shrink import run_shrink

    changes = {it: kind for it, kind in ((Change.ADDED, gains), (Change.REMOVED, loses)) if kind}
    if changes and not against:
        raise ThriceError("--gains and --loses need --against, the build to compare with.")
    if against and not changes:
        changes = dict.fromkeys(TRIGGER_OF, "*")
    with watched() as display:
        done = run_shrink(options, out, display, budget_s=budget, against=against, changes=changes)
    (record,) = done.records
    if against and not record.shrunk and record.status.ran_to_the_end:
        raise ThriceError(f"Nothing to shrink, since {record.name} has no such change.")
    if not record.shrunk:
        cause = f": {record.reason}" if record.reason else ""
        raise ThriceError(f"Nothing to shrink, since {record.name} is {record.status}{cause}.")
    document = {
        "sweep": done.id,
        "out": out,
        **record.model_dump(include={"name", "status", "reason", "drift"}),
        **record.shrunk.model_dump(exclude={"archive"}),
    }
    print_result(as_json, document, _blocks(record, out))
    return ExitCode.PASS


def _blocks(record: JobRecord, out: Path) -> Iterator[Block]:
    shrunk = record.shrunk
    assert shrunk
    yield Line(f"{record.name}: {shrunk.change or record.reason}", "bold red")
    yield from drift_blocks(() if shrunk.change else record.drift)
    yield Line(
        f"{len(shrunk.files):,} of {plural(shrunk.files_before, 'file')} still show that, "
        f"after {plural(shrunk.attempts, 'attempt')}. They are in {out}:",
        "bold",
    )
    yield from (Line(f"  {name}") for name in shrunk.files[:50])
    if not shrunk.minimal:
        yield Line("The time ran out, so fewer files may be enough. Raise --budget.", "yellow")
