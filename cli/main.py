"""The entry point: finding the commands, and errors as messages and exit codes."""

import io
import os
import pkgutil
import signal
import sys
import traceback
from importlib import import_module
from typing import NoReturn

import click

from thrice.checks import CHECKS
from thrice.cli import commands
from thrice.cli.commands.completion import complete_values
from thrice.cli.running import command_for
from thrice.results.errors import ThriceError, explained
from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import NotComparableError
from thrice.results.report.blocks import Line
from thrice.results.report.terminal import show, show_json

INTERRUPTED = 130


def _commands() -> dict[str, click.Command]:
    """Each module of `commands/` has one, called `command`. A check without a module gets one."""
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    found = {name: import_module(f"{commands.__name__}.{name}").command for name in names}
    return {check.command(): command_for(check) for check in CHECKS.values()} | found


@click.group(
    commands=_commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="thrice")
def thrice() -> None:
    """See what a change did to a code-analysis tool, on real repositories.

    The tool under test is the subject, and the repositories are the corpus. A sweep runs the
    subject on each repository three times: once cold, with no cache, and twice warm. Sweeps are
    kept in a store. To test your own tool, start with `thrice init`.

    The exit code is 0 for a pass, 1 if a check failed, 2 for bad usage or work that could not be
    done, and 3 if two things could not be compared.
    """


complete_values(thrice)


def _interrupt(*_: object) -> NoReturn:
    # A second Ctrl-C must not cut short the removal of containers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _run() -> int:
    try:
        with explained():
            return int(thrice.main(prog_name="thrice", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        show([Line(usage.getvalue().rstrip())], stderr=True)
        return ExitCode.ERROR
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except ThriceError as error:
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
        show([Line(f"error: {message}", "red")], stderr=True)
        if "--json" in sys.argv:
            show_json({"error": message})
        return ExitCode.NOT_COMPARABLE if isinstance(error, NotComparableError) else ExitCode.ERROR
    except Exception:
        # Python's own exit code would be 1, which says that the subject failed a check.
        show([Line(traceback.format_exc().rstrip())], stderr=True)
        return ExitCode.ERROR


def main() -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    code = _run()
    if code == INTERRUPTED:
        sys.stdout.flush()
        os._exit(code)  # without waiting for a download in another thread
    sys.exit(code)
