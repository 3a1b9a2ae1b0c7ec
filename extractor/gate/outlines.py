"""What a file defines and imports, without its path: enough to know it again under another."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct, json

from thrice.extractor.model.facts import ImportFact, ModuleFact, SymbolFact

SYMBOL = b'{"kind":"symbol"'
# The lowest digests are a fair sample of a large file's names, and the same one after an edit.
_MOST_NAMES = 32
_CHARACTERS = 5


class Outline(Struct, frozen=True, kw_only=True):
    package: str
    # The digests of its names, sorted and run together.
    names: str


def outline_of(module: ModuleFact, lines: Iterable[bytes]) -> Outline:
    """From the lines of a file's symbols and imports."""
    # A class that is named after its file is renamed with it.
    stem = _plain(module.file.rpartition("/")[2].partition(".")[0])
    names: set[str] = set()
    for line in lines:
        if line.startswith(SYMBOL):
            name = json.decode(line, type=SymbolFact).name
            names.add("" if _plain(name) == stem else name)
        elif (fact := json.decode(line, type=ImportFact)).resolution == "external":
            names.add(f"import {fact.name}")
    digests = sorted(sha256(it.encode()).hexdigest()[:_CHARACTERS] for it in names)
    return Outline(package=module.package, names="".join(digests[:_MOST_NAMES]))


def likeness(one: Outline, other: Outline) -> float:
    """From 0 to 1. Two files that only import from the repository are alike."""
    first, second = _each(one.names), _each(other.names)
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1


def _each(names: str) -> set[str]:
    return {names[at : at + _CHARACTERS] for at in range(0, len(names), _CHARACTERS)}


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
