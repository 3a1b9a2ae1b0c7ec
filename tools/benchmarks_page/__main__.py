"""Writes what the manual shows of real sweeps: `python -m tools.benchmarks_page --help`."""

import io
import re
import sys
from pathlib import Path

import click
from playwright.sync_api import FloatRect
from rich.console import Console

from thrice.checks import CHECKS, report_of
from thrice.results.errors import ThriceError, explained
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.sweep import Sweep
from thrice.results.report.blocks import Line, Table
from thrice.results.report.site.contents import Contents, gather
from thrice.results.report.terminal import drawn_table, text
from thrice.results.store.sweeps import open_store
from tools.benchmarks_page.page import page
from tools.benchmarks_page.records import Published, boil_down
from tools.browser import chromium

ROOT = Path(__file__).parents[2]
RECORDS, PAGE, PICTURES = "results/published", "docs/benchmarks.md", "docs/pictures"

store_option = click.option(
    "--store", "location", envvar="THRICE_STORE", help="Where the sweeps are kept."
)


@click.group()
@click.option("--root", type=Path, default=ROOT, help="Write below this folder. [default: thrice]")
@click.pass_context
def publish(context: click.Context, root: Path) -> None:
    context.obj = root


@publish.command()
@click.option("--ours", required=True, help="A release, or a sweep of the build that was checked.")
@click.option("--peer", help="The same, of the other subject. [default: keep its published checks]")
@click.option("--speed", nargs=2, required=True, help="A sweep of each, with the probe off.")
@click.option("--ceilings", type=Path, help="For a subject that has no release.")
@click.option("--other-builds", is_flag=True, help="Allow timed builds that were not checked.")
@store_option
@click.pass_context
def records(
    context: click.Context,
    ours: str,
    peer: str | None,
    speed: tuple[str, str],
    ceilings: Path | None,
    other_builds: bool,
    location: str | None,
) -> None:
    """Boil stored sweeps down to the records, and write the page."""
    store, pinned = open_store(location), read_ceilings(ceilings) if ceilings else None

    def checked(id_: str) -> Contents:
        found = gather(store, CHECKS, id_)
        is_graded = found.release or not pinned
        return found if is_graded else gather(store, CHECKS, found.sweep.id, None, pinned)

    theirs = checked(peer) if peer else Published.read(context.obj / RECORDS).peer
    timed = [store.load_measured(it) for it in speed]
    published = boil_down(checked(ours), theirs, timed, other_builds=other_builds)
    published.write(context.obj / RECORDS)
    context.invoke(write_page)


@publish.command("page")
@click.pass_obj
def write_page(root: Path) -> None:
    """Write the page again from the records."""
    _save(root / PAGE, page(Published.read(root / RECORDS)).encode())


@publish.command()
@click.option("--sweep", required=True, help="The sweep whose terminal output is shown.")
@click.option("--report", "site", type=Path, required=True, help="The folder of a report.")
@store_option
@click.pass_obj
def pictures(root: Path, sweep: str, site: Path, location: str | None) -> None:
    """Take the README's two pictures."""
    _save(root / PICTURES / "sweep.svg", terminal(open_store(location).load(sweep)).encode())
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1100, "height": 900})
        tab.goto((site / "index.html").resolve(strict=True).as_uri())
        box = tab.locator("#verdict").bounding_box()
        assert box, "a report starts with its verdict"
        clip: FloatRect = {"x": 0, "y": 0, "width": 1100, "height": box["y"] + box["height"] + 20}
        _save(root / PICTURES / "report.png", tab.screenshot(clip=clip))


def terminal(sweep: Sweep) -> str:
    console = Console(record=True, width=88, file=io.StringIO(), highlight=False)
    for block in report_of(sweep).blocks:
        if isinstance(block, Line):
            console.print(text(block))
        elif isinstance(block, Table):
            console.print("", drawn_table(block), "")
    svg = console.export_svg(title=f"thrice {sweep.plan.command}")
    # rich would have the reader's browser fetch a font.
    return re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)


def _save(path: Path, content: bytes) -> None:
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
