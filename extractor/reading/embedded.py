"""Read code that lies among other text: join its pieces into a program, and keep their lines."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate

from msgspec import msgpack
from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.native.core import Source
from thrice.extractor.reading import code
from thrice.extractor.reading.records import Reading
from thrice.extractor.reading.syntax import Syntax

# An offset in the file, and code. With a negative offset, it has the line of the piece before it.
Piece = tuple[int, bytes]


def read_pieces(
    source: bytes, pieces: list[Piece], language: Language, syntax: Syntax | None = None
) -> Reading:
    """Each piece starts a new line of the program, so each such line has one line in the file."""
    reading = code.read(b"\n".join(text for _, text in pieces), language, syntax)
    line_of, lines = Source(source).line, [1]
    for at, text in pieces:
        first = lines[-1] if at < 0 else line_of(at)
        lines += range(first, first + text.count(b"\n") + 1)
    return _with_lines(_with_offsets(reading, source, pieces), [*lines, lines[-1]].__getitem__)


def _with_offsets(reading: Reading, source: bytes, pieces: list[Piece]) -> Reading:
    """A name has an offset in the file only if its piece was copied as it stands."""
    starts = list(accumulate((len(text) + 1 for _, text in pieces), initial=0))
    origins = [at if at >= 0 and source.startswith(text, at) else -1 for at, text in pieces]

    def moved(offsets: Sequence[int]) -> list[int]:
        numbers = [min(bisect_right(starts, it), len(pieces)) - 1 for it in offsets]
        return [
            -1 if number < 0 or origins[number] < 0 else origins[number] + it - starts[number]
            for it, number in zip(offsets, numbers, strict=True)
        ]

    return replace(reading, positions=reading.positions.moved(moved))


def _with_lines(reading: Reading, moved: Callable[[int], int]) -> Reading:
    uses = array("i", reading.positions.uses)
    uses[::4] = array("i", map(moved, uses[::4]))
    return replace(
        reading,
        problem_line=reading.problem_line and moved(reading.problem_line),
        definitions=tuple(
            replace(it, sites=tuple((kind, moved(line)) for kind, line in it.sites))
            for it in reading.definitions
        ),
        imports=tuple(replace(it, line=moved(it.line)) for it in reading.imports),
        positions=replace(reading.positions, uses=uses.tobytes()),
        wiring=reading.wiring and _moved_wiring(reading.wiring, moved),
    )


def _moved_wiring(encoded: bytes, moved: Callable[[int], int]) -> bytes:
    from thrice.extractor.reading.frameworks.records import Wiring

    wiring = msgpack.decode(encoded, type=Wiring)
    wiring.endpoints = [replace(it, line=moved(it.line)) for it in wiring.endpoints]
    wiring.calls = [replace(it, line=moved(it.line)) for it in wiring.calls]
    wiring.relays = [replace(it, line=moved(it.line)) for it in wiring.relays]
    wiring.notes = [replace(it, line=moved(it.line)) for it in wiring.notes]
    return wiring.encode()
