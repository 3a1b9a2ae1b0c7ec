"""Every place to edit when a symbol gets another name, and apart from them the mere mentions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import ClassVar, Self

from msgspec.structs import replace

from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.queries import sites
from thrice.extractor.queries.answers import Answer, EnclosedRow, Row, place_of
from thrice.extractor.queries.family import constructors_of, family_of
from thrice.extractor.queries.graph import Graph, Use
from thrice.extractor.queries.lexing import Context, Word, find_words
from thrice.extractor.queries.sites import Choice, File, Line
from thrice.extractor.queries.texts import Texts

_LINE, _COLUMN = attrgetter("line"), attrgetter("column")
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


def plan_rename(graph: Graph, texts: Texts, symbol: SymbolFact) -> RenamePlan:
    files = _facts_by_file(graph, symbol)
    named = graph.named(symbol.name).symbols
    has_namesake = any(it.parent == it.file and it.id != symbol.id for it in named)
    own_rules = renaming_of(symbol.language)
    any_case = own_rules.ignores_case
    found: list[Site] = []
    mentions: list[Mention] = []
    for path, text in texts.holding(symbol.name, any_case=any_case):
        language = texts.language_of(path)
        rules = language.renaming if language and not language.is_prose else None
        file = files[path]
        if not (words := find_words(text, symbol.name, rules, file.lines, any_case=any_case)):
            continue
        edits = [_site(path, it) for it in sites.choose(words, file, symbol)]
        entries = sites.listed_as_public(text, words, rules.export_list) if rules else []
        if rules and entries and _is_exported(rules.star_import in text, file, edits, symbol):
            is_guess = has_namesake and not edits
            edits = _with_exports(
                path, edits, entries, words, is_test=texts.is_test(path), is_guess=is_guess
            )
        found += edits
        if len(edits) == len(words):
            continue
        edited = {(it.line, column) for it in edits for column in it.columns}
        left = [
            it
            for it in words
            if (it.line, it.column) not in edited
            and (it.context is not Context.CODE or _may_be(symbol, it, file))
        ]
        mentions += _mentions(path, left, texts.is_test(path))
    is_keyword = symbol.id == f"{symbol.file}:{own_rules.nameless_export}"
    if is_keyword or not any("definition" in it.kinds for it in found):
        raise GraphError(
            f"{symbol.id}: its definition does not spell a name of its own, so there is none to"
            " replace. Ask for its references instead."
        )
    return RenamePlan(
        symbol=place_of(symbol),
        total_count=len(found),
        shown_count=len(found),
        unresolved_count=sum(graph.unresolved(symbol.name).values()),
        name=symbol.name,
        sites=tuple(found),
        mention_count=len(mentions),
        mentions=tuple(mentions),
    )


def _facts_by_file(graph: Graph, symbol: SymbolFact) -> dict[str, File]:
    family, named = family_of(graph, symbol), graph.named(symbol.name)
    constructors = constructors_of(graph, symbol, family)
    roles = family | {it.id: "constructor" for it in constructors}
    files: dict[str, File] = defaultdict(File)

    def note(fact: SymbolFact | Use, source: str, kind: str | None) -> None:
        lines = files[fact.file].lines
        line = lines.get(fact.line) or lines.setdefault(fact.line, Line(source, fact.test))
        line.order.append(kind is not None)
        line.defines |= isinstance(fact, SymbolFact)
        if kind:
            line.kinds.add(kind)
            files[fact.file].has_sites = True

    for it in dict.fromkeys([*named.symbols, *constructors]):
        note(it, it.id, roles.get(it.id))
        files[it.file].is_taken |= it.parent == it.file and it.id not in family
    for use in named.uses:
        # A type that satisfies an interface without naming it has nothing to edit.
        if use.kind != "implementation":
            is_ours = use.target in family
            note(use, use.source, use.kind if is_ours else None)
            if use.kind == "import_use" and not is_ours:
                files[use.file].is_taken = True
    for path in graph.unresolved(symbol.name):
        files[path].has_unresolved = True
    return files


def _site(path: str, choice: Choice) -> Site:
    return Site(
        file=path,
        line=choice.words[0].line,
        test=choice.line.test,
        source=choice.line.source,
        kinds=tuple(sorted(choice.line.kinds)),
        columns=tuple(sorted(map(_COLUMN, choice.words))),
        partial=choice.is_partial,
        ambiguous=choice.is_guess,
    )


def _is_exported(imports_all: bool, file: File, edits: list[Site], symbol: SymbolFact) -> bool:
    """Whether the name in this module's list of exports is the symbol's."""
    if symbol.parent != symbol.file:
        return False
    kinds = {kind for site in edits for kind in site.kinds}
    is_imported = "import_use" in kinds or imports_all
    return "definition" in kinds or (is_imported and not file.is_taken)


def _with_exports(
    path: str,
    edits: list[Site],
    entries: list[Word],
    words: list[Word],
    *,
    is_test: bool,
    is_guess: bool,
) -> list[Site]:
    by_line = {it.line: it for it in edits}
    for line, same in groupby(entries, _LINE):
        known = by_line.get(line)
        columns = sorted({it.column for it in same}.union(known.columns if known else ()))
        by_line[line] = Site(
            file=path,
            line=line,
            test=is_test,
            source=known.source if known else path,
            kinds=tuple(sorted({"export", *(known.kinds if known else ())})),
            columns=tuple(columns),
            partial=len(columns) < sum(it.line == line for it in words),
            ambiguous=known.ambiguous if known else is_guess,
        )
    return sorted(by_line.values(), key=_LINE)


def _may_be(symbol: SymbolFact, word: Word, file: File) -> bool:
    """Whether a word in code that is no site could still be the symbol."""
    if symbol.symbol_kind == "field" and sites.is_key(word, symbol.language):
        return True
    # Beside a site, a word with no fact is a local, or a use of a sort that the graph misses.
    return (file.has_unresolved or file.has_sites) and word.line not in file.lines


def _mentions(path: str, words: list[Word], is_test: bool) -> list[Mention]:
    return [
        Mention(
            file=path,
            line=line,
            test=is_test,
            context=context,
            columns=tuple(map(_COLUMN, same)),
        )
        for (line, context), same in groupby(words, attrgetter("line", "context"))
    ]
