"""What the commands that compare two builds share."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from thrice.cli.settings import FILE, accept_option, json_option, markdown_option, split_list
from thrice.results.errors import suggestion
from thrice.results.records.changes import Changed, ChangeSink, Trigger
from thrice.results.records.sweep import ExitCode
from thrice.results.support.disk import atomic_write, require_writable
from thrice.results.support.redaction import redacted_json

NOTHING = "nothing"


def _triggers(text: str) -> tuple[Trigger, ...]:
    if text.strip() in (NOTHING, "none"):
        return ()
    if not (words := split_list(text)):
        raise ValueError(f'it is empty. To fail on nothing, say "{NOTHING}".')
    for word in words:
        if word not in tuple(Trigger):
            raise ValueError(f'"{word}" cannot fail. {suggestion(word, [*Trigger, NOTHING])}')
    return tuple(map(Trigger, words))


_OPTIONS = (
    accept_option,
    click.option(
        "--fail-on",
        metavar="A,B",
        type=_triggers,
        help=f"Of {', '.join(Trigger)}; or {NOTHING}. [default: all; facts may come or change]",
    ),
    click.option("--changes", type=FILE, help="Write every change here, as a line of JSON."),
    click.option(
        "--examples",
        type=click.IntRange(0),
        default=10,
        show_default=True,
        help="Changes shown per group.",
    ),
    markdown_option,
    json_option,
)


def comparison_options(command: Callable[..., ExitCode]) -> Callable[..., ExitCode]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def changes_written_to(path: Path | None) -> Iterator[ChangeSink | None]:
    """The file appears only once it is whole."""
    if not path:
        yield None
        return
    require_writable(path, "--changes")

    def write(change: Changed) -> None:
        stream.write(f"{json.dumps(redacted_json(msgspec.to_builtins(change)))}\n".encode())

    with atomic_write(path) as stream:
        yield write


def change_symptoms(command: Callable[..., ExitCode]) -> Callable[..., ExitCode]:
    for flag, verb in (("--gains", "came"), ("--loses", "went")):
        said = f"Look for a diagnostic or a fact that {verb}, by its rule or kind, or any: '*'."
        command = click.option(flag, metavar="KIND", help=said)(command)
    return command
