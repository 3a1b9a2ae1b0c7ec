"""What reading one file yields. These records are cached, and private to the extractor.

An expression is kept as a *term*: an operation and two operands, all numbers. Local names are
already replaced by what they were bound to, so the linker never sees a scope. Equal terms share
one number, so the linker works each out once.
"""

from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from thrice.extractor.model.places import Positions

# Operations. They are plain numbers because the linker compares them millions of times.
CONSTANT: Final = 0  # UNKNOWN or LITERAL
SYMBOL: Final = 1  # a definition of this file
IMPORT: Final = 2  # an import of this file
GLOBAL: Final = 3  # a name that nothing in this file binds
MEMBER: Final = 4  # term.name
CALL: Final = 5  # what calling the term returns. The second operand is a call's shape, or 0
INSTANCE: Final = 6  # a value whose type is the term
SELF: Final = 7  # the receiver in a method of a definition
SUPER: Final = 8  # the term, seen as its base classes
MANY: Final = 9  # a sequence of the term
KEYED: Final = 10  # a mapping to the term
ITEM: Final = 11  # term[...]
ELEMENT: Final = 12  # what a loop over the term yields
EITHER: Final = 13  # the first of two terms that says something
OR_ELSE: Final = 14  # the first term, or the second if it means nothing. A variable stays itself
OR_INSIDE: Final = 15  # like OR_ELSE, but the second also outranks a first that is external
ANY_OF: Final = 16  # the value of one term or the other, and only running the program could tell
TWINS: Final = 17  # one term or the other, by the build or the platform. A variable stays itself
NARROWED: Final = 18  # the first term, where a test has shown it to be of the second's type
EXCLUDED: Final = 19  # the first term, where a test has shown it not to be
LABEL: Final = 20  # the field that an argument of this name sets, in a call of the term
APPLIED: Final = 21  # the first term, an extension, if the second can be its receiver
PREFERRED: Final = 22  # the second term if it is a symbol, or else the first
UNION: Final = 23  # like ANY_OF, where a compiler checks each use against both
TAGGED: Final = 24  # the first term, where a test has shown the value of one of its fields
ENTRY: Final = 25  # term["name"], a field if the term's type has the member HAS_ENTRIES
GIVEN: Final = 26  # the second term, if the first is a symbol
YIELDED: Final = 27  # like ELEMENT, where a mapping yields entries. It stands for them itself

# The first two terms of every file.
UNKNOWN: Final = 0
LITERAL: Final = 1

# Natures. A definition's nature is how it behaves when linked, whatever its language calls it.
VARIABLE: Final = 0
FUNCTION: Final = 1
CLASS: Final = 2
NAMESPACE: Final = 3
ALIAS: Final = 4

# Roles of a use.
AS_VALUE: Final = 0
AS_TYPE: Final = 1
AS_CALLEE: Final = 2
AS_CONSTRUCTOR: Final = 3
AS_BASE: Final = 4
AS_IMPORT: Final = 5
AS_EVALUATED: Final = 6  # a call if it names a function, which needs no brackets; else a value
# The roles from here on name a member without a receiver. One that is not found is not counted.
AS_KEY: Final = 7  # the key of an entry, a prop or the name of an argument
AS_SHORTHAND: Final = 8  # a key that is also its own value, as in `{ x }`
AS_OVERRIDE: Final = 9  # the name of a member, which stands for the one that it implements
AS_ECHO: Final = 10  # no use: it repeats a name, as a closing tag does
AS_TWIN: Final = 11  # no use: it shows that the term's twins go together

NO_SYMBOL: Final = -1
STAR: Final = "*"
# The export that stands for the module itself, as after `module.exports = f`.
WHOLE: Final = "="
# Members that no source can spell. A function's result for a call's shape, the type of its
# parameter by position, and an extension's receiver; and what follows a field that a label sets.
RESULT: Final = b"=%d"
PARAMETER: Final = b"(%d"
RECEIVER: Final = "(this"
HAS_ENTRIES: Final = "(entries"
LABELLED: Final = "="


class Definition(Struct, frozen=True, array_like=True, gc=False):
    name: str
    # The names of the enclosing definitions and its own; unique within the file.
    path: str
    nature: int
    # The kind and line of each place that defines it: overloads, branches, merged declarations.
    sites: tuple[tuple[str, int], ...]
    parent: int
    # What a variable holds or a function returns.
    value: int
    # What the name means as a type, if it is an alias.
    alias: int
    is_type: bool
    bases: tuple[int, ...]
    members: dict[str, int] | None


class Import(Struct, frozen=True, array_like=True, gc=False):
    specifier: str
    # One name of the module, STAR for all of them, or empty for the module itself.
    name: str
    line: int
    type_only: bool = False
    deferred: bool = False
    # Another import brings it along, as Python's `import a.b` binds `a`. It makes no fact.
    implied: bool = False


class Notes(dict[str, Sequence[str]]):
    """A reading's `notes` while they can still grow."""

    def add(self, key: str, *fields: str) -> None:
        if not isinstance(listed := self.get(key, ()), list):
            listed = self[key] = list(listed)
        listed.extend(fields)

    def frozen(self) -> dict[str, tuple[str, ...]]:
        return {key: tuple(fields) for key, fields in self.items()}


class Reading(Struct, frozen=True, array_like=True, weakref=True):
    skipped: str | None = None
    # Why some facts may be missing, and the first line concerned.
    problem: str | None = None
    problem_line: int | None = None
    definitions: tuple[Definition, ...] = ()
    imports: tuple[Import, ...] = ()
    exports: dict[str, int] = {}
    # Members defined apart from their type: the term of the type, and the definition.
    extensions: tuple[tuple[int, int], ...] = ()
    # Lists that only this language's resolver understands, such as Python's `__all__`.
    notes: dict[str, tuple[str, ...]] = {}
    # The first and last line of each stretch that is a test, whatever the file is.
    test_lines: tuple[tuple[int, int], ...] = ()
    names: tuple[str, ...] = ()
    # Packed C ints: (operation, operand, operand) for each term.
    terms: bytes = b""
    # The store keeps these apart, so that they are in memory only while their file is linked.
    positions: Positions = Positions()
    # The language that the content turned out to be in, if not the one of its suffix.
    dialect: str | None = None
    # The text of the variables that could be part of a path, by their own `path`.
    strings: dict[str, tuple[str | int, ...]] = {}
    # An encoded `Wiring` of `frameworks/records.py`, or nothing.
    wiring: bytes = b""
    # "generated" or "vendored", if parts were left out for that reason.
    abridged: str | None = None
