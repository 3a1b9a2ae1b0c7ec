"""The commands that run a sweep, or look after one on a cluster."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import click

from thrice.cli.output import Line, report, show
from thrice.cli.progress import Display
from thrice.cli.settings import JOB_OPTIONS, json_option, with_options
from thrice.cli.views.reports import report_of
from thrice.cluster.events import Event, Observer, Planned
from thrice.cluster.options import Options
from thrice.results.errors import ThriceError
from thrice.results.sweep import Checks, ExitCode, Sweep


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
            f"The sweep goes on. Follow it with `thrice attach {where}`, or `thrice cancel` it."
        )
    elif (planned := display.planned) and (plan := planned.plans[0]).is_resumable:
        where = f"--store {shlex.quote(planned.store)}"
        if sent := display.submitted:
            where += f" --address {shlex.quote(sent.address)}"
        resume = f"thrice {plan.command} --resume {plan.id} {where}"
        yield Line(f"What was recorded is kept. Go on with `{resume}`.")


def _until_planned(display: Display, event: Event) -> None:
    display(event)
    if isinstance(event, Planned):
        raise _DetachedError


def _report(sweep: Sweep, as_json: bool) -> ExitCode:
    found = report_of(sweep)
    report(as_json, found.document, found.blocks)
    return found.exit_code


def sweep_options(command: Callable[..., ExitCode]) -> Callable[..., ExitCode]:
    """The flags of a command that ends in `run_sweep`."""
    resume = click.option(
        "--resume", metavar="SWEEP", help="Run only the jobs that this sweep lacks."
    )
    detach = click.option(
        "--detach", is_flag=True, help="With --address: leave once the sweep has started."
    )
    return with_options(*JOB_OPTIONS)(resume(detach(json_option(command))))


@click.command()
@sweep_options
def sweep(options: Options, resume: str | None, detach: bool, as_json: bool) -> ExitCode:
    """Run a tool cold, warm and warm on each repository.

    \b
    thrice sweep --subject mytool.toml --repos requests,flask
    """
    return run_sweep(Checks(), options, resume, detach, as_json)


def run_sweep(
    checks: Checks,
    options: Options,
    resume: str | None,
    detach: bool,
    as_json: bool,
    then: Callable[[Sweep], None] | None = None,
) -> ExitCode:
    """`then` gets the finished sweep before it is reported."""
    from thrice.cluster import commands

    if detach and not options.address:
        raise ThriceError("--detach needs --address: only a cluster can go on without you.")
    try:
        with watched() as display:
            observe: Observer = partial(_until_planned, display) if detach else display
            done = (
                commands.resume(resume, options, observe, checks)
                if resume
                else commands.sweep(options, observe, checks)
            )
    except _DetachedError:
        assert display.planned
        document = {"id": display.planned.plans[0].id, "complete": False}
        report(as_json, document, _way_back(display, still_running=True))
        return ExitCode.PASS
    if then:
        then(done)
    return _report(done, as_json)


def _address(options: Options) -> str:
    if not options.address:
        raise ThriceError("Name the cluster with --address or THRICE_ADDRESS.")
    return options.address


@click.command()
@click.argument("reference", metavar="[SWEEP]", default="latest")
@with_options("address")
@json_option
def attach(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Follow a sweep on a cluster to its end.

    \b
    thrice attach latest --address http://127.0.0.1:8265
    """
    from thrice.cluster.remote import Cluster

    cluster = Cluster(_address(options))
    with watched() as display:
        sweeps = cluster.follow(cluster.resolve(reference), display)
    return _report(sweeps[-1], as_json)


@click.command()
@click.argument("reference", metavar="SWEEP")
@with_options("address")
@json_option
def cancel(reference: str, options: Options, as_json: bool) -> ExitCode:
    """Stop a sweep on a cluster. It can be resumed.

    \b
    thrice cancel latest --address http://127.0.0.1:8265
    """
    from thrice.cluster.remote import Cluster

    cluster = Cluster(_address(options))
    sweep_id = cluster.resolve(reference)
    cancelled = cluster.cancel(sweep_id)
    said = f"Sweep {sweep_id} {'is cancelled' if cancelled else 'had already ended'}."
    report(as_json, {"id": sweep_id, "cancelled": cancelled}, [Line(said)])
    return ExitCode.PASS
