"""What a language folder declares, and how the folders are found."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from msgspec import Struct

from thrice.extractor.model.renaming import Renaming

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "languages")
_PACKAGE = "thrice.extractor.languages"


class Framework(Struct, frozen=True, kw_only=True):
    """Something with routes, calls or tables. See docs/contributing/adding-a-framework.md."""

    name: str
    # The folder's module whose `read(scan)` runs on a file that shows signs of the framework: an
    # import that holds one of `imports`, or one of `marks` anywhere in the text, which is slower
    # to look for. If there is a `pattern`, that regular expression must match too.
    read_in: str = ""
    imports: tuple[str, ...] = ()
    marks: tuple[bytes, ...] = ()
    pattern: bytes = b""
    # The folder's module whose `link(network)` runs if a record names the framework, or if a file
    # fits `found_by`.
    link_in: str = ""
    # Files that show it, as (end of the path, text in the file). Only a manifest's text is read.
    found_by: tuple[tuple[str, bytes], ...] = ()
    # The client libraries whose calls it reads, as imports spell them.
    clients: tuple[str, ...] = ()
    # Whether it finds routes. Its reader is then run for each way that loops and branches can go.
    serves: bool = False


class Language(Struct, frozen=True, kw_only=True):
    """One grammar and the files it reads. A folder lists its own in `LANGUAGES`."""

    name: str
    folder: str
    grammar: str = ""
    # Whether the body of a function stands in braces, so that it can be left out unparsed.
    has_braces: bool = False
    # The folder's module whose `repeats` gives more stretches to leave out of a generated file.
    repeats_in: str | None = None
    suffixes: tuple[str, ...]
    # Files that it reads whatever their suffix, such as `Rakefile`.
    file_names: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    # A regular expression for the start of a line that can only begin a top-level statement. After
    # a syntax error, a file is parsed again in pieces that start there.
    statement_start: bytes = b""
    # The folder's module that reads a file. It has a `SYNTAX` for the queries, or else a `read`.
    reader: str = "reader"
    # A regular expression, searched for in a file's path.
    tests: str
    # Files that the resolver needs, as (end of the path, text that the file must contain).
    manifests: tuple[tuple[str, bytes], ...] = ()
    # Whether the compiler drops an import whose names are never used as values.
    erases_type_imports: bool = False
    # A regular expression, and the language of this folder that reads the files that match it.
    dialect: tuple[bytes, Language] | None = None
    # The folder's module whose `claim` picks, by content, among the files that no suffix names.
    claimed_by: str | None = None
    # Whether it describes things that code may define under the same name, as a schema does.
    is_format: bool = False
    # Whether its files are pages of prose. They mention code, and do not depend on it.
    is_prose: bool = False
    # Whether importing a package depends on it, even if none of its names is used.
    imports_load_packages: bool = False
    renaming: Renaming = Renaming()
    # The kind of its import facts. Only those of kind `import` count in cycles.
    import_kind: str = "import"
    frameworks: tuple[Framework, ...] = ()
    # The folder's module that tells frameworks' readers how calls and text are written.
    adapter_in: str | None = None

    def module(self, name: str) -> ModuleType:
        return import_module(f"{_PACKAGE}.{self.folder}.{name}")

    def query_source(self) -> str:
        parts = []
        for name in self.queries:
            with open(os.path.join(_FOLDER, self.folder, name), encoding="utf-8") as stream:
                parts.append(stream.read())
        return "\n".join(parts)


@cache
def all_languages() -> tuple[Language, ...]:
    folders = sorted(name for name in os.listdir(_FOLDER) if name.isidentifier() and name[0] != "_")
    return tuple(
        language for name in folders for language in import_module(f"{_PACKAGE}.{name}").LANGUAGES
    )


@cache
def _by_ending() -> dict[str, Language]:
    return {ending: it for it in all_languages() for ending in it.suffixes + it.file_names}


def language_of(path: str) -> Language | None:
    known = _by_ending()
    return known.get(path[path.rfind(".") :]) or known.get(path[path.rfind("/") + 1 :])


@cache
def renaming_of(name: str) -> Renaming:
    """By a fact's `language`, which a provider may have made up."""
    return next((it.renaming for it in all_languages() if it.name == name), Renaming())
