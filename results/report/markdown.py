"""Reports as Markdown that fits in a pull-request comment."""

import re
from collections.abc import Iterable, Iterator

from thrice.results.report.blocks import Block, Line, Patch, as_line
from thrice.results.report.terminal import inert
from thrice.results.support.text import printable, printable_lines

# GitHub refuses a comment of more than 65,536 characters.
LONGEST = 60_000
MOST_ROWS = 40

_SPECIAL = re.compile(r"[\\`*_{}\[\]<>|#!~&$]")


def _escaped(cell: str | Line) -> str:
    line = as_line(cell)
    plain = _SPECIAL.sub(r"\\\g<0>", " ".join(printable_lines(line.text).split()))
    # A joiner after @ keeps a decorator's name from mentioning somebody.
    plain = plain.replace("@", "@\u2060")
    if line.link:
        plain = f"[{plain}](<{re.sub(r'[<>]', '', printable(line.link))}>)"
    return f"**{plain}**" if plain and "bold" in line.style else plain


def _fenced(text: str) -> str:
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", text))]))
    return f"\n{fence}diff\n{text}\n{fence}\n"


def _parts(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Line):
            yield f"- {_escaped(block)}" if block.text.startswith(" ") else f"\n{_escaped(block)}\n"
        elif isinstance(block, Patch):
            yield _fenced("\n".join(printable(line.text) for line in block.lines()))
        elif block.rows:
            shown = filter(None, (*block.rows[:MOST_ROWS], block.total))
            rows = [
                [heading.removeprefix(">") for heading in block.headings],
                ["--:" if heading.startswith(">") else "---" for heading in block.headings],
                *([_escaped(cell) for cell in row] for row in shown),
            ]
            yield "\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n"
            if len(block.rows) > MOST_ROWS:
                yield f"and {len(block.rows) - MOST_ROWS:,} more rows\n"


def markdown(blocks: Iterable[Block]) -> str:
    """Reports put what matters most first, so it is the end that gives way."""
    kept, size = [], 0
    for part in _parts(blocks):
        size += len(part.encode()) + 1
        if size > LONGEST:
            kept.append("\nThe rest does not fit in a comment. `--json` has it all.")
            break
        kept.append(part)
    return inert(re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()) + "\n"
