"""Read a page as the C# class that it compiles to, with the lines of the page."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from functools import reduce

from msgspec.structs import replace

from thrice.extractor.languages.dotnet import CSHARP
from thrice.extractor.languages.dotnet.razor.page import Page
from thrice.extractor.languages.dotnet.razor.placing import RENDER_NAME
from thrice.extractor.languages.dotnet.razor.scanner import Scanner, TooDeepError
from thrice.extractor.model.language import Language
from thrice.extractor.native.core import Source
from thrice.extractor.reading.embedded import read_pieces
from thrice.extractor.reading.records import AS_CONSTRUCTOR, AS_VALUE, GLOBAL, MEMBER, Reading


def read(source: bytes, language: Language) -> Reading:
    scanner, line_of, too_deep_at = Scanner(source), Source(source).line, None
    try:
        scanner.markup()
    except TooDeepError:
        too_deep_at = scanner.at
    page = scanner.page
    pieces = page.pieces(len(source) - len(source.lstrip()))
    reading = read_pieces(source, pieces, CSHARP)
    if reading.skipped:
        return reading
    reading = _with_tags(reading, page, line_of)
    reading = replace(reading, notes=_notes(reading, page))
    if too_deep_at is not None:
        return replace(reading, problem="too_deep", problem_line=line_of(too_deep_at))
    if page.unclosed_at is not None and reading.problem is None:
        return replace(reading, problem="syntax_error", problem_line=line_of(page.unclosed_at))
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


def _with_tags(reading: Reading, page: Page, line_of: Callable[[int], int]) -> Reading:
    """Add the uses of components and their parameters. As C#, they would be slow to read."""
    if not reading.definitions:
        return reading
    terms, uses = array("i", reading.terms), array("i", reading.positions.uses)
    names = list(reading.names)
    known: dict[tuple[int, bytes], int] = {}

    def term(holder: int, name: bytes) -> int:
        if (holder, name) not in known:
            known[holder, name] = len(terms) // 3
            terms.extend((MEMBER if holder else GLOBAL, holder, len(names)))
            names.append(("" if holder else "component\0\0") + name.decode("utf-8", "replace"))
        return known[holder, name]

    render = next((n for n, it in enumerate(reading.definitions) if it.name == RENDER_NAME), 0)
    for tag in page.tags:
        owner, line = 0 if tag.is_in_members else render, line_of(tag.at - 1)
        component = reduce(term, tag.name.split(b"."), 0)
        uses.extend((line, component, AS_CONSTRUCTOR, owner))
        if tag.parent and all(name == b"Context" for _, name in tag.parameters):
            slot = reduce(term, (*tag.parent.split(b"."), tag.name), 0)
            uses.extend((line, slot, AS_VALUE, owner))
        for at, name in tag.parameters:
            uses.extend((line_of(at), term(component, name), AS_VALUE, owner))
    positions = replace(reading.positions, uses=uses.tobytes())
    return replace(reading, terms=terms.tobytes(), positions=positions, names=tuple(names))
