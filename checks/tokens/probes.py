"""Which symbols to ask about: the most used in the subject's own graph, and a seeded sample."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from thrice.checks.ratchet.injections import is_own_code
from thrice.checks.tokens.subject import Symbols
from thrice.results.formats.facts import FactLayout, describe, lookup, parse_fields, relative_path
from thrice.results.support.disk import sha256_of

# Some tools qualify a name, and an agent would search for its last part.
_LAST_WORD = re.compile(r"[\w$]+[?!]?$")


@dataclass(frozen=True, kw_only=True, slots=True)
class Symbol:
    id: str
    name: str
    file: str
    line: int
    probed: bool


@dataclass(frozen=True, kw_only=True)
class Graph:
    symbols: Sequence[Symbol]
    inbound: Counter[str]


def read_graph(
    lines: Iterable[str], facts: FactLayout, layout: Symbols, repo: str, sources: Container[str]
) -> Graph:
    symbols: dict[str, Symbol] = {}
    inbound: Counter[str] = Counter()
    for fields in filter(None, map(parse_fields, lines)):
        inbound.update(_targets(fields, layout.targets))
        kind, key = lookup(fields, layout.kind), lookup(fields, layout.id)
        if (kind in layout.probed or kind in layout.also_sampled) and isinstance(key, str):
            fact = describe(fields, facts)
            word, file = _LAST_WORD.search(fact.name or ""), relative_path(fact.path or "", repo)
            if word and file in sources and key not in symbols:
                probed, line = kind in layout.probed, fact.line or 1
                symbols[key] = Symbol(id=key, name=word[0], file=file, line=line, probed=probed)
    return Graph(symbols=list(symbols.values()), inbound=inbound)


def most_used(graph: Graph) -> Iterator[Symbol]:
    used = (it for it in graph.symbols if it.probed and graph.inbound[it.id])
    return _one_per_name(sorted(used, key=lambda it: (-graph.inbound[it.id], it.id)))


def ordinary(graph: Graph, seed: int) -> Iterator[Symbol]:
    """Blind to the edges, and ordered by names alone, so that subjects draw alike."""

    def draw(symbol: Symbol) -> list[str]:
        keys = (f"{seed} {symbol.name}", f"{seed} {symbol.file} {symbol.line}")
        return [sha256_of(key.encode(errors="replace")) for key in keys]

    own = [it for it in graph.symbols if is_own_code(it.file)]
    return _one_per_name(sorted(own or graph.symbols, key=draw))


def _one_per_name(symbols: Iterable[Symbol]) -> Iterator[Symbol]:
    """Symbols of one name face one baseline, which would then count twice."""
    seen = set()
    for symbol in symbols:
        if symbol.name not in seen:
            seen.add(symbol.name)
            yield symbol


def _targets(fields: object, key: str) -> Iterator[str]:
    """`a[].b` is the `b` of each entry of the list `a`."""
    outer, mark, inner = key.partition("[].")
    value = lookup(fields, outer)
    if mark and isinstance(value, list):
        for entry in value:
            yield from _targets(entry, inner)
    elif not mark and isinstance(value, str):
        yield value
