"""Scopes, the names bound in them, and which binding a name means at a given place."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from msgspec import Struct

from thrice.extractor.native import core
from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

# Sorts of scope.
TOP: Final = 0  # a module or a namespace
ROUTINE: Final = 1
BLOCK: Final = 2
MEMBERS: Final = 3  # a class or an object literal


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


core.know_records(Scope, Binding, Origin)
look_up: Callable[[Scope | None, bytes, int], Binding | None] = core.look_up


class ScopeMap(core.Scopes[Scope]):
    __slots__ = ()

    def varying_names(self) -> set[bytes]:
        """The names whose meaning depends on where they stand. Most of a file's names do not."""
        varying = {name for name, bindings in self.top.names.items() if len(bindings) > 1}
        return varying.union(*[scope.names for scope in self.inner])

    def enclosing_routine(self) -> Scope:
        """The current scope, or the nearest around it that is no mere block."""
        scope = self.current
        while scope.sort == BLOCK and scope.parent is not None:
            scope = scope.parent
        return scope
