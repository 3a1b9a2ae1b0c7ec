"""Find the symbol that a name means, and answer "where is this used?"."""

from __future__ import annotations

from typing import ClassVar

from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import all_languages
from thrice.extractor.queries import doubts
from thrice.extractor.queries.answers import EnclosedRow, Place, place_of
from thrice.extractor.queries.doubts import WithPossibleUses
from thrice.extractor.queries.family import twins_of
from thrice.extractor.queries.graph import Graph, Use
from thrice.extractor.queries.view import View


class Reference(EnclosedRow, frozen=True, kw_only=True):
    kinds: tuple[str, ...]


class References(WithPossibleUses, frozen=True, kw_only=True):
    ROWS: ClassVar[str] = "references"

    references: tuple[Reference, ...]


class SymbolError(GraphError):
    """The name fits no symbol, or several."""

    def __init__(self, message: str, candidates: list[Place]) -> None:
        super().__init__(message)
        self.candidates = candidates


def references_to(view: View, symbol: SymbolFact) -> References:
    """An answer that has no rows also lists where else the name is written."""
    graph = view.graph
    twins = twins_of(graph, symbol)
    by_line: dict[tuple[str, int], list[Use]] = {}
    for use in graph.uses_of(symbol.name, twins):
        by_line.setdefault((use.file, use.line), []).append(use)
    rows = tuple(
        Reference(
            file=file,
            line=number,
            kinds=tuple(sorted({use.kind for use in found})),
            source=found[0].source,
            test=found[0].test,
        )
        for (file, number), found in by_line.items()
    )
    possible = doubts.possible_uses(graph, symbol, twins)
    possible = [it for it in possible if (it.file, it.line) not in by_line]
    possible = doubts.with_other_spellings(possible, view, symbol, anywhere=not rows)
    return References(
        symbol=place_of(symbol),
        total_count=len(rows),
        shown_count=len(rows),
        unresolved_count=doubts.unresolved_count(graph, symbol, possible),
        caveats=() if rows else (doubts.NOTHING_FOUND,),
        possible_count=len(possible),
        possible=tuple(possible),
        references=rows,
    )


def symbol_in(graph: Graph, wanted: str) -> SymbolFact:
    """The one symbol that an id, a name, the end of a qualified name or `path:name` means."""
    wanted = wanted.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    if ":" in wanted and (symbol := graph.symbol(wanted.removeprefix("./"))):
        return symbol
    path, _, name = wanted.removeprefix("./").rpartition(":")
    last = name.rpartition(".")[2]
    stem, _, ordinal = last.rpartition("#")
    symbols: dict[str, SymbolFact] = {}
    for fact in graph.symbols(stem if ordinal.isdigit() else last):
        in_file = not path or f"/{fact.file}".endswith(f"/{path}")
        qualified = (f".{fact.qualified_name}", f".{fact.qualified_name.rpartition('/')[2]}")
        if in_file and (name == fact.name or any(it.endswith(f".{name}") for it in qualified)):
            symbols.setdefault(fact.id, fact)
    if not path:
        # A component in a file of its own has no name but the file's.
        symbols |= {it.id: it for it in graph.components(name)}
    exact = [
        it for it in symbols.values() if it.id == f"{path}:{name}" or it.qualified_name == name
    ]
    if path and not exact:
        exact = [it for it in symbols.values() if it.id == f"{it.file}:{name}"]
    # A constructor has the name of its type, and it is the type that such a name means.
    found = exact or list(symbols.values())
    candidates = [it for it in found if it.symbol_kind != "constructor" or it.parent not in symbols]
    # A heading that names a symbol is about that symbol, and a schema is about the code.
    candidates = [it for it in candidates if it.symbol_kind != "heading"] or candidates or found
    if len({it.language for it in candidates}) > 1:
        formats = {language.name for language in all_languages() if language.is_format}
        candidates = [it for it in candidates if it.language not in formats] or candidates
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise SymbolError(
            f'"{wanted}": no symbol has this name. Check the spelling, or give less of its path.',
            [],
        )
    raise SymbolError(
        f'"{wanted}": {len(candidates)} symbols have this name. Ask for one by its id.',
        [place_of(candidate) for candidate in candidates],
    )
