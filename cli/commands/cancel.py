"""`thrice cancel`."""

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, required_address, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line


@click.command("cancel")
@click.argument("reference", metavar="SWEEP")
@with_options("address")
@json_option
def command(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Stop a sweep on a cluster, so that it can be resumed later.

    \b
    thrice cancel latest --address http://127.0.0.1:8265
    """
    from thrice.cluster.ray.remote import Cluster

    cluster = Cluster(required_address(options))
    sweep_id = cluster.resolve(reference)
    cancelled = cluster.cancel(sweep_id)
    said = f"Sweep {sweep_id} {'is cancelled' if cancelled else 'had already ended'}."
    print_result(as_json, {"id": sweep_id, "cancelled": cancelled}, [Line(said)])
    return ExitCode.PASS
