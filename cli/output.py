"""The one way to the terminal. Nothing that passes through here is read as markup or controls."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from thrice.results.redaction import redacted_json
from thrice.results.text import printable, printable_lines

# A CI runner obeys a line that starts with ::, or that holds ##[ or ##vso[ anywhere.
_RUNNER_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:)|##(?=(?:vso)?\[)")

_STYLES = {
    "ok": "green",
    "pass": "green",
    "good": "green",
    "complete": "green",
    "lower": "green",
    "warning": "yellow",
    "skipped": "yellow",
    "incomplete": "yellow",
    "not_comparable": "yellow",
    "error": "yellow",
    "unsupported": "yellow",
    "not_applicable": "dim",
    "not_graded": "dim",
    "partial": "yellow",
    "known_gap": "yellow",
    "gap_closed": "bold reverse green",
    "source_unavailable": "yellow",
    "infrastructure": "yellow",
}
_SPELLINGS = {"known_gap": "KNOWN", "gap_closed": "PROMOTE", "not_graded": "not graded"}


@dataclass(frozen=True)
class Line:
    text: str
    style: str = ""
    link: str | None = None


@dataclass(frozen=True)
class Grid:
    """A table, whatever it ends up drawn with. A heading that starts with > is right-aligned."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str | Line]]


Block = Line | Grid


def outcome(word: str) -> Line:
    return Line(_SPELLINGS.get(word, word), _STYLES.get(word, "bold red"))


def marked(said: str, *, wrong: bool) -> Line:
    """A mark says that the subject should not have said it, where there is no colour."""
    return Line(f"{said} (!)" if wrong else said, outcome("fail" if wrong else "pass").style)


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    # A pipe has no width. A wrapped table is hard on grep, and starts lines in a cell's middle.
    return Console(file=stream, width=None if stream.isatty() else 1 << 20, highlight=False)


def inert(lines: str) -> str:
    """Lines that no CI runner takes for a command."""
    return _RUNNER_COMMAND.sub(lambda match: f"{match[0]}\\", lines)


def text(cell: str | Line) -> Text:
    line = cell if isinstance(cell, Line) else Line(cell)
    shown = f"{line.text}  {line.link}" if line.link else line.text
    return Text(inert(printable_lines(shown)), style=line.style)


def _one_line(cell: str | Line) -> Text:
    line = cell if isinstance(cell, Line) else Line(cell)
    return text(replace(line, text=printable(line.text)))


def table(grid: Grid) -> Table:
    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in grid.headings:
        right = heading.startswith(">")
        drawn.add_column(
            heading.removeprefix(">"), justify="right" if right else "left", overflow="fold"
        )
    for row in grid.rows:
        drawn.add_row(*map(_one_line, row))
    return drawn


def show(blocks: Iterable[Block], *, stderr: bool = False) -> None:
    terminal = console(stderr=stderr)
    for block in blocks:
        if isinstance(block, Line):
            terminal.print(text(block), soft_wrap=True)
        elif block.rows:
            terminal.print()
            terminal.print(table(block))
            terminal.print()


def json_text(document: object) -> str:
    written = json.dumps(redacted_json(to_jsonable_python(document)), indent=2)
    return _RUNNER_COMMAND.sub(r"#\\u0023", written) + "\n"  # the same data, spelled otherwise


def show_json(document: object) -> None:
    sys.stdout.write(json_text(document))


def report(as_json: bool, document: object, blocks: Iterable[Block]) -> None:
    if as_json:
        show_json(document)
    else:
        show(blocks)
