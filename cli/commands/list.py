"""`thrice list`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from thrice.checks import check_of
from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.records.sweep import ExitCode, Sweep
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.report.terminal import show
from thrice.results.store.sweeps import open_store
from thrice.results.support.text import plural


@click.command("list")
@with_options("store")
@json_option
def command(options: Options, as_json: bool) -> ExitCode:
    """List the stored sweeps, oldest first.

    \b
    thrice list --store s3://bucket/thrice
    """
    store, sweeps, code = open_store(options.store), [], ExitCode.PASS
    for sweep_id in store.sweep_ids():
        try:
            sweep = store.sweep(sweep_id)
            check_of(sweep.plan.checks)  # a later thrice may have run a check that we lack
            sweeps.append(sweep)
        except StoreUnavailableError:
            raise
        except ThriceError as error:  # one damaged sweep must not hide the others
            show([Line(str(error), "red")], stderr=True)
            code = ExitCode.ERROR
    print_result(as_json, _document(sweeps), _blocks(sweeps, store.location))
    return code


def _document(sweeps: Sequence[Sweep]) -> list[dict[str, object]]:
    return [
        {
            "id": sweep.id,
            "complete": sweep.complete,
            "command": sweep.plan.command,
            "started_at": sweep.plan.started_at,
            "subject": str(sweep.plan.subject),
            "shape": sweep.shape.id,
            "repos": len(sweep.plan.conditions.repos),
            "statuses": Counter(record.status for record in sweep.records),
        }
        for sweep in sweeps
    ]


def _blocks(sweeps: Sequence[Sweep], location: str) -> Iterator[Block]:
    yield Line(f"{plural(len(sweeps), 'sweep')} in {location}")
    yield Table(
        ("sweep", "command", "subject", "shape", "state", "repositories"),
        [
            (
                sweep.id,
                sweep.plan.command,
                str(sweep.plan.subject),
                sweep.shape.id,
                outcome("complete" if sweep.complete else "incomplete"),
                figures.tally(
                    [
                        *check_of(sweep.plan.checks).outcomes(sweep),
                        *("pending" for _ in sweep.pending),
                    ]
                ),
            )
            for sweep in sweeps
        ],
    )
