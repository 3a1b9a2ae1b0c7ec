"""Find the line that left a bracket open, which a parser blames on all that follows it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

_PAIRS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"))
# Roughly the strings and comments of any language. A mistake here only loses a guess.
_TEXT = re.compile(rb""""[^"\n]{0,400}"|'[^'\n]{0,400}'|(?://|# |\* )[^\n]*""")
_LINE = re.compile(rb"(?m)^([ \t]*+)(\S[^\n]*)")
_GUESSES = 3


def unclosed_lines(source: bytes) -> Iterator[tuple[int, int]]:
    """The spans of a few likely lines.

    Such a line opens just what the file never closes, and the next line is not indented under it.
    """
    if _left_open(source) == (0, 0, 0):
        return
    code = _TEXT.sub(lambda found: b" " * len(found[0]), source)
    missing = _left_open(code)
    if min(missing) < 0 or not any(missing):
        return
    likely = (
        line.span(2)
        for line, after in pairwise(_LINE.finditer(code + b"\n."))
        if len(after[1]) <= len(line[1]) and _left_open(line[2]) == missing
        if not (len(after[1]) == len(line[1]) and after[2].startswith((b")", b"]", b"}")))
    )
    yield from islice(likely, _GUESSES)


def blanked(source: bytes, span: tuple[int, int]) -> bytes:
    start, end = span
    return source[:start] + b" " * (end - start) + source[end:]


def _left_open(text: bytes) -> tuple[int, ...]:
    return tuple(text.count(opening) - text.count(closing) for opening, closing in _PAIRS)
