"""The keys under which a file's facts are posted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import repeat

from msgspec import json

from thrice.extractor.model.facts import ReferenceFact, RelationFact, SymbolFact, UnresolvedFact
from thrice.extractor.queries.postings import key_of

# Quotes inside a JSON string are escaped, so a search text with quotes only matches keys.
SYMBOL = b'{"kind":"symbol"'
UNRESOLVED = b'{"kind":"unresolved"'
RELATION = b'","other":"'
ROUTE = b'{"kind":"route"'
OF_BASES = (b'{"kind":"inheritance"', b'{"kind":"implementation"')
COMPONENT = b'"symbol_kind":"component"'
CONSTRUCTOR = b'"symbol_kind":"constructor"'
POSSIBLE = "possible_use"
OVERRIDABLE = ("method", "property")

_TEXT = rb'("(?:[^"\\]++|\\.)*+")'

decode_symbol = json.Decoder(SymbolFact).decode
decode_relation = json.Decoder(RelationFact).decode
decode_unresolved = json.Decoder(UnresolvedFact).decode


class Sort(IntEnum):
    # A name: of any fact, of a symbol, of a relation, and of uses that are unresolved.
    NAME = 1
    SYMBOL_NAME = 2
    RELATION_NAME = 3
    UNRESOLVED = 4
    # An id: that a fact leads to, and at either end of a tie.
    TARGET = 5
    TIE = 6
    # A file's path, and the id of a symbol that does not begin with that.
    FILE = 7
    ID = 8
    # What `qualified_type` gives for either end of an inheritance.
    TYPE = 9
    # The stem of a component's file, and what `owner_of` gives for a constructor.
    COMPONENT = 10
    CONSTRUCTOR = 11
    ROUTES = 12
    # The name of a method or property that is not defined within its type.
    APART = 13


def key(sort: Sort, text: str) -> int:
    return key_of(json.encode(text), sort)


def lines_with(facts: bytes, needle: bytes) -> Iterator[bytes]:
    end = 0
    while (found := facts.find(needle, end)) >= 0:
        start, end = facts.rfind(b"\n", 0, found) + 1, facts.index(b"\n", found)
        yield facts[start:end]


def qualified_type(identity: str, members: int = 0) -> str:
    """The folder and the path of a type, or of the type that is so many members above."""
    file, _, path = identity.rpartition(":")
    return f"{file.rpartition('/')[0]}\0{path.rsplit('.', members)[0]}"


def owner_of(member: SymbolFact) -> str:
    """The id of its type, or only the type's name if the member is defined apart from it."""
    if member.parent != member.file:
        return member.parent
    return member.id[len(member.file) + 1 :].rpartition(".")[0].rpartition(".")[2]


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def keys_in(facts: bytes) -> set[int]:
    """Of one file. The many lines are searched as text, and only the few are decoded."""
    keys: set[int] = set()

    def add(sort: Sort, pattern: bytes) -> None:
        keys.update(map(key_of, set(re.findall(pattern, facts)), repeat(sort)))

    [file] = re.findall(b',"file":' + _TEXT, facts[: facts.index(b"\n")])
    keys.add(key_of(file, Sort.FILE))
    add(Sort.NAME, b',"name":' + _TEXT)
    add(Sort.TARGET, b',"target":' + _TEXT)
    own = file[:-1] + b":"
    for name, identity in re.findall(b',"name":%b,"id":%b' % (_TEXT, _TEXT), facts):
        keys.add(key_of(name, Sort.SYMBOL_NAME))
        if not identity.startswith(own):
            keys.add(key_of(identity, Sort.ID))
    for it in map(decode_relation, lines_with(facts, RELATION)):
        keys.add(key(Sort.RELATION_NAME, it.name))
        if it.kind == POSSIBLE:
            keys.add(key(Sort.TARGET, it.other))
        else:
            keys.update((key(Sort.TIE, it.symbol), key(Sort.TIE, it.other)))
    for line in lines_with(facts, UNRESOLVED):
        keys.update(key(Sort.UNRESOLVED, it) for it in decode_unresolved(line).names)
    for line in (it for start in OF_BASES for it in lines_with(facts, start)):
        use = json.decode(line, type=ReferenceFact)
        keys.update(key(Sort.TYPE, qualified_type(it)) for it in (use.source, use.target))
    for symbol in map(decode_symbol, lines_with(facts, CONSTRUCTOR)):
        keys.add(key(Sort.CONSTRUCTOR, owner_of(symbol)))
    for kind in OVERRIDABLE:
        for line in lines_with(facts, b'"symbol_kind":"%b"' % kind.encode()):
            if b',"parent":' + own not in line:
                keys.add(key(Sort.APART, decode_symbol(line).name))
    if COMPONENT in facts:
        keys.add(key(Sort.COMPONENT, stem_of(json.decode(file, type=str))))
    if ROUTE in facts:
        keys.add(key(Sort.ROUTES, ""))
    return keys
