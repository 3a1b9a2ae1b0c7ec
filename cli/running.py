"""What the commands that run a sweep share: their flags, the progress, and the report."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from thrice.checks import check_of, report_of
from thrice.checks.base import Check, flag_for
from thrice.cli.output import print_result
from thrice.cli.progress import Display
from thrice.cli.settings import JOB_OPTIONS, from_flags, json_option, with_options
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Event, Observer, Planned
from thrice.results.errors import ThriceError
from thrice.results.records.sweep import ExitCode, Plan, Sweep
from thrice.results.report.blocks import Line
from thrice.results.report.terminal import show
from thrice.results.support.text import plural


class _DetachedError(Exception):
    pass


@contextmanager
def watched() -> Iterator[Display]:
    """Show progress, and if the sweep stops early, say what became of it."""
    display = Display()
    try:
        with display.shown():
            yield display
    except KeyboardInterrupt:
        show(_way_back(display, still_running=True), stderr=True)
        raise
    except ThriceError as error:
        for line in _way_back(display, still_running=False):
            error.add_note(line.text)
        raise


def _way_back(display: Display, *, still_running: bool) -> Iterator[Line]:
    if still_running and (sent := display.submitted):
        where = f"{sent.sweep_id} --address {shlex.quote(sent.address)}"
        yield Line(
            f"The sweep continues. Follow it with `thrice attach {where}`, or `thrice cancel` it."
        )
    elif (planned := display.planned) and _is_resumable(plan := planned.plans[0]):
        where = f"--store {shlex.quote(planned.store)}"
        if sent := display.submitted:
            where += f" --address {shlex.quote(sent.address)}"
        resume = f"thrice {plan.command} --resume {plan.id} {where}"
        yield Line(f"What was recorded is kept. Continue with `{resume}`.")


def _is_resumable(plan: Plan) -> bool:
    check = check_of(plan.checks)
    return check.is_stored and plan.command == check.command()


def _until_planned(display: Display, event: Event) -> None:
    display(event)
    if isinstance(event, Planned):
        raise _DetachedError


def print_sweep(sweep: Sweep, as_json: bool) -> ExitCode:
    found = report_of(sweep)
    print_result(as_json, found.document, found.blocks)
    return found.exit_code


def sweep_options(command: Callable[..., ExitCode]) -> Callable[..., ExitCode]:
    """The flags of a command that ends in `run_sweep`."""
    resume = click.option(
        "--resume",
        metavar="SWEEP",
        help="Finish this sweep, by running only the jobs that it lacks.",
    )
    detach = click.option(
        "--detach", is_flag=True, help="Return once the sweep has started on the cluster."
    )
    return with_options(*JOB_OPTIONS)(resume(detach(json_option(command))))


def run_sweep(
    check: Check,
    options: Options,
    resume: str | None,
    detach: bool,
    as_json: bool,
    then: Callable[[Sweep], None] | None = None,
) -> ExitCode:
    """`then` gets the finished sweep before it is reported."""
    from thrice.cluster import commands

    if detach and not options.address:
        raise ThriceError("--detach needs --address: only a cluster can run a sweep without you.")
    options = options.with_default_corpus(check.default_corpus)
    try:
        with watched() as display:
            observe: Observer = partial(_until_planned, display) if detach else display
            done = (
                commands.resume(resume, options, observe, check)
                if resume
                else commands.sweep(options, observe, check)
            )
    except _DetachedError:
        assert display.planned
        document = {"id": display.planned.plans[0].id, "complete": False}
        print_result(as_json, document, _way_back(display, still_running=True))
        return ExitCode.PASS
    if then:
        then(done)
    return print_sweep(done, as_json)


def command_for(kind: type[Check]) -> click.Command:
    """The command of a check that has no module in `commands/`. Its docstring is the help."""

    def run(
        options: Options, resume: str | None, detach: bool, as_json: bool, **own: str | None
    ) -> ExitCode:
        given = {name: value for name, value in own.items() if value is not None}
        return run_sweep(from_flags(kind, given), options, resume, detach, as_json)

    for name, field in reversed(kind.model_fields.items()):
        if field.description:
            run = click.option(flag_for(name), metavar=field.title, help=field.description)(run)
    return click.command(kind.command(), help=kind.__doc__)(sweep_options(run))


def pinning(
    write: Callable[[Sweep, Path], int], file: Path | None, flag: str, detach: bool
) -> Callable[[Sweep], None]:
    if not file:
        raise ThriceError(f"--pin needs {flag} FILE, the file to write to.")
    if detach:
        raise ThriceError("--pin must wait for the counts. Pin later, with --resume SWEEP --pin.")

    def pin(sweep: Sweep) -> None:
        pins = plural(write(sweep, file), "pin")
        show([Line(f"Wrote {pins} for {sweep.plan.subject.name} to {file}.")], stderr=True)

    return pin
