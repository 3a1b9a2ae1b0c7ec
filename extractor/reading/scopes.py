"""Scopes, the names bound in them, and which binding a name means at a given place."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter
from typing import Final

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

# Sorts of scope.
TOP: Final = 0  # a module or a namespace
ROUTINE: Final = 1
BLOCK: Final = 2
MEMBERS: Final = 3  # a class or an object literal

_AT = attrgetter("at")


class Origin(Struct, frozen=True, gc=False):
    """Where a value comes from: a declared type, or an expression and steps taken from it."""

    type: Node | None = None
    value: Node | None = None
    steps: AccessPath = ()


class Narrowing(Struct, frozen=True, gc=False):
    """A stretch in which a local is, or is not, of one of the types that some origins have."""

    start: int
    end: int
    types: tuple[Origin, ...]
    holds: bool = True
    # In place of types: `field=value`, for each value that a field was compared with.
    tags: tuple[bytes, ...] = ()


class Binding(Struct, gc=False):
    # The offset from which the name means this.
    at: int
    # A local's term is None until it is first needed.
    term: int | None = None
    origin: Origin | None = None
    # Uses of definitions and imports become references. Uses of locals do not.
    is_linked: bool = False
    is_definition: bool = False
    # If not, the name keeps its outer meaning before `at`, as on the right of Go's `x := x`.
    is_hoisted: bool = True
    # Whether the values that the name had before still count, as a static type does.
    keeps_earlier: bool = False
    # In place of an origin: two bindings, each for a build of its own.
    twins: tuple[Binding, Binding] | None = None


class Scope(Struct, gc=False):
    sort: int
    parent: Scope | None
    end: int
    names: dict[bytes, list[Binding]]
    # Before this offset lies a signature that does not see the scope's names.
    visible_from: int = 0
    body_start: int = -1
    # The definition whose body this is, and the nearest one around it.
    symbol: int = NO_SYMBOL
    owner: int = NO_SYMBOL
    receiver: int = UNKNOWN
    hidden_from_routines: bool = False
    in_routine: bool = False


class ScopeMap:
    """The scopes of a file, opened in source order and then found by offset."""

    def __init__(self, size: int) -> None:
        self.top = self.current = Scope(TOP, None, size + 1, {})
        self.depth = 0
        self._starts = [0]
        self._scopes = [self.top]
        self._inner: list[Scope] = []

    def advance(self, offset: int) -> None:
        """Close the scopes that end at or before `offset`."""
        scope = self.current
        while scope.end <= offset and scope.parent is not None:
            self._starts.append(scope.end)
            scope = self.current = scope.parent
            self._scopes.append(scope)
            self.depth -= 1

    def open(self, sort: int, node: Node) -> Scope:
        parent = self.current
        end = node.end_byte
        scope = self.current = Scope(sort, parent, end if end < parent.end else parent.end, {})
        scope.owner = parent.owner
        scope.receiver = parent.receiver
        scope.in_routine = parent.in_routine or sort == ROUTINE
        self._starts.append(node.start_byte)
        self._scopes.append(scope)
        self._inner.append(scope)
        self.depth += 1
        return scope

    def at(self, offset: int) -> Scope:
        return self._scopes[bisect_right(self._starts, offset) - 1]

    def stretch_at(self, offset: int) -> tuple[Scope, int]:
        """The scope at an offset, and how far the same one goes on."""
        number = bisect_right(self._starts, offset)
        end = self._starts[number] if number < len(self._starts) else self.top.end
        return self._scopes[number - 1], end

    def varying_names(self) -> set[bytes]:
        """The names whose meaning depends on where they stand. Most of a file's names do not."""
        varying = {name for name, bindings in self.top.names.items() if len(bindings) > 1}
        return varying.union(*[scope.names for scope in self._inner])

    def enclosing_routine(self) -> Scope:
        """The current scope, or the nearest around it that is no mere block."""
        scope = self.current
        while scope.sort == BLOCK and scope.parent is not None:
            scope = scope.parent
        return scope


def look_up(scope: Scope | None, name: bytes, offset: int) -> Binding | None:
    runs_later = False
    while scope is not None:
        if offset >= scope.visible_from:
            bindings = scope.names.get(name)
            if bindings and not (runs_later and scope.hidden_from_routines):
                if runs_later and scope.sort == TOP:
                    return principal(bindings)
                if bindings[-1].at <= offset:
                    return bindings[-1]
                before = bisect_right(bindings, offset, key=_AT)
                if before:
                    return bindings[before - 1]
                if not _reads_outward(scope, bindings[0], offset):
                    return bindings[0]
            if scope.sort == ROUTINE:
                runs_later = True
        scope = scope.parent
    return None


def _reads_outward(scope: Scope, first: Binding, offset: int) -> bool:
    """A name not yet bound means the outer one in a class body and in `[x for x in x]`."""
    if scope.hidden_from_routines or not first.is_hoisted:
        return True
    origin = first.origin
    if scope.sort != BLOCK or origin is None or origin.value is None or not origin.steps:
        return False
    return origin.value.start_byte <= offset < origin.value.end_byte


def principal(bindings: list[Binding]) -> Binding:
    """What a name means once its scope has run: a definition, or else the first binding."""
    if len(bindings) > 1:
        for binding in bindings:
            if binding.is_definition:
                return binding
    return bindings[0]
