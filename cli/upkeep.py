"""The commands that look after the machine."""

from collections import Counter

import click

from thrice.cli.output import Block, Grid, Line, outcome, report
from thrice.cli.settings import json_option, with_options
from thrice.cli.views import figures
from thrice.cluster.options import Options
from thrice.results.store.sweeps import open_store
from thrice.results.sweep import ExitCode
from thrice.results.text import plural

_DAY_S = 24 * 3600


@click.command()
@with_options("memory", "cpus", "slots", "sandbox", "address", "store")
@json_option
def doctor(options: Options, as_json: bool) -> ExitCode:
    """Check Docker, cgroups, Ray, the disk and the store, and say how to mend each.

    \b
    thrice doctor --store s3://bucket/thrice
    """
    from thrice.cluster import doctor as checking

    checks = list(checking.doctor(options))
    rows = [(c.name, outcome(c.status), " ".join(filter(None, (c.detail, c.fix)))) for c in checks]
    report(as_json, {"checks": checks}, [Grid(("check", "status", ""), rows)])
    return ExitCode.of(failed=any(check.status is checking.Health.FAILED for check in checks))


@click.command()
@click.option(
    "--unused-for",
    type=click.FloatRange(0),
    default=30,
    metavar="DAYS",
    show_default=True,
    help="Images and cached sources are stale after this long.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@with_options("store")
@json_option
def clean(unused_for: float, dry_run: bool, options: Options, as_json: bool) -> ExitCode:
    """Remove thrice's stale containers, images and caches, and blobs that no sweep names.

    \b
    thrice clean --unused-for 7 --dry-run
    """
    from thrice.cluster import clean as cleaning

    done = cleaning.clean(
        open_store(options.store), unused_for_s=unused_for * _DAY_S, dry_run=dry_run
    )
    rows = [
        (
            kind,
            f"{number:,}",
            figures.size(sum(r.size or 0 for r in done.removed if r.kind == kind) or None),
        )
        for kind, number in Counter(removed.kind for removed in done.removed).items()
    ]
    verb = "Would remove" if dry_run else "Removed"
    blocks: tuple[Block, ...] = (
        Line(f"{verb} {plural(len(done.removed), 'thing')}.", "bold"),
        Grid(("kind", ">count", ">size"), rows),
        *(Line(f"Left alone. {reason}", "yellow") for reason in done.skipped),
    )
    report(as_json, done, blocks)
    return ExitCode.PASS
