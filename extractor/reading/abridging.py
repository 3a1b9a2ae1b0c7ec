"""Leave out the long function bodies of a file that is generated or vendored.

Its users need what it declares, and the bodies can be most of a repository's code. They are found
by pairing braces, which takes a small part of the time that parsing them would.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.reading.records import Reading

_COMMENT = rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
# A string that is left open ends with its line. A slash starts a regular expression only where no
# value stands before it.
_LITERAL = (
    rb'"""(?:[^"]++|"(?!""))*+(?:""")?|"(?<=@")[^"]*+(?:""[^"]*+)*+"?'
    rb"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
    rb"|/(?:(?<=[(,=:\[!&|?\t]/)|(?<=[(,=:\[&|? ] /)|(?<=return /))"
    rb"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]|\\.){0,500}+\]){1,500}+/"
)
_TO_A_BRACE = re.compile(
    rb"""(?s)(?:[^{}"'`/]++|%b|%b|/)*+(?:(\{)|(\})|\Z)""" % (_COMMENT, _LITERAL)
)
_NO_CODE = re.compile(b"%b|%b" % (_COMMENT, _LITERAL), re.S)
# What a function's body follows: its parameters, and perhaps a type or an arrow.
_FUNCTION = re.compile(rb"\)[^()=\n]{0,120}+(?:=>)?\s*+\Z")
# Kotlin, Scala and C# have types with parameters. In C, `struct` can start a function's type.
_TYPE = re.compile(
    rb"\b(?:class|interface|object|record|trait|impl|extension) +[\w<:]"
    rb"|\b(?:struct|enum|union|namespace) [^()]*+\Z"
)
_HEADER_BYTES = 4000


class Abridged(Struct, frozen=True):
    """Of what is left out it has only the line ends, so that no line moves."""

    text: bytes
    # From each of these offsets of the text on, the source is longer by so much more.
    starts: list[int]
    shifts: list[int]

    def restored(self, reading: Reading) -> Reading:
        """The text's reading, with the offsets of the source."""
        return replace(reading, positions=reading.positions.moved(self._moved))

    def _moved(self, offsets: Sequence[int]) -> list[int]:
        return [it + self.shifts[bisect_right(self.starts, it)] for it in offsets]


def abridged(source: bytes, repeats: Iterable[tuple[int, int]] = ()) -> Abridged | None:
    """Without its long bodies and these other stretches. None if it has neither."""
    text, starts, shifts, done = bytearray(), [], [0], 0
    for start, end in sorted([*_long_bodies(source), *repeats]):
        if start < done:
            continue
        text += source[done:start] + b"\n" * source.count(b"\n", start, end)
        starts.append(len(text))
        shifts.append(end - len(text))
        done = end
    return Abridged(bytes(text) + source[done:], starts, shifts) if starts else None


def _long_bodies(source: bytes) -> Iterator[tuple[int, int]]:
    done = 0
    for before, start, end in sorted(_long_blocks(source)):
        if start >= done:
            written = source[max(before, start - _HEADER_BYTES) : start - 1]
            header = _NO_CODE.sub(b" ", written).rpartition(b";")[2]
            if _FUNCTION.search(header) and not _TYPE.search(header):
                yield start, (done := end)


def _long_blocks(source: bytes) -> list[tuple[int, int, int]]:
    """Where each one's header may start, and its inside. None count if the braces do not pair."""
    blocks, opened = [], []
    for found in _TO_A_BRACE.finditer(source):
        span = found.span()
        if found.lastindex == 1:
            opened.append(span)
        elif found.lastindex == 2:
            if not opened:
                return []
            before, start = opened.pop()
            if span[1] - start > limits.ABRIDGED_BODY_BYTES:
                blocks.append((before, start, span[1] - 1))
    return [] if opened else blocks
