"""Writes what the manual shows of real sweeps: `python -m tests.benchmarks.publish --help`."""

import io
import re
import sys
from pathlib import Path

import click
from rich.console import Console

from tests.benchmarks.published import Published, boil_down
from tests.benchmarks.published_page import page
from tests.support.machine import ROOT
from thrice.cli.output import Line, table, text
from thrice.cli.views.reports import report_of
from thrice.results.errors import ThriceError, explained
from thrice.results.graders.ceilings_file import read_ceilings
from thrice.results.report.contents import gather
from thrice.results.store.sweeps import open_store

RECORDS, PAGE, PICTURES = "results/published", "docs/benchmarks.md", "docs/pictures"

store_option = click.option("--store", envvar="THRICE_STORE", help="Where the sweeps are kept.")


@click.group()
@click.option("--root", type=Path, default=ROOT, help="Write below this folder. [default: thrice]")
@click.pass_context
def publish(context, root):
    context.obj = root


@publish.command()
@click.option("--ours", required=True, help="A release, or a sweep of the build that was checked.")
@click.option("--peer", required=True, help="The same, of the other subject.")
@click.option("--speed", nargs=2, required=True, help="A sweep of each, with the probe off.")
@click.option("--ceilings", type=Path, help="For a subject that has no release.")
@click.option("--other-builds", is_flag=True, help="Allow timed builds that were not checked.")
@store_option
@click.pass_context
def records(context, ours, peer, speed, ceilings, other_builds, store):
    """Boil stored sweeps down to the records, and write the page."""
    from tests.benchmarks.extractor_load import TARGETS

    store, pinned = open_store(store), read_ceilings(ceilings) if ceilings else None
    checked = [gather(store, it) for it in (ours, peer)]
    if pinned:
        checked = [it if it.release else gather(store, it.sweep.id, None, pinned) for it in checked]
    timed = [store.load_measured(it) for it in speed]
    published = boil_down(*checked, timed, TARGETS, other_builds=other_builds)
    published.write(context.obj / RECORDS)
    context.invoke(write_page)


@publish.command("page")
@click.pass_obj
def write_page(root):
    """Write the page again from the records."""
    _save(root / PAGE, page(Published.read(root / RECORDS)).encode())


@publish.command()
@click.option("--sweep", required=True, help="The sweep whose terminal output is shown.")
@click.option("--report", "site", type=Path, required=True, help="The folder of a report.")
@store_option
@click.pass_obj
def pictures(root, sweep, site, store):
    """Take the README's two pictures."""
    from tests.support.browser import chromium

    _save(root / PICTURES / "sweep.svg", terminal(open_store(store).load(sweep)).encode())
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1100, "height": 900})
        tab.goto((site / "index.html").resolve(strict=True).as_uri())
        box = tab.locator("#verdict").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1100, "height": box["y"] + box["height"] + 20}
        _save(root / PICTURES / "report.png", tab.screenshot(clip=clip))


def terminal(sweep):
    console = Console(record=True, width=88, file=io.StringIO(), highlight=False)
    for block in report_of(sweep).blocks:
        if isinstance(block, Line):
            console.print(text(block))
        else:
            console.print("", table(block), "")
    svg = console.export_svg(title=f"thrice {sweep.plan.command}")
    # rich would have the reader's browser fetch a font.
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)


def _save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    click.echo(f"Wrote {path}, {len(content):,} bytes.")


if __name__ == "__main__":
    try:
        with explained():
            publish()
    except ThriceError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(2)
