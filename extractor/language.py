"""What a language folder declares, and how the folders are found."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from thrice.extractor.linking.resolver import Repository, Resolver
    from thrice.extractor.reading.syntax import Syntax

_FOLDER = os.path.join(os.path.dirname(__file__), "languages")
_PACKAGE = "thrice.extractor.languages"


class Language(Struct, frozen=True, kw_only=True):
    """One grammar and the files it reads. A folder lists its own in `LANGUAGES`."""

    name: str
    folder: str
    grammar: str
    suffixes: tuple[str, ...]
    queries: tuple[str, ...]
    # A regular expression, searched for in a file's path.
    tests: str
    # Files that the resolver needs: how the name ends, and bytes that the content must hold.
    manifests: tuple[tuple[str, bytes], ...] = ()
    # Whether the compiler drops an import whose names are never used as values.
    erases_type_imports: bool = False
    # Whether a file is parsed again in pieces after a syntax error.
    parses_in_pieces: bool = True
    # A regular expression, and the language of the same folder that reads a file it is found in.
    dialect: tuple[bytes, Language] | None = None

    def query_source(self) -> str:
        parts = []
        for name in self.queries:
            with open(os.path.join(_FOLDER, self.folder, name), encoding="utf-8") as stream:
                parts.append(stream.read())
        return "\n".join(parts)

    def syntax(self) -> Syntax:
        syntax: Syntax = import_module(f"{_PACKAGE}.{self.folder}.syntax").SYNTAX
        return syntax

    def resolver(self, repository: Repository) -> Resolver:
        module = import_module(f"{_PACKAGE}.{self.folder}.resolver")
        resolver: Resolver = module.RESOLVER(repository)
        return resolver


@cache
def all_languages() -> tuple[Language, ...]:
    folders = sorted(name for name in os.listdir(_FOLDER) if name.isidentifier() and name[0] != "_")
    return tuple(
        language for name in folders for language in import_module(f"{_PACKAGE}.{name}").LANGUAGES
    )


@cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: language for language in all_languages() for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _by_suffix().get(path[path.rfind(".") :])
