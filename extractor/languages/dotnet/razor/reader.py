"""Read a page as the C# class that it compiles to, with the lines of the page."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from functools import reduce
from itertools import accumulate

from msgspec.structs import replace

from thrice.extractor.languages.dotnet import CSHARP
from thrice.extractor.languages.dotnet.razor.page import Page, Piece
from thrice.extractor.languages.dotnet.razor.placing import RENDER_NAME
from thrice.extractor.languages.dotnet.razor.scanner import Scanner, TooDeepError
from thrice.extractor.model.language import Language
from thrice.extractor.reading.code import read as read_code
from thrice.extractor.reading.records import (
    AS_CONSTRUCTOR,
    AS_VALUE,
    GLOBAL,
    MEMBER,
    Reading,
)


class _Lines:
    def __init__(self, source: bytes) -> None:
        self._ends = list(accumulate(map(len, source.splitlines(keepends=True))))[:-1]

    def of(self, offset: int) -> int:
        return bisect_right(self._ends, offset) + 1

    def behind(self, pieces: list[Piece]) -> list[int]:
        """The page's line for each line of the C#, in which every piece starts a new one."""
        lines = [1]
        for at, text in pieces:
            first = lines[-1] if at < 0 else self.of(at)
            lines += range(first, first + text.count(b"\n") + 1)
        return [*lines, lines[-1]]


def read(source: bytes, language: Language) -> Reading:
    scanner, lines, too_deep_at = Scanner(source), _Lines(source), None
    try:
        scanner.markup()
    except TooDeepError:
        too_deep_at = scanner.at
    page = scanner.page
    pieces = page.pieces(len(source) - len(source.lstrip()))
    reading = read_code(b"\n".join(text for _, text in pieces), CSHARP)
    if reading.skipped:
        return reading
    reading = _with_tags(_relined(reading, lines.behind(pieces)), page, lines)
    reading = replace(reading, notes=_notes(reading, page))
    if too_deep_at is not None:
        return replace(reading, problem="too_deep", problem_line=lines.of(too_deep_at))
    if page.unclosed_at is not None and reading.problem is None:
        return replace(reading, problem="syntax_error", problem_line=lines.of(page.unclosed_at))
    return reading


def _notes(reading: Reading, page: Page) -> dict[str, tuple[str, ...]]:
    notes = dict(reading.notes)
    if aliases := notes.pop("global aliases", None):
        notes["aliases"] = aliases
    if page.namespace:
        notes["namespace"] = (page.namespace.decode("utf-8", "replace"),)
    if page.base or page.properties:
        notes["lends"] = ()
    if not page.base and (types := notes.get("types")):
        # Interfaces alone must not put this part before one that has the base class.
        notes["types"] = (*types[:2], "partial", *types[3:])
    return notes


def _relined(reading: Reading, lines: list[int]) -> Reading:
    uses = array("i", reading.uses)
    uses[::4] = array("i", [lines[line] for line in uses[::4]])
    return replace(
        reading,
        problem_line=reading.problem_line and lines[reading.problem_line],
        definitions=tuple(
            replace(it, sites=tuple((kind, lines[line]) for kind, line in it.sites))
            for it in reading.definitions
        ),
        imports=tuple(replace(it, line=lines[it.line]) for it in reading.imports),
        uses=uses.tobytes(),
    )


def _with_tags(reading: Reading, page: Page, lines: _Lines) -> Reading:
    """Add the uses of components and their parameters. As C#, they would be slow to read."""
    if not reading.definitions:
        return reading
    terms, uses, names = array("i", reading.terms), array("i", reading.uses), list(reading.names)
    known: dict[tuple[int, bytes], int] = {}

    def term(holder: int, name: bytes) -> int:
        if (holder, name) not in known:
            known[holder, name] = len(terms) // 3
            terms.extend((MEMBER if holder else GLOBAL, holder, len(names)))
            names.append(("" if holder else "component\0\0") + name.decode("utf-8", "replace"))
        return known[holder, name]

    render = next((n for n, it in enumerate(reading.definitions) if it.name == RENDER_NAME), 0)
    for tag in page.tags:
        owner, line = 0 if tag.is_in_members else render, lines.of(tag.at - 1)
        component = reduce(term, tag.name.split(b"."), 0)
        uses.extend((line, component, AS_CONSTRUCTOR, owner))
        if tag.parent and all(name == b"Context" for _, name in tag.parameters):
            slot = reduce(term, (*tag.parent.split(b"."), tag.name), 0)
            uses.extend((line, slot, AS_VALUE, owner))
        for at, name in tag.parameters:
            uses.extend((lines.of(at), term(component, name), AS_VALUE, owner))
    return replace(reading, terms=terms.tobytes(), uses=uses.tobytes(), names=tuple(names))
