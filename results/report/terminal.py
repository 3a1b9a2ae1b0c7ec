"""The one way to the terminal. Nothing that passes through here is read as markup or controls."""

import json
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table as DrawnTable
from rich.text import Text

from thrice.results.report.blocks import Block, Line, Patch, Table, as_line
from thrice.results.support.redaction import redacted_json
from thrice.results.support.text import printable, printable_lines

# A CI runner obeys a line that starts with ::, or that holds ##[ or ##vso[ anywhere.
_RUNNER_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:)|##(?=(?:vso)?\[)")


def _discard_the_rest(stream: IO[str]) -> None:
    """A reader such as `head` has left. That must not change the command's exit code."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Console(Console):
    def on_broken_pipe(self) -> None:
        _discard_the_rest(self.file)


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    # A pipe has no width. A wrapped table is hard on grep, and starts lines in a cell's middle.
    return _Console(file=stream, width=None if stream.isatty() else 1 << 20, highlight=False)


def inert(lines: str) -> str:
    """Lines that no CI runner takes for a command."""
    return _RUNNER_COMMAND.sub(lambda match: f"{match[0]}\\", lines)


def text(cell: str | Line) -> Text:
    line = as_line(cell)
    shown = f"{line.text}  {line.link}" if line.link else line.text
    return Text(inert(printable_lines(shown)), style=line.style)


def _one_line(cell: str | Line) -> Text:
    line = as_line(cell)
    return text(replace(line, text=printable(line.text)))


def drawn_table(table: Table) -> DrawnTable:
    drawn = DrawnTable(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in table.headings:
        right = heading.startswith(">")
        drawn.add_column(
            heading.removeprefix(">"), justify="right" if right else "left", overflow="fold"
        )
    for row in filter(None, (*table.rows, table.total)):
        drawn.add_row(*map(_one_line, row))
    return drawn


def show(blocks: Iterable[Block], *, stderr: bool = False) -> None:
    terminal = console(stderr=stderr)
    for block in blocks:
        if isinstance(block, Line):
            terminal.print(text(block), soft_wrap=True)
        elif isinstance(block, Patch):
            for line in block.lines():
                terminal.print(text(replace(line, text=f"    {line.text}")), soft_wrap=True)
        elif block.rows:
            terminal.print()
            terminal.print(drawn_table(block))
            terminal.print()


def json_text(document: object) -> str:
    written = json.dumps(redacted_json(to_jsonable_python(document)), indent=2)
    return _RUNNER_COMMAND.sub(r"#\\u0023", written) + "\n"  # the same data, spelled otherwise


def show_json(document: object) -> None:
    show_verbatim(json_text(document))


def show_verbatim(safe_text: str) -> None:
    try:
        sys.stdout.write(safe_text)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_the_rest(sys.stdout)
