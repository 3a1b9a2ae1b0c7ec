"""`thrice doctor`."""

import click

from thrice.cli.output import print_result
from thrice.cli.settings import json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Table, outcome


@click.command("doctor")
@with_options("memory", "cpus", "slots", "sandbox", "address", "store")
@json_option
def command(options: Options, as_json: bool) -> ExitCode:
    """Check Docker, cgroups, Ray, the disk and the store, and say how to fix any problem.

    \b
    thrice doctor --store s3://bucket/thrice
    """
    from thrice.cluster.workflows.doctor import Health, doctor

    checks = list(doctor(options))
    rows = [(c.name, outcome(c.status), " ".join(filter(None, (c.detail, c.fix)))) for c in checks]
    print_result(as_json, {"checks": checks}, [Table(("check", "status", ""), rows)])
    return ExitCode.of(failed=any(check.status is Health.FAILED for check in checks))
