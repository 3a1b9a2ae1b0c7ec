"""Answer "where is this used?" from facts.jsonl, decoding only the lines that matter."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct, json

from thrice.extractor.errors import GraphError
from thrice.extractor.facts import ReferenceFact, SymbolFact, UnresolvedFact
from thrice.extractor.language import all_languages


class Reference(Struct, frozen=True, kw_only=True):
    file: str
    line: int
    kinds: tuple[str, ...]
    source: str
    test: bool


class Place(Struct, frozen=True, kw_only=True):
    id: str
    qualified_name: str
    symbol_kind: str
    file: str
    line: int


class References(Struct, frozen=True, kw_only=True):
    symbol: Place
    total_count: int
    truncated: bool
    # Uses of the same name whose meaning could not be worked out. Some may be this symbol.
    unresolved_count: int
    references: tuple[Reference, ...]


class SymbolError(GraphError):
    """The name fits no symbol, or several."""

    def __init__(self, message: str, candidates: list[Place]) -> None:
        super().__init__(message)
        self.candidates = candidates


def find_references(facts: bytes, wanted: str, limit: int | None) -> References:
    symbol = find_symbol(facts, wanted)
    by_line: dict[tuple[str, int], list[ReferenceFact]] = {}
    for line in _lines_with(facts, b'"target":' + json.encode(symbol.id)):
        fact = json.decode(line, type=ReferenceFact)
        by_line.setdefault((fact.file, fact.line), []).append(fact)
    rows = [
        Reference(
            file=file,
            line=number,
            kinds=tuple(sorted({fact.kind for fact in found})),
            source=found[0].source,
            test=found[0].test,
        )
        for (file, number), found in by_line.items()
    ]
    unresolved = (
        json.decode(line, type=UnresolvedFact).names.get(symbol.name, 0)
        for line in _lines_with(facts, json.encode(symbol.name) + b":")
        if line.startswith(b'{"kind":"unresolved"')
    )
    return References(
        symbol=_place(symbol),
        total_count=len(rows),
        truncated=limit is not None and len(rows) > limit,
        unresolved_count=sum(unresolved),
        references=tuple(rows[:limit]),
    )


def find_symbol(facts: bytes, wanted: str) -> SymbolFact:
    """The one symbol that a name, the end of a qualified name or `path:name` means."""
    wanted = wanted.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    path, _, name = wanted.removeprefix("./").rpartition(":")
    last = name.rpartition(".")[2]
    stem, _, ordinal = last.rpartition("#")
    symbols: dict[str, SymbolFact] = {}
    needle = b'"name":%b,"id":' % json.encode(stem if ordinal.isdigit() else last)
    for line in _lines_with(facts, needle):
        fact = json.decode(line, type=SymbolFact)
        in_file = not path or f"/{fact.file}".endswith(f"/{path}")
        qualified = (f".{fact.qualified_name}", f".{fact.qualified_name.rpartition('/')[2]}")
        if in_file and (name == fact.name or any(it.endswith(f".{name}") for it in qualified)):
            symbols.setdefault(fact.id, fact)
    if not path:
        symbols |= _components_named(facts, name)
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
        [_place(candidate) for candidate in candidates],
    )


def _components_named(facts: bytes, name: str) -> dict[str, SymbolFact]:
    """A component in a file of its own has no name but the file's."""
    lines = _lines_with(facts, b'"symbol_kind":"component"')
    found = (json.decode(line, type=SymbolFact) for line in lines)
    return {it.id: it for it in found if it.file.rpartition("/")[2].rpartition(".")[0] == name}


def _place(symbol: SymbolFact) -> Place:
    return Place(
        id=symbol.id,
        qualified_name=symbol.qualified_name,
        symbol_kind=symbol.symbol_kind,
        file=symbol.file,
        line=symbol.line,
    )


def _lines_with(facts: bytes, needle: bytes) -> Iterator[bytes]:
    end = 0
    while (found := facts.find(needle, end)) >= 0:
        start, end = facts.rfind(b"\n", 0, found) + 1, facts.index(b"\n", found)
        yield facts[start:end]
