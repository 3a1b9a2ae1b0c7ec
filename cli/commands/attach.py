"""`thrice attach`."""

import click

from thrice.cli.running import print_sweep, watched
from thrice.cli.settings import json_option, required_address, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode


@click.command("attach")
@click.argument("reference", metavar="[SWEEP]", default="latest")
@with_options("address")
@json_option
def command(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Show the progress of a sweep on a cluster, and its result when it ends.

    \b
    thrice attach latest --address http://127.0.0.1:8265
    """
    from thrice.cluster.ray.remote import Cluster

    cluster = Cluster(required_address(options))
    with watched() as display:
        sweeps = cluster.follow(cluster.resolve(reference), display)
    return print_sweep(sweeps[-1], as_json)
