"""Every place to edit when a symbol gets another name, and apart from them the mere mentions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from posixpath import basename, dirname, join, splitext
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries.accounts import Account, Edit, Form
from thrice.extractor.queries.answers import Answer, EnclosedRow, Reason, Row, place_of
from thrice.extractor.queries.graph import POSSIBLE, Graph
from thrice.extractor.queries.lexing import Context
from thrice.extractor.queries.occurrences import Occurrences
from thrice.extractor.queries.sites import DEFINING, Line
from thrice.extractor.queries.texts import Texts

_HEADINGS = (
    "",
    "possible uses:",
    "same name in code, not resolved:",
    "mentions in strings, comments and docs:",
)
_GROUPS = {Reason.POSSIBLE: 1, Reason.RESPELLED: 1, Reason.TEXT: 3}
_BOUND = "It seems to implement a member of a library, whose name cannot change."


class Rewrite(Struct, frozen=True, kw_only=True):
    """An edit that is more than putting the new name for the old."""

    column: int
    old: str
    new: str


class Site(EnclosedRow, frozen=True, kw_only=True):
    kinds: tuple[str, ...]
    columns: tuple[int, ...]
    # The name is on the line elsewhere too, and is to stay there.
    partial: bool
    # The columns are a guess, or the edit is not enough.
    ambiguous: bool
    rewrites: tuple[Rewrite, ...] = ()

    def label(self) -> str:
        columns = "".join(f"@{it}" for it in self.columns) if self.partial else ""
        rewrites = "".join(f"@{it.column}[{it.old} => {it.new}]" for it in self.rewrites)
        return f"{self.line}{columns}{rewrites}{'?' * self.ambiguous}"


class Mention(Row, frozen=True, kw_only=True):
    context: Context
    columns: tuple[int, ...]
    reason: Reason

    def group(self) -> int:
        return _GROUPS.get(self.reason, 2)


class Move(Struct, frozen=True, kw_only=True):
    file: str
    new: str


class RenamePlan(Answer, frozen=True, kw_only=True):
    ROWS: ClassVar[str] = "sites"

    name: str
    sites: tuple[Site, ...]
    moves: tuple[Move, ...]
    implements_outside: bool
    mention_count: int
    mentions: tuple[Mention, ...]

    def asides(self) -> Sequence[Row]:
        return self.mentions

    def showing(self, rows: Sequence[Row], asides: Sequence[Row]) -> Self:
        return replace(super().showing(rows, asides), mentions=tuple(asides))

    def heading(self, group: int) -> str:
        return _HEADINGS[group]

    def more_counts(self) -> dict[str, int]:
        return {"mentions": self.mention_count, "mentions_shown": len(self.mentions)}


def plan_rename(graph: Graph, texts: Texts, symbol: SymbolFact) -> RenamePlan:
    occurrences = Occurrences(graph, texts, symbol)
    accounts = occurrences.accounts()
    is_bound = occurrences.overrides_outside() or any(
        edit.is_bound for it in accounts for edit in it.edits
    )
    found = [site for it in accounts for site in _sites(it, texts.is_test(it.path), is_bound)]
    mentions = [row for it in accounts for row in _mentions(it, texts.is_test(it.path))]
    rules = renaming_of(symbol.language)
    is_keyword = (
        symbol.id == f"{symbol.file}:{rules.nameless_export}" or symbol.name in rules.keywords
    )
    if is_keyword or not any("definition" in it.kinds for it in found):
        raise GraphError(
            f"{symbol.id}: its definition does not spell a name of its own, so there is none to"
            " replace. Ask for its references instead."
        )
    moves = tuple(_moves(graph, symbol, occurrences))
    caveats = [f"Also rename the file {it.file}." for it in moves] + [_BOUND] * is_bound
    return RenamePlan(
        symbol=place_of(symbol),
        total_count=len(found),
        shown_count=len(found),
        unresolved_count=sum(graph.unresolved(symbol.name).values()),
        caveats=tuple(caveats),
        name=symbol.name,
        sites=tuple(found),
        moves=moves,
        implements_outside=is_bound,
        mention_count=len(mentions),
        mentions=tuple(mentions),
    )


def _moves(graph: Graph, symbol: SymbolFact, occurrences: Occurrences) -> Iterator[Move]:
    for it in graph.symbols(symbol.name):
        stem, suffix = splitext(basename(it.file))
        is_named_after = it.id in occurrences.roles and it.id == f"{it.file}:{stem}"
        if is_named_after and renaming_of(it.language).types_name_files:
            yield Move(file=it.file, new=join(dirname(it.file), "{name}" + suffix))


def _sites(account: Account, is_test: bool, is_bound: bool) -> Iterator[Site]:
    written = Counter(it.line for it in account.words)
    ordered = sorted(account.edits, key=attrgetter("word.offset"))
    for number, same in groupby(ordered, attrgetter("word.line")):
        edits = list(same)
        line = account.facts.lines.get(number) or Line(account.path, is_test)
        columns = tuple(it.word.column for it in edits if it.form is Form.PLAIN)
        kinds = line.kinds | {it.form.value for it in edits if it.form is not Form.PLAIN}
        if any(it.is_export for it in edits):
            kinds.add("export")
        if any(it.is_eliminated for it in edits):
            kinds.add(POSSIBLE)
        yield Site(
            file=account.path,
            line=number,
            test=line.test,
            source=line.source,
            kinds=tuple(sorted(kinds or {POSSIBLE})),
            columns=columns,
            partial=len(columns) < max(written[number], len(edits)),
            ambiguous=any(it.is_guess for it in edits) or (is_bound and bool(kinds & DEFINING)),
            rewrites=tuple(_rewrite(it) for it in edits if it.form is not Form.PLAIN),
        )


def _rewrite(edit: Edit) -> Rewrite:
    return Rewrite(column=edit.word.column - edit.lead, old=edit.old, new=edit.new)


def _mentions(account: Account, is_test: bool) -> Iterator[Mention]:
    ordered = sorted(account.doubts, key=attrgetter("word.offset"))
    for (line, context, reason), same in groupby(
        ordered, attrgetter("word.line", "word.context", "reason")
    ):
        yield Mention(
            file=account.path,
            line=line,
            test=is_test,
            context=context if reason is Reason.TEXT else Context.CODE,
            columns=tuple(it.word.column for it in same),
            reason=reason,
        )
