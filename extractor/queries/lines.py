"""Account for occurrences by the facts' lines, where a reader gave no offset for a name."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.model.renaming import Renaming
from thrice.extractor.queries import sites
from thrice.extractor.queries.accounts import Account, Doubt, Edit
from thrice.extractor.queries.answers import Reason
from thrice.extractor.queries.graph import POSSIBLE, Graph, Use
from thrice.extractor.queries.lexing import Context, Word, word_at
from thrice.extractor.queries.meanings import Meanings
from thrice.extractor.queries.sites import DEFINING, File, Line

_TOKEN = re.compile(r"[\w-]*\w")


def facts_by_file(
    graph: Graph, symbol: SymbolFact, roles: Mapping[str, str], constructors: list[SymbolFact]
) -> dict[str, File]:
    files: dict[str, File] = defaultdict(File)

    def line_of(fact: SymbolFact | Use, source: str) -> Line:
        lines = files[fact.file].lines
        return lines.get(fact.line) or lines.setdefault(fact.line, Line(source, fact.test))

    def note(fact: SymbolFact | Use, source: str, kind: str | None) -> None:
        line = line_of(fact, source)
        line.order.append(kind is not None)
        line.defines |= isinstance(fact, SymbolFact)
        if kind:
            line.kinds.add(kind)
            files[fact.file].has_sites = True

    for it in dict.fromkeys([*graph.symbols(symbol.name), *constructors]):
        note(it, it.id, roles.get(it.id))
        files[it.file].is_taken |= it.parent == it.file and it.id not in roles
    suffix = renaming_of(symbol.language).setter_suffix
    for use in (*graph.uses(symbol.name), *(graph.uses(symbol.name + suffix) if suffix else ())):
        # A type that satisfies an interface without naming it has nothing to edit.
        if use.kind != "implementation":
            is_ours = use.target in roles
            note(use, use.source, use.kind if is_ours else None)
            if use.kind == "import_use" and not is_ours:
                files[use.file].is_taken = True
    for use in graph.relations(symbol.name):
        if use.kind == POSSIBLE and use.target in roles:
            line_of(use, use.source).is_possible = True
    for path in graph.unresolved(symbol.name):
        files[path].has_unresolved = True
    return files


def place_by_lines(
    symbol: SymbolFact,
    has_namesake: bool,
    account: Account,
    text: str,
    words: list[Word],
    meanings: Meanings,
    rules: Renaming,
) -> list[Word]:
    """Go by the facts' lines where a reader gave no offset, and return the words still open."""
    if not words:
        return words
    file = account.facts
    strays = {word_at(text, it, 0).line for it in meanings.strays}
    placed: dict[int, set[bool]] = defaultdict(set)
    for word in account.words:
        if (meaning := meanings.of[word.offset]).value or meaning.key:
            placed[word.line].add(bool(meaning.defines))
    exact = {it.word.line for it in account.edits}

    def is_open(word: Word) -> bool:
        if word.line in strays:
            return word.context is Context.CODE or word.line not in placed
        line = file.lines.get(word.line)
        is_defined = line is not None and not line.kinds.isdisjoint(DEFINING)
        return word.line not in exact or (is_defined and True not in placed[word.line])

    for choice in sites.choose(account.words, set(filter(is_open, words)), file, symbol):
        account.edits.extend(Edit(it, is_guess=choice.is_guess) for it in choice.words)
    entries = sites.listed_as_public(text, words, rules.export_list)
    if entries and _is_exported(symbol, rules.star_import in text, account):
        is_guess = has_namesake and not account.edits
        account.edits.extend(Edit(it, is_guess=is_guess, is_export=True) for it in entries)
    edited = {it.word.offset for it in account.edits}
    left = [it for it in words if it.offset not in edited]
    in_code = Counter(it.line for it in left if it.context is Context.CODE)
    return [it for it in left if it.line in placed or not _is_a_namesake(it, in_code, file)]


def _is_exported(symbol: SymbolFact, imports_all: bool, account: Account) -> bool:
    """Whether the name in this module's list of exports is the symbol's."""
    if symbol.parent != symbol.file:
        return False
    kinds = {kind for it in account.facts.lines.values() for kind in it.kinds}
    is_imported = ("import_use" in kinds and bool(account.edits)) or imports_all
    return not kinds.isdisjoint(DEFINING) or (is_imported and not account.facts.is_taken)


def unspelled(symbol: SymbolFact, account: Account, text: str) -> Iterator[Doubt]:
    """Uses that write the name in their own way, as `<my-button>` does, but for aliases."""
    name = _folded(symbol.name)
    accounted = {it.word.line for it in account.edits} | {it.word.line for it in account.doubts}
    lines = [at for at, it in account.facts.lines.items() if it.kinds and at not in accounted]
    starts = [0, *(it.end() for it in re.finditer("\n", text))] if lines and name else []
    for line in filter(range(1, len(starts)).__contains__, lines):
        for token in _TOKEN.finditer(text, starts[line - 1], starts[line]):
            is_alike = name in _folded(token[0]) and token[0] != symbol.name
            as_alias = rf"\b(?:as|import|const)\s+{token[0]}\b"
            if is_alike and not re.search(as_alias, text):
                yield Doubt(word_at(text, token.start(), len(token[0])), Reason.RESPELLED)


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _is_a_namesake(word: Word, in_code: Counter[int], file: File) -> bool:
    """Whether the line's facts are all of other symbols, and enough for its words in code."""
    line = file.lines.get(word.line)
    if line is None or line.kinds or line.is_possible or word.context is not Context.CODE:
        return False
    return in_code[word.line] <= len(line.order)
