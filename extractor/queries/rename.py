"""Every place to edit when a symbol gets another name, and apart from them the mere mentions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.facts import SymbolFact
from thrice.extractor.language import language_of
from thrice.extractor.queries import sites
from thrice.extractor.queries.answers import Answer, EnclosedRow, Row, place_of
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.lexing import Context, Word, find_words
from thrice.extractor.queries.overrides import family_of
from thrice.extractor.queries.texts import Texts

_HEADINGS = ("", "same name in code, not resolved:", "mentions in strings, comments and docs:")


class Site(EnclosedRow, frozen=True, kw_only=True):
    kinds: tuple[str, ...]
    columns: tuple[int, ...]
    # The name is on the line elsewhere too, and is to stay there.
    partial: bool
    # The line uses the name in several ways, and the columns are a guess.
    ambiguous: bool

    def label(self) -> str:
        columns = "".join(f"@{it}" for it in self.columns) if self.partial else ""
        return f"{self.line}{columns}{'?' * self.ambiguous}"


class Mention(Row, frozen=True, kw_only=True):
    context: Context
    columns: tuple[int, ...]

    def group(self) -> int:
        return 1 if self.context is Context.CODE else 2


class RenamePlan(Answer, frozen=True, kw_only=True):
    ROWS: ClassVar[str] = "sites"

    name: str
    sites: tuple[Site, ...]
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


class _Line(Struct, gc=False):
    """What the facts say of the symbol on one line."""

    source: str
    test: bool
    kinds: set[str]


class _File(Struct):
    ours: dict[int, _Line] = {}
    # The lines that define or use another symbol of the same name.
    others: set[int] = set()
    # Whether the name, alone, means another symbol at the top of this file.
    is_taken: bool = False


def plan_rename(graph: Graph, texts: Texts, symbol: SymbolFact) -> RenamePlan:
    files, unresolved = _lines_by_file(graph, symbol), graph.unresolved(symbol.name)
    found: list[Site] = []
    mentions: list[Mention] = []
    for path, text in texts.holding(symbol.name):
        language = language_of(path)
        is_prose = path not in files if language is None else language.name == "markdown"
        folder = None if is_prose else language.folder if language else "ansible"
        words = list(find_words(text, symbol.name, folder))
        if not words:
            continue
        file = files.get(path) or _File()
        is_test = language is not None and re.search(language.tests, path) is not None
        edits = _sites(path, words, file, symbol)
        if folder == "python" and _is_exported(file, edits, symbol):
            edits += _public_entries(path, sites.listed_as_public(text, words), file, is_test)
        found += sorted(edits, key=attrgetter("line"))
        edited = {(it.line, column) for it in edits for column in it.columns}
        left = [
            it
            for it in words
            if (it.line, it.column) not in edited
            and (it.context is not Context.CODE or _may_be(symbol, it, file, path in unresolved))
        ]
        mentions += _mentions(path, left, is_test)
    return RenamePlan(
        symbol=place_of(symbol),
        total_count=len(found),
        shown_count=len(found),
        unresolved_count=sum(unresolved.values()),
        name=symbol.name,
        sites=tuple(found),
        mention_count=len(mentions),
        mentions=tuple(mentions),
    )


def _lines_by_file(graph: Graph, symbol: SymbolFact) -> dict[str, _File]:
    family, named = family_of(graph, symbol), graph.named(symbol.name)
    files: dict[str, _File] = defaultdict(_File)

    def note(path: str, line: int, kind: str, source: str, test: bool) -> None:
        files[path].ours.setdefault(line, _Line(source, test, set())).kinds.add(kind)

    for it in named.symbols:
        if it.id in family:
            note(it.file, it.line, family[it.id], it.id, it.test)
        elif it.parent != symbol.id or it.symbol_kind != "constructor":
            files[it.file].others.add(it.line)
            files[it.file].is_taken |= it.parent == it.file
    for it in graph.constructors:
        if it.parent == symbol.id:
            note(it.file, it.line, "constructor", it.id, it.test)
    for use in named.uses:
        if use.target not in family:
            files[use.file].others.add(use.line)
            files[use.file].is_taken |= use.kind == "import_use"
        elif use.kind != "implementation":
            note(use.file, use.line, use.kind, use.source, use.test)
    return dict(files)


def _sites(path: str, words: list[Word], file: _File, symbol: SymbolFact) -> list[Site]:
    if not file.ours:
        return []
    by_line = {line: list(same) for line, same in groupby(words, attrgetter("line"))}
    aliases = {
        alias
        for line, facts in file.ours.items()
        if "import_use" in facts.kinds
        for word in by_line.get(line, ())
        if (alias := sites.alias_of(word, symbol.name))
    }
    found = []
    for line, facts in file.ours.items():
        if line not in by_line:
            continue
        on_line, is_member = by_line[line], symbol.parent != symbol.file
        if len(on_line) == 1 and not aliases:
            chosen, ambiguous = on_line, False
        else:
            chosen, ambiguous = sites.choose(on_line, facts.kinds, aliases, is_member=is_member)
        if chosen:
            found.append(
                Site(
                    file=path,
                    line=line,
                    test=facts.test,
                    source=facts.source,
                    kinds=tuple(sorted(facts.kinds)),
                    columns=tuple(sorted(it.column for it in chosen)),
                    partial=len(chosen) < len(on_line),
                    ambiguous=ambiguous or (line in file.others and len(chosen) == len(on_line)),
                )
            )
    return found


def _is_exported(file: _File, edits: list[Site], symbol: SymbolFact) -> bool:
    """Whether the name in this module's `__all__` would be the symbol."""
    return symbol.parent == symbol.file and (
        not file.is_taken or any("definition" in it.kinds for it in edits)
    )


def _public_entries(path: str, words: list[Word], file: _File, is_test: bool) -> list[Site]:
    return [
        Site(
            file=path,
            line=word.line,
            test=is_test,
            source=path,
            kinds=("export",),
            columns=(word.column,),
            partial=False,
            # With no other fact here it came by a star import, or is something else.
            ambiguous=not file.ours,
        )
        for word in words
    ]


def _may_be(symbol: SymbolFact, word: Word, file: _File, has_unresolved: bool) -> bool:
    """Whether a word in code that is no site could still be the symbol."""
    if word.line in file.others:
        return False
    return has_unresolved or (symbol.symbol_kind == "field" and sites.is_keyword(word))


def _mentions(path: str, words: list[Word], is_test: bool) -> list[Mention]:
    return [
        Mention(
            file=path,
            line=line,
            test=is_test,
            context=context,
            columns=tuple(it.column for it in same),
        )
        for (line, context), same in groupby(words, attrgetter("line", "context"))
    ]
