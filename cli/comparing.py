"""What the commands that compare two builds share."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from thrice.cli.settings import FILE, accept_option, json_option, markdown_option, split_list
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.changes import Changed, ChangeSink, Trigger
from thrice.results.records.costs import Cost
from thrice.results.records.sweep import ExitCode
from thrice.results.support.disk import atomic_write, require_writable
from thrice.results.support.redaction import redacted_json

NOTHING, OFF = "nothing", "off"

Thresholds = dict[Cost, float | None]


def _triggers(text: str) -> tuple[Trigger, ...]:
    if text.strip() in (NOTHING, "none"):
        return ()
    if not (words := split_list(text)):
        raise ValueError(f'it is empty. To fail on nothing, say "{NOTHING}".')
    for word in words:
        if word not in tuple(Trigger):
            raise ValueError(
                f'"{word}" is not something to fail on. {suggestion(word, [*Trigger, NOTHING])}'
            )
    return tuple(map(Trigger, words))


def _thresholds(text: str) -> Thresholds:
    if text.strip().lower() in (NOTHING, "none", OFF):
        return dict.fromkeys(Cost)
    found: Thresholds = {}
    for entry in split_list(text) or [text]:
        name, _, value = (it.strip().lower() for it in entry.partition("="))
        if name not in tuple(Cost):
            raise ValueError(f'"{name}" is not a figure. {suggestion(name, Cost)}')
        if Cost(name) in found:
            raise ValueError(f"{name} is given twice.")
        if value != OFF and not re.fullmatch(r"\+?(\d{1,9}\.?\d*|\.\d+) *%", value):
            raise ValueError(f'"{entry}" needs a percentage, as in {name}=2.5%, or {name}={OFF}.')
        found[Cost(name)] = None if value == OFF else float(value[:-1])
    return found


def able_to_judge(options: Options, fail_above: Thresholds, *, is_timed: bool) -> Options:
    """A threshold for instructions has them counted. One that nothing would measure is refused."""
    asked = {cost for cost, percent in fail_above.items() if percent is not None}
    if Cost.TIME in asked and not is_timed:
        raise ThriceError("One run is too noisy to judge time. Use instructions, or `thrice ab`.")
    if not options.probe and asked & {Cost.HEAP, Cost.ALLOCATIONS}:
        raise ThriceError("--fail-above cannot judge the heap or allocations with --no-probe.")
    return options.counting() if Cost.INSTRUCTIONS in asked else options


fail_above_option = click.option(
    "--fail-above",
    metavar="FIGURE=N%,...",
    type=_thresholds,
    envvar="THRICE_FAIL_ABOVE",
    callback=lambda _context, _option, value: value or {},
    help=f"Fail if a figure rises by more than this. The figures are {', '.join(Cost)}. "
    f"FIGURE={OFF} lets one rise freely, and {NOTHING} lets all.",
)

_OPTIONS = (
    accept_option,
    fail_above_option,
    click.option(
        "--fail-on",
        metavar="A,B",
        type=_triggers,
        help=f"What fails: any of {', '.join(Trigger)}, or {NOTHING}. "
        "[default: all of them, except that facts may come or change]",
    ),
    click.option("--changes", type=FILE, help="Write every change here, as a line of JSON."),
    click.option(
        "--examples",
        type=click.IntRange(0),
        default=10,
        metavar="N",
        show_default=True,
        help="How many changes to show for each rule or kind.",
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
        said = f"Look for a diagnostic or fact of this rule or kind that {verb}. '*' is any."
        command = click.option(flag, metavar="KIND", help=said)(command)
    return command
