"""Build a reading directly, for a reader that finds the definitions and uses by itself."""

from __future__ import annotations

from array import array
from itertools import chain

from msgspec import Struct

from thrice.extractor.model.places import Positions
from thrice.extractor.native.core import Source, Terms
from thrice.extractor.reading.records import (
    AS_VALUE,
    CLASS,
    GLOBAL,
    IMPORT,
    NAMESPACE,
    NO_SYMBOL,
    SYMBOL,
    UNKNOWN,
    Definition,
    Import,
    Notes,
    Reading,
)


class Entry(Struct, gc=False):
    """A definition while it can still gain sites, members and a value."""

    name: str
    path: str
    nature: int
    parent: int
    number: int
    term: int
    sites: list[tuple[str, int]]
    members: dict[str, int]
    bases: list[int]
    value: int = UNKNOWN
    alias: int = UNKNOWN


class Outline:
    def __init__(self, source: bytes) -> None:
        self.terms = Terms()
        self.imports: list[Import] = []
        self.exports: dict[str, int] = {}
        self.notes = Notes()
        # Members of a type that another file may define: its term, and the member's number.
        self.extensions: list[tuple[int, int]] = []
        self.line = Source(source).line
        self._problems: dict[str, int] = {}
        self._entries: dict[str, Entry] = {}
        self._uses: list[tuple[int, int, int, int]] = []

    def syntax_error(self, offset: int | None) -> None:
        """Note where the file breaks the rules of its format, if it does. The first one counts."""
        if offset is not None:
            self._problems.setdefault("syntax_error", offset)

    def too_deep(self, offset: int) -> None:
        """Note where nesting passes a limit. It outranks a syntax error."""
        self._problems.setdefault("too_deep", offset)

    def define(
        self,
        name: str,
        kind: str,
        line: int,
        parent: Entry | None = None,
        nature: int = NAMESPACE,
        *,
        key: str = "",
    ) -> Entry:
        """Add a definition, or one more site to it. One that has no parent is exported.

        `key` takes the place of the name in its id and in look-ups.
        """
        key = key or name
        path = key if parent is None else f"{parent.path}.{key}"
        entry = self._entries.get(path)
        if entry is None:
            number, holder = len(self._entries), NO_SYMBOL if parent is None else parent.number
            term = self.terms.add(SYMBOL, number)
            entry = self._entries[path] = Entry(
                name, path, nature, holder, number, term, [], {}, []
            )
            (self.exports if parent is None else parent.members)[key] = term
        entry.sites.append((kind, line))
        return entry

    def add_import(self, specifier: str, name: str, line: int, **flags: bool) -> int:
        """Record an import, and return its term."""
        self.imports.append(Import(specifier, name, line, **flags))
        return self.terms.add(IMPORT, len(self.imports) - 1)

    def unbound(self, name: bytes) -> int:
        """The term of a name that the resolver must find."""
        return self.terms.add(GLOBAL, 0, name)

    def use(self, term: int, line: int, role: int = AS_VALUE, owner: Entry | None = None) -> None:
        self._uses.append((line, term, role, NO_SYMBOL if owner is None else owner.number))

    def finish(self) -> Reading:
        names, terms = self.terms.pack()
        problem = next((it for it in ("too_deep", "syntax_error") if it in self._problems), None)
        return Reading(
            problem=problem,
            problem_line=None if problem is None else self.line(self._problems[problem]),
            extensions=tuple(self.extensions),
            definitions=tuple(map(_definition, self._entries.values())),
            imports=tuple(self.imports),
            exports=self.exports,
            notes=self.notes.frozen(),
            names=names,
            terms=terms,
            positions=Positions(array("i", chain.from_iterable(sorted(self._uses))).tobytes()),
        )


def _definition(entry: Entry) -> Definition:
    return Definition(
        entry.name,
        entry.path,
        entry.nature,
        tuple(entry.sites),
        entry.parent,
        entry.value,
        entry.alias,
        entry.nature == CLASS,
        tuple(entry.bases),
        entry.members or None,
    )
