"""What the answers have in common. Their fields are public: docs/graph/queries.md has each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.model.facts import SymbolFact


class Place(Struct, frozen=True, kw_only=True):
    id: str
    qualified_name: str
    symbol_kind: str
    file: str
    line: int

    def describe(self) -> str:
        return f"{self.id} ({self.symbol_kind}, line {self.line})"


def place_of(symbol: SymbolFact) -> Place:
    return Place(
        id=symbol.id,
        qualified_name=symbol.qualified_name,
        symbol_kind=symbol.symbol_kind,
        file=symbol.file,
        line=symbol.line,
    )


class Reason(StrEnum):
    """Why a place may be a use of the symbol, though it is not known to be."""

    POSSIBLE = "possible"
    OVERRIDDEN = "overridden"
    RESPELLED = "respelled"
    UNRESOLVED = "unresolved"
    UNLINKED = "unlinked"
    TEXT = "text"


class Row(Struct, frozen=True, kw_only=True, gc=False):
    file: str
    line: int
    test: bool

    def group(self) -> int:
        """The part of the answer that it is in. A lower one is more important."""
        return 0

    def inside(self) -> str:
        """The symbol around the line, as its file knows it."""
        return ""

    def label(self) -> str:
        return str(self.line)


class EnclosedRow(Row, frozen=True, kw_only=True):
    source: str

    def inside(self) -> str:
        return self.source.removeprefix(self.file).removeprefix(":")


class Answer(Struct, frozen=True, kw_only=True):
    # The name of the field whose rows are counted.
    ROWS: ClassVar[str]

    symbol: Place
    total_count: int
    shown_count: int = 0
    truncated: bool = False
    over_budget: bool = False
    # No walk here has a cap. The key is for readers that compare tools, some of which have.
    cut_short: bool = False
    # Uses of the same name whose meaning could not be worked out. Some may be this symbol.
    unresolved_count: int
    # What a reader could wrongly conclude from the rows, in a sentence each.
    caveats: tuple[str, ...] = ()

    def rows(self) -> Sequence[Row]:
        rows: Sequence[Row] = getattr(self, self.ROWS)
        return rows

    def asides(self) -> Sequence[Row]:
        """Rows that are listed and counted apart."""
        return ()

    def showing(self, rows: Sequence[Row], asides: Sequence[Row]) -> Self:
        shown = {self.ROWS: tuple(rows)}
        return replace(self, shown_count=len(rows), truncated=len(rows) < self.total_count, **shown)

    def heading(self, group: int) -> str:
        """The line above a group of rows in the text, if it needs one."""
        return ""

    def more_counts(self) -> dict[str, int]:
        """What the text's last line gives after the counts that every answer has."""
        return {}


def by_importance(rows: Sequence[Row]) -> list[int]:
    """The positions of the rows, the most important first.

    Within a group, code comes before tests. Files take turns, the one with most rows first.
    """
    tiers: dict[tuple[int, bool], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, row in enumerate(rows):
        tiers[row.group(), row.test][row.file].append(position)
    order = []
    for _, by_file in sorted(tiers.items()):
        files = sorted(by_file.values(), key=len, reverse=True)
        for turn in range(len(files[0])):
            while len(files[-1]) <= turn:
                files.pop()
            order += [positions[turn] for positions in files]
    return order
