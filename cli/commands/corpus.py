"""`thrice corpus`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from thrice.cli.output import print_result
from thrice.cli.settings import FILE, json_option, with_options
from thrice.cluster.options import Options
from thrice.results.records.sweep import ExitCode
from thrice.results.report.blocks import Line
from thrice.results.report.terminal import show
from thrice.results.support.cache import scratch_folder
from thrice.results.support.disk import require_writable
from thrice.results.support.text import plural

if TYPE_CHECKING:
    from thrice.corpus.pinning import Pinned, Pinner

F = TypeVar("F", bound=Callable[..., Any])


def _versions(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> Sequence[str]:
    if wrong := [text for text in texts if not re.fullmatch(r"3\.\d+", text)]:
        raise click.BadParameter(f'"{wrong[0]}" is not a version of Python. Write it like 3.13.')
    return texts


def _shared_options(function: F) -> F:
    for option in (
        click.option(
            "--python",
            "pythons",
            multiple=True,
            metavar="VERSION",
            callback=_versions,
            help="A version of Python for which the dependencies must have Linux wheels. "
            "Can be repeated. [default: 3.11 and 3.13]",
        ),
        click.option(
            "--as-of",
            type=click.DateTime(["%Y-%m-%d"]),
            metavar="YYYY-MM-DD",
            help="Take no release or dependency that came after this day.",
        ),
        click.option(
            "--file",
            type=FILE,
            default="corpus.toml",
            show_default=True,
            help="The corpus file to write.",
        ),
    ):
        function = option(function)
    return function


@click.group("corpus")
def command() -> None:
    """Add repositories to a corpus file, and write their pins."""


@command.command()
@click.argument("locations", metavar="PROJECT...", nargs=-1, required=True)
@click.option("--name", help="The entry's name, if not the project's own.")
@click.option("--ref", help="The branch, tag or commit of a git repository.  [default: HEAD]")
@click.option(
    "--path", "paths", multiple=True, help="A file or folder for the tool to read. Can be repeated."
)
@click.option(
    "--with",
    "requires",
    multiple=True,
    metavar="REQUIREMENT",
    help="Install this package too, such as type stubs. Can be repeated.",
)
@click.option("--no-declared", is_flag=True, help="Leave out the project's own requirements.")
@_shared_options
@with_options("mirror")
@json_option
def add(
    locations: tuple[str, ...],
    name: str | None,
    ref: str | None,
    paths: tuple[str, ...],
    requires: tuple[str, ...],
    no_declared: bool,
    file: Path,
    as_of: datetime | None,
    pythons: tuple[str, ...],
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Add projects from PyPI, git URLs or folders, with their paths and pinned dependencies.

    \b
    thrice corpus add attrs 'httpx[cli]==0.28.1' ./mine
    """
    from thrice.corpus.pinning import Wishes

    if len(locations) > 1 and (name or ref or paths):
        raise click.UsageError("--name, --ref and --path are for one project at a time.")
    wishes = Wishes(name=name, ref=ref, paths=paths, requires=requires, declared=not no_declared)
    with _pinner(file, as_of, pythons, options) as pinner:
        return _report(pinner.add(locations, wishes), file, as_json)


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--dependencies-only",
    is_flag=True,
    help="Keep the sources and the pins that still fit, and add the missing pins.",
)
@_shared_options
@with_options("mirror")
@json_option
def update(
    names: tuple[str, ...],
    dependencies_only: bool,
    file: Path,
    as_of: datetime | None,
    pythons: tuple[str, ...],
    options: Options,
    as_json: bool,
) -> ExitCode:
    """Move entries to their newest release or commit, and pin their dependencies again.

    \b
    thrice corpus update attrs --as-of 2026-06-30
    """
    if not file.exists():
        raise click.UsageError(f"{file} does not exist. Name the corpus file with --file.")
    with _pinner(file, as_of, pythons, options) as pinner:
        return _report(pinner.update(names, sources=not dependencies_only), file, as_json)


@contextmanager
def _pinner(
    file: Path, day: datetime | None, pythons: Sequence[str], options: Options
) -> Iterator["Pinner"]:
    from thrice.corpus.editing import CorpusEditor
    from thrice.corpus.pinning import Pinner
    from thrice.corpus.resolving import PYTHONS, Resolver

    require_writable(file, "--file")
    as_of = day and day.replace(hour=23, minute=59, second=59, tzinfo=UTC)
    with scratch_folder() as room:
        yield Pinner(
            editor=CorpusEditor(file),
            resolver=Resolver(room=room, as_of=as_of, pythons=pythons or PYTHONS),
            mirrors=options.access().mirrors,
        )


def _report(entries: Iterable["Pinned"], file: Path, as_json: bool) -> ExitCode:
    done = []
    for entry in entries:
        done.append(entry)
        show(_lines(entry), stderr=as_json or bool(entry.error))
    changed, failed = sum(it.changed for it in done), sum(bool(it.error) for it in done)
    text = f"Wrote {plural(changed, 'project')} to {file}." if changed else f"{file} is unchanged."
    text += f" {failed} could not be pinned." if failed else ""
    print_result(as_json, {"file": str(file), "repos": done}, [Line(text, "bold")])
    return ExitCode.ERROR if failed else ExitCode.PASS


def _lines(entry: "Pinned") -> Iterator[Line]:
    if entry.error:
        yield Line(f"{entry.name}: {entry.error}", "red")
    elif entry.changed:
        paths = ", ".join(entry.paths) or "the whole repository"
        pins = plural(len(entry.dependencies), "pinned package")
        yield Line(f"{entry.name}: {entry.source}; {paths}; {pins}")
    if entry.note:
        yield Line(f"{entry.name}: {entry.note}", "yellow")
