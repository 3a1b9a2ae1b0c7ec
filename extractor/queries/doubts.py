"""The places that may use a symbol, though no fact says that they do."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Final, Self

from msgspec.structs import replace

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.answers import Answer, EnclosedRow, Reason, Row
from thrice.extractor.queries.family import overridden_by
from thrice.extractor.queries.graph import POSSIBLE, Graph
from thrice.extractor.queries.view import View

HEADING: Final = "possible uses:"
# After every distance that a walk can reach.
GROUP: Final = 1 << 30
NOTHING_FOUND: Final = (
    "No use was linked. That does not show it is unused: a framework, reflection or code outside"
    " this repository may reach it."
)
_PROSE = (".rst", ".txt", ".adoc")


class PossibleUse(EnclosedRow, frozen=True, kw_only=True):
    reason: Reason

    def group(self) -> int:
        return GROUP


class WithPossibleUses(Answer, frozen=True, kw_only=True):
    possible_count: int = 0
    possible: tuple[PossibleUse, ...] = ()

    def asides(self) -> Sequence[Row]:
        return self.possible

    def showing(self, rows: Sequence[Row], asides: Sequence[Row]) -> Self:
        return replace(super().showing(rows, asides), possible=tuple(asides))

    def heading(self, group: int) -> str:
        return HEADING if group == GROUP else ""


def possible_uses(graph: Graph, symbol: SymbolFact, twins: Collection[str]) -> list[PossibleUse]:
    """Where it is one of several candidates, and where a member that it overrides is used."""
    above = overridden_by(graph, symbol)
    found = [(it, Reason.OVERRIDDEN) for it in graph.uses_of(symbol.name, above)]
    found += [
        (it, Reason.POSSIBLE)
        for it in graph.relations(symbol.name)
        if it.kind == POSSIBLE and (it.target in twins or it.target in above)
    ]
    rows = {
        (it.file, it.line): PossibleUse(
            file=it.file, line=it.line, test=it.test, source=it.source, reason=reason
        )
        for it, reason in found
        # An override that calls the member above it does not call itself.
        if reason is Reason.POSSIBLE or it.source != symbol.id
    }
    return [rows[it] for it in sorted(rows)]


def with_other_spellings(
    known: list[PossibleUse], view: View, symbol: SymbolFact, *, anywhere: bool
) -> list[PossibleUse]:
    """Add each line, outside comments and prose, whose name is not proven to be another's.

    If not `anywhere`, only abridged files are looked at.
    """
    only = [] if anywhere else view.abridged_files_with(symbol)
    if not anywhere and not only:
        return known
    # Few answers need the text, and what reads it takes long to import.
    from thrice.extractor.queries.accounts import Doubt
    from thrice.extractor.queries.lexing import Context
    from thrice.extractor.queries.occurrences import Occurrences

    rows, texts = {}, view.texts
    for account in Occurrences(view.graph, texts, symbol).accounts(only):
        path, language = account.path, texts.language_of(account.path)
        guessed = [Doubt(it.word, Reason.UNRESOLVED) for it in account.edits if it.is_eliminated]
        for doubt in () if language and language.is_prose else (*account.doubts, *guessed):
            if not anywhere and doubt.reason is not Reason.UNLINKED:
                continue
            if doubt.word.context is not Context.COMMENT and not path.endswith(_PROSE):
                line, is_test = doubt.word.line, texts.is_test(path)
                rows[path, line] = PossibleUse(
                    file=path, line=line, test=is_test, source=path, reason=doubt.reason
                )
    rows |= {(it.file, it.line): it for it in known}
    return [rows[it] for it in sorted(rows)]


def unresolved_count(graph: Graph, symbol: SymbolFact, rows: Collection[PossibleUse]) -> int:
    """The unresolved uses of the name, and the possible ones that are not among those."""
    counts = graph.unresolved(symbol.name)
    counted = (Reason.POSSIBLE, Reason.UNRESOLVED)
    return sum(counts.values()) + sum(
        it.reason not in counted or it.file not in counts for it in rows
    )
