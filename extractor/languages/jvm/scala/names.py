"""What a name means in Scala, alone or after a dot.

A class, its companion and a type alias of their name are one symbol. Packages are values, so a
qualified name is a chain of members like any other, and an import can start anywhere.
"""

from bisect import bisect_right, insort
from typing import Final

from thrice.extractor.languages.jvm import imports
from thrice.extractor.languages.jvm.library import SCALA_ON_EVERYTHING
from thrice.extractor.languages.jvm.members import TYPE, VALUE, spelling
from thrice.extractor.languages.jvm.names import find
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import LITERAL, MEMBER, UNKNOWN
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin, Scope

# Keys of a scope that no name can have: its wildcard imports, and a class's self types.
WILDCARDS: Final = b" wildcards"
SELF_TYPES: Final = b" self"

_Holders = list[tuple[int, frozenset[bytes]]]
_NOTHING: frozenset[bytes] = frozenset()


class ScalaFile:
    """What the hooks know of a file. Nodes are keyed by their id."""

    def __init__(self, declared: Declarations) -> None:
        # The packages that each scope opens, and the one that its definitions go to.
        self.packages: dict[int, list[bytes]] = {}
        # For a name in an import: the name before it, and the path from the first.
        self.before: dict[int, Node | None] = {}
        self.paths: dict[int, bytes] = {}
        self.hidden: dict[int, frozenset[bytes]] = {}
        # The probe of a name that is called, or that has a meaning its type of node does not tell.
        self.probes: dict[int, bytes] = {}
        self.bases: set[int] = set()
        # What a function's only parameter, or the subject of a case, will be.
        self.lent: dict[int, Origin] = {}
        # The type that the methods of each scope extend.
        self.extended: dict[int, Node] = {}
        self.references: dict[int, int] = {}
        # Between two of these offsets, an unbound name is looked for in the same holders.
        self.borders: list[int] = []
        self.holders: dict[tuple[int, int], _Holders] = {}
        self.terms: dict[tuple[int, int, bytes, bytes], int] = {}

    def add_borders(self, start: int, end: int) -> None:
        insort(self.borders, start)
        insort(self.borders, end)


def bare(expressions: Expressions, name: bytes, probe: bytes, offset: int) -> int:
    key = name + TYPE if probe == TYPE else name
    binding, home = find(expressions.declared.scopes.at(offset), key, offset)
    return meaning(expressions, name, probe, offset, binding, home)


def meaning(
    expressions: Expressions,
    name: bytes,
    probe: bytes,
    offset: int,
    binding: Binding | None,
    home: Scope | None,
) -> int:
    """The term of a name with no receiver, given the file's nearest binding of it."""
    declared, terms = expressions.declared, expressions.terms
    if binding is not None and (not binding.is_linked or name[:1].isupper()):
        return expressions.bound(binding)
    file = declared.context(ScalaFile)
    stretch = bisect_right(file.borders, offset)
    key = (stretch, id(binding), name, probe)
    term = file.terms.get(key)
    if term is not None:
        return term
    holders = file.holders.get((stretch, id(home)))
    if holders is None:
        scope = declared.scopes.at(offset)
        holders = file.holders[stretch, id(home)] = _holders(expressions, scope, offset, home)
    if binding is None or home is None:
        last = LITERAL if name in SCALA_ON_EVERYTHING else UNKNOWN
        if name == b"_root_":
            return imports.ask(declared, b"?")
    else:
        last = _holder_of(expressions, binding, home, name)
        if home.sort == MEMBERS and probe != VALUE and declared.drafts[home.symbol].bases:
            # A base may have the overload that this call fits.
            holders = [*holders, (home.receiver, _NOTHING)]
        if not last or not holders:
            return expressions.bound(binding)
    # Java's methods answer only the probe for a call, and Scala's values only the other.
    for each in (probe,) if probe in (VALUE, TYPE) else (VALUE, probe):
        asked = name + each
        for holder, hidden in reversed(holders):
            if name not in hidden:
                last = terms.either(terms.add(MEMBER, holder, asked), last)
    term = file.terms[key] = terms.add(MEMBER, last, name)
    return term


def _holder_of(expressions: Expressions, binding: Binding, home: Scope, name: bytes) -> int:
    """What has the bound name as a member, so that an inherited one can come before it."""
    if binding.origin is None or (imported := binding.origin.value) is None:
        return home.receiver if home.sort == MEMBERS else UNKNOWN
    before = expressions.declared.context(ScalaFile).before.get(imported.id)
    if before is None or spelling(expressions.declared, imported) != name:
        return UNKNOWN
    return offering(expressions, expressions.term(before), name, VALUE)


def _holders(expressions: Expressions, start: Scope, offset: int, home: Scope | None) -> _Holders:
    """What may have members that the file does not show, nearest first.

    A wildcard cannot hide a name that the file binds, so then only classes count.
    """
    declared, file = expressions.declared, expressions.declared.context(ScalaFile)
    found: _Holders = []
    packages: list[bytes] = []
    scope: Scope | None = start
    while scope is not None and scope is not home:
        if scope.sort == MEMBERS and offset >= scope.body_start:
            if declared.drafts[scope.symbol].bases:
                found.append((scope.receiver, _NOTHING))
            for binding in scope.names.get(SELF_TYPES, ()):
                if binding.at <= offset:
                    found.append((expressions.bound(binding), _NOTHING))
        for binding in reversed(scope.names.get(WILDCARDS, ())) if home is None else ():
            if binding.at <= offset and binding.origin and (path := binding.origin.value):
                found.append((expressions.bound(binding), file.hidden[path.id]))
        packages += reversed(file.packages.get(id(scope), ()))
        scope = scope.parent
    if home is None:
        found.append((imports.ask(declared, b"?" + b" ".join((*packages, b""))), _NOTHING))
    return [it for it in found if it[0]]


def offering(expressions: Expressions, holder: int, name: bytes, probe: bytes) -> int:
    """The base that has the right overload, or the file of a package that has the name."""
    terms = expressions.terms
    if holder <= LITERAL:
        return holder
    return terms.either(terms.add(MEMBER, holder, name + probe), holder)


def member(expressions: Expressions, holder: int, name: bytes, probe: bytes) -> int:
    terms = expressions.terms
    if name in SCALA_ON_EVERYTHING:
        own = terms.add(MEMBER, holder, name + VALUE) if holder > LITERAL else UNKNOWN
        return terms.add(MEMBER, terms.either(own, LITERAL), name)
    return terms.add(MEMBER, offering(expressions, holder, name, probe) if probe else holder, name)


def imported(expressions: Expressions, node: Node, before: Node | None) -> int:
    """A name in an import's path. A first one that means nothing here is a dependency's package."""
    name, terms = spelling(expressions.declared, node), expressions.terms
    if before is not None:
        return member(expressions, expressions.term(before), name, VALUE)
    term = bare(expressions, name, VALUE, node.start_byte)
    operation, holder = terms.parts(term)
    binding, _ = find(expressions.declared.scopes.at(node.start_byte), name, node.start_byte)
    if operation == MEMBER and name.islower() and binding is None:
        return terms.add(MEMBER, terms.either(holder, LITERAL), name)
    return term
