"""The fields of a language's `SYNTAX`: what it tells the reader, beside its queries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, Generic, TypeVar

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import NO_NOTATION, TypeNotation
from thrice.extractor.reading.nodes import Captures, Marks
from thrice.extractor.reading.records import ANY_OF

# The readers hold these rules, and the rules' callbacks are given the readers. So the readers'
# types are parameters here, and `syntax.py` fills them in.
_Declarer = TypeVar("_Declarer")
_Declarations = TypeVar("_Declarations")
_Expressions = TypeVar("_Expressions")


class MemberReach(Enum):
    """Where a class's members can be named without a receiver."""

    NOWHERE = "nowhere"
    CLASS_BODY = "class body"
    METHODS_TOO = "methods too"


class Branching(Struct, frozen=True, kw_only=True):
    # At most one of the branches runs.
    choices: frozenset[str]
    loops: frozenset[str]
    # Any of the children may run or not, as in a `try`.
    others: frozenset[str]
    functions: frozenset[str]
    # Statements after which nothing of their block runs.
    exits: frozenset[str]


def branching(**kinds: str) -> Branching:
    """From the types of node for each field, with spaces between them."""
    return Branching(**{field: frozenset(it.split()) for field, it in kinds.items()})


class Rules(Struct, Generic[_Declarer, _Declarations, _Expressions], frozen=True, kw_only=True):
    # How each type of node becomes a term. Any other type is an unknown value.
    forms: Mapping[str, Callable[[_Expressions, Node], int]]
    # For each type of node captured as `@use.member`: the fields of its receiver and its name.
    members: Mapping[str, tuple[str, str]] = {}
    # What `@hook.NAME` calls.
    hooks: Mapping[str, Callable[[_Declarer, Node, Captures], None]]
    types: TypeNotation = NO_NOTATION
    # The operation that joins the types of a union.
    union: int = ANY_OF
    # Reads a declared type from its node, in place of `types`. It gives a value of that type.
    type_form: Callable[[_Expressions, Node], int] | None = None
    member_reach: MemberReach = MemberReach.NOWHERE
    # Whether defaults and annotations see the function's own parameters.
    signature_in_scope: bool = True
    # Whether every top-level name can be imported, or only those that a hook exports.
    exports_everything: bool = False
    # The member of a class that stands for its instances.
    instance_member: bytes | None = None
    # Types of node that leave the value of their first child as it is, such as parentheses.
    wrappers: frozenset[str] = frozenset()
    # Where an assignment changes what a variable is: the types of node whose children may not run.
    branching: Branching | None = None
    # Gives what to parse in place of the source, of the same length, and the ranges of the
    # names that it took out but that are still uses.
    prepare: Callable[[bytes], tuple[bytes, list[tuple[int, int]]]] | None = None
    # What goes before an unbound name at an offset, if its meaning depends on where it stands.
    # It ends in a NUL, and reaches the resolver as part of the name.
    context: Callable[[_Declarations, int], bytes] | None = None
    # Gets the nodes of each `@use.own.NAME` once every name is bound, and adds to `extra_uses`.
    # One loop over them costs far less than a hook for each.
    find_uses: Callable[[_Expressions, Marks], None] | None = None


AnyRules = Rules[Any, Any, Any]
