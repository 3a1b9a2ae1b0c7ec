"""`thrice-graph`: parse arguments, and run one command."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from thrice.extractor.commands import COMMANDS
from thrice.extractor.commands.common import COULD_NOT_BE_DONE, print_failure
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import printable

_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Asking for the terminal's width would import shutil and three compressors on every run.
        super().__init__(formatter_class=partial(argparse.HelpFormatter, width=100), **options)

    def error(self, message: str) -> NoReturn:
        # It quotes the arguments, which a script may have taken from file names.
        super().error(printable(message))


def main(arguments: Sequence[str] | None = None) -> int:
    # Nearly everything lives until the end, so the collector would only rescan it.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        arguments = sys.argv[1:] if arguments is None else arguments
        options = parser_for(arguments).parse_args(arguments)
        status: int = options.run(options)
    except GraphError as error:
        print_failure(error, options)
        return COULD_NOT_BE_DONE
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if was_collecting:
            gc.freeze()
            gc.enable()
    return status


def parser_for(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """A parser that knows the options of the command that `arguments` begin with."""
    parser = _Parser(prog="thrice-graph", description="A code graph of a repository.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    chosen = arguments[0] if arguments else ""
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], description=COMMANDS[name])
        if name == chosen:
            module = import_module(f"thrice.extractor.commands.{name.replace('-', '_')}")
            module.add_arguments(command)
            if example := getattr(module, "EXAMPLE", None):
                command.epilog = f"Example: {example}"
            command.set_defaults(run=module.run)
    return parser
