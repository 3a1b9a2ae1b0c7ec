"""What is known while one PHP file is read: its namespaces, their aliases and its classes."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter
from typing import Final

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

# The three tables of names. Each is also how a specifier for such a name begins.
CLASSES: Final = ""
FUNCTIONS: Final = "function "
CONSTANTS: Final = "const "
# Begins a specifier that falls back to the global namespace.
OR_GLOBAL: Final = "?"

NAME_NODES = ("name", "qualified_name", "relative_name")


class Namespace(Struct):
    start: int
    # Empty, or a name and a backslash.
    prefix: str
    # The full name behind each alias, by table and alias.
    aliases: dict[tuple[str, str], str] = {}
    terms: dict[tuple[str, str], int] = {}


class Context:
    def __init__(self, declared: Declarations) -> None:
        self.declared = declared
        self.terms = declared.terms
        self.expressions = Expressions(declared)
        self.namespaces = [Namespace(0, "")]
        # The term of each class's parent, by the number of the class.
        self.parents: dict[int, int] = {}
        # The latest doc comment, and the type parameters that any has declared.
        self.doc: Node | None = None
        self.templates: set[bytes] = set()

    def name(self, table: str, written: str, offset: int) -> int:
        """The term of a class, function or constant, by PHP's rules for resolving names."""
        space = self.namespaces[-1]
        if offset < space.start:
            space = self.namespaces[bisect_right(self.namespaces, offset, key=_START) - 1]
        term = space.terms.get((table, written))
        if term is None:
            specifier, last = _specifier(space, table, written)
            term = self.declared.add_import(specifier, last, 0, implied=True)
            space.terms[table, written] = term
        return term

    def class_named(self, written: str, offset: int) -> int:
        keyword = written.lower()
        if keyword not in ("self", "static", "parent"):
            return self.name(CLASSES, written, offset)
        number = self.class_at(offset)
        if number == NO_SYMBOL:
            return UNKNOWN
        own = self.declared.drafts[number].term
        return self.parents.get(number, UNKNOWN) if keyword == "parent" else own

    def class_at(self, offset: int) -> int:
        receiver = self.declared.scopes.at(offset).receiver
        return self.terms.parts(receiver)[1] if receiver else NO_SYMBOL

    def publish(self, table: str, full_name: str, number: int) -> None:
        """Let other files find a definition. A file exports one for each last name."""
        declared, binding = self.declared, self.declared.binding_of(number)
        if declared.exports.setdefault(full_name.rpartition("\\")[2], binding) is binding:
            declared.notes.add("declares", table + full_name)

    def doc_of(self, node: Node) -> Node | None:
        doc = self.doc
        if doc is None or node.start_byte - doc.end_byte > _LONGEST_GAP:
            return None
        return None if self.declared.source[doc.end_byte : node.start_byte].strip() else doc


_START = attrgetter("start")
_LONGEST_GAP = 200


def alias_key(table: str, alias: str) -> tuple[str, str]:
    return table, alias if table == CONSTANTS else alias.lower()


def _specifier(space: Namespace, table: str, written: str) -> tuple[str, str]:
    first, slash, rest = written.partition("\\")
    mark = ""
    if not first:
        full = rest
    elif slash and first.lower() == "namespace":
        full = space.prefix + rest
    elif original := space.aliases.get(alias_key(CLASSES if slash else table, first)):
        full = original + slash + rest
    else:
        full = space.prefix + written
        mark = OR_GLOBAL if table != CLASSES and not slash else ""
    return mark + table + full, full.rpartition("\\")[2]


def context_of(declared: Declarations) -> Context:
    return declared.context(Context)
