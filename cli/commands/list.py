"""`thrice list`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from thrice.checks import CHECKS, check_of
from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.graders.steps import known_check
from thrice.results.records.sweep import THREE_RUNS, ExitCode
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.report.terminal import show
from thrice.results.store.listing import Listed, listing
from thrice.results.store.sweeps import Store, open_store
from thrice.results.support.text import plural


@click.command("list")
@with_options("store")
@json_option
def command(options: Options, as_json: bool) -> ExitCode:
    """List the stored sweeps, oldest first.

    \b
    thrice list --store s3://bucket/thrice
    """
    store, code = open_store(options.store), ExitCode.PASS
    sweeps: list[tuple[Listed, str]] = []
    for found in listing(store):
        try:
            if isinstance(found, ThriceError):
                raise found
            # A later thrice may have run a check that we lack.
            known_check(found.summary.check, CHECKS)
            sweeps.append((found, "" if as_json else _tally(found, store)))
        except StoreUnavailableError:
            raise
        except ThriceError as error:  # one damaged sweep must not hide the others
            show([Line(str(error), "red")], stderr=True)
            code = ExitCode.ERROR
    document = [
        {"id": it.id, "complete": it.complete, **it.summary.model_dump(exclude={"check"})}
        for it, _ in sweeps
    ]
    print_result(as_json, document, _blocks(sweeps, store.location))
    return code


def _tally(listed: Listed, store: Store) -> str:
    """A job's status is the verdict of the three runs. Other checks must grade their records."""
    outcomes: list[str] = list(Counter(listed.summary.statuses).elements())
    if listed.summary.check != THREE_RUNS:
        sweep = store.sweep(listed.id)
        outcomes = check_of(sweep.plan.checks).outcomes(sweep)
    return figures.tally([*outcomes, *["pending"] * (listed.summary.repos - len(outcomes))])


def _blocks(sweeps: Sequence[tuple[Listed, str]], location: str) -> Iterator[Block]:
    yield Line(f"{plural(len(sweeps), 'sweep')} in {location}")
    yield Table(
        ("sweep", "command", "subject", "shape", "state", "repositories"),
        [
            (
                it.id,
                it.summary.command,
                it.summary.subject,
                it.summary.shape,
                outcome("complete" if it.complete else "incomplete"),
                tally,
            )
            for it, tally in sweeps
        ],
    )
