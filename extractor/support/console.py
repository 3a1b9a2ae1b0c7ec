"""All that is printed, or told to an agent, passes through here.

Names, messages and snippets come from a repository, and must not drive a terminal or forge a
command in a CI log. So callers give lists of lines, and only this module joins them.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from thrice.extractor.support.urls import redacted

# Patterns are compiled on first use, which most runs never reach.
# GitHub's runner obeys `::` after leading white space, and looks past invisible characters.
_LEADING_COLONS = r"^([^!-~]*):(?=[^!-~]*:)"
# It obeys `##[` anywhere in a line, as Azure's agent obeys `##vso[`.
_BRACKET_OF_A_COMMAND = r"(?i)(##(?:vso)?)\["


def printable(line: str) -> str:
    """The line without credentials, and with control characters and CI commands spelled out."""
    line = redacted(line)
    if not line.isprintable():
        line = "".join(it if it.isprintable() else ascii(it)[1:-1] for it in line)
    if "##" in line:
        line = re.sub(_BRACKET_OF_A_COMMAND, r"\1\\x5b", line)
    if "::" in line or not line.isascii():
        line = re.sub(_LEADING_COLONS, r"\1\\x3a", line)
    return line


def as_text(lines: list[str]) -> str:
    return "\n".join(map(printable, lines))


def as_json(document: object) -> str:
    """One line. It decodes to exactly the document, since only JSON's own escapes are added."""
    # A run that has nothing to do takes less time than this import.
    from msgspec import json

    text = json.encode(document).decode()
    if not text.isprintable():
        from json import dumps

        text = text.translate(
            {ord(it): dumps(it)[1:-1] for it in set(text) if not it.isprintable()}
        )
    return re.sub(_BRACKET_OF_A_COMMAND, r"\1\\u005b", text) if "##" in text else text


def print_lines(lines: list[str]) -> None:
    _print(as_text(lines))


def print_json(document: object) -> None:
    _print(as_json(document))


def print_to_stderr(lines: list[str], end: str = "\n") -> None:
    with _whether_read_or_not(sys.stderr):
        print(as_text(lines), end=end, file=sys.stderr, flush=True)


def print_errors(errors: list[str]) -> None:
    for error in errors:
        print_to_stderr([f"thrice-graph: {error}"])


def warn(text: str) -> None:
    print_errors([f"warning: {text}"])


def print_traceback() -> None:
    import traceback

    print_to_stderr(traceback.format_exc().splitlines())


def confirm(question: str) -> bool:
    """Ask, if there is a terminal to ask on."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    print_to_stderr([f"{question} [y/N] "], end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _print(text: str) -> None:
    # UTF-8 whatever the locale, like the files.
    with _whether_read_or_not(sys.stdout):
        sys.stdout.buffer.write(text.encode() + b"\n")
        sys.stdout.buffer.flush()


@contextmanager
def _whether_read_or_not(stream: TextIO) -> Iterator[None]:
    """A reader that stops early, as `head` does, must not change the exit code."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
