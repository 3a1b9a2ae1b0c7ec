"""What the name of a folder or file says of its ring, by the words of vocabulary.toml.

Rings are the layers of a hexagonal, clean or onion design. The inner ones are the application's own
logic, and the outer ones connect it to users, databases and other programs.
"""

from __future__ import annotations

import os
import re
import tomllib
from functools import cache, lru_cache
from typing import Final

from msgspec import Struct

DOMAIN: Final = "domain"
PORT: Final = "port"
APPLICATION: Final = "application"
# An adapter is called by the inner rings, as a database's is. A handler calls them.
ADAPTER: Final = "adapter"
HANDLER: Final = "handler"
# What wires the others together, and so may use them all.
CONFIG: Final = "config"
INNER: Final = frozenset({DOMAIN, PORT, APPLICATION})
OUTER: Final = frozenset({ADAPTER, HANDLER})

_FILE = os.path.join(os.path.dirname(__file__), "vocabulary.toml")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_REMEMBERED = 4096


class Meaning(Struct, frozen=True):
    # The usual one first.
    rings: tuple[str, ...]
    # Whether the word is a name, and not only a hint.
    is_name: bool
    # Whether it only counts as a folder's whole name.
    stands_alone: bool
    # Whether it only counts beside a folder that has a name.
    needs_company: bool


class _Vocabulary(Struct, frozen=True):
    fillers: frozenset[str]
    meanings: dict[str, Meaning]
    endings: dict[str, str]


@cache
def _vocabulary() -> _Vocabulary:
    with open(_FILE, "rb") as stream:
        tables = tomllib.load(stream)
    meanings = {
        form: Meaning(
            (ring, *tables["also"].get(word, ())),
            sort == "names",
            word in tables["alone"],
            word in tables["in_company"],
        )
        for sort in ("names", "hints")
        for ring, words in tables[sort].items()
        for word in words
        for form in (_forms(word) if word not in tables["singular"] else (word,))
    }
    endings = {word: ring for ring, words in tables["endings"].items() for word in words}
    fillers = frozenset(form for word in tables["fillers"] for form in _forms(word))
    return _Vocabulary(fillers, meanings, endings)


def _forms(word: str) -> tuple[str, ...]:
    return word, f"{word[:-1]}ies" if word.endswith(("ry", "ty")) else f"{word}s"


def _words(name: str) -> list[str]:
    words = [it.lower() for it in _WORD.findall(name)]
    while len(words) > 1 and words[-1] in _vocabulary().fillers:
        words.pop()
    return words


@lru_cache(_REMEMBERED)
def folder_meaning(name: str) -> Meaning | None:
    """By its last two words, as in `use_cases`, or its last, or by a name that stands apart."""
    meanings, words = _vocabulary().meanings, _words(name)
    whole = meanings.get("".join(words))
    found = whole or meanings.get("".join(words[-2:])) or meanings.get("".join(words[-1:]))
    if found and found.stands_alone and not whole:
        found = None
    if found and found.is_name:
        return found
    # As in `order-domain-core`. In `DomainEvents`, the first word only qualifies the last.
    for word in re.split("[-_]", name.lower())[:-1]:
        if (apart := meanings.get(word)) and apart.is_name and not apart.stands_alone:
            return apart
    return found


def file_ring(stem: str) -> str | None:
    """By the end of a name of several words. A lone `adapter.py` shows no convention."""
    endings = _vocabulary().endings
    words = [it.lower() for it in _WORD.findall(stem.removesuffix("Impl").removesuffix("_impl"))]
    if len(words) < 2:
        return None
    return endings.get(words[-2] + words[-1]) or endings.get(words[-1])
