"""What a language tells the reader, beside its queries."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from typing import TYPE_CHECKING

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.reading.annotations import NO_NOTATION, TypeNotation

if TYPE_CHECKING:
    from thrice.extractor.reading.captures import Declarer
    from thrice.extractor.reading.declarations import Declarations
    from thrice.extractor.reading.expressions import Expressions

Captures = dict[str, list[Node]]
Marks = Mapping[str, list[Node]]
Form = Callable[["Expressions", Node], int]
LateTerm = Callable[["Expressions"], int]
Hook = Callable[["Declarer", Node, Captures], None]


class MemberReach(Enum):
    """Where a class's members can be named without a receiver."""

    NOWHERE = "nowhere"
    CLASS_BODY = "class body"
    METHODS_TOO = "methods too"


class Syntax(Struct, frozen=True, kw_only=True):
    # How each type of node becomes a term. Any other type is an unknown value.
    forms: Mapping[str, Form]
    # For each type of node captured as `@use.member`: the fields of its receiver and its name.
    members: Mapping[str, tuple[str, str]]
    # What `@hook.NAME` calls.
    hooks: Mapping[str, Hook]
    types: TypeNotation = NO_NOTATION
    # Reads a declared type from its node, in place of `types`. It gives a value of that type.
    type_form: Form | None = None
    # A regular expression for the start of a line that can only begin a top-level statement.
    statement_start: bytes
    member_reach: MemberReach
    # Whether defaults and annotations see the function's own parameters.
    signature_in_scope: bool
    # Whether every top-level name can be imported, or only those that a hook exports.
    exports_everything: bool
    # The member of a class that stands for its instances.
    instance_member: bytes | None = None
    # Types of node that leave the value of their first child as it is, such as parentheses.
    wrappers: frozenset[str] = frozenset()
    # Gives what to parse in place of the source, of the same length, and the ranges of the
    # names that it took out but that are still uses.
    prepare: Callable[[bytes], tuple[bytes, list[tuple[int, int]]]] | None = None
    # What goes before an unbound name at an offset, if its meaning depends on where it stands.
    # It ends in a NUL, and reaches the resolver as part of the name.
    context: Callable[[Declarations, int], bytes] | None = None
    # Gets the nodes of each `@use.own.NAME` once every name is bound, and adds to `extra_uses`.
    # One loop over them costs far less than a hook for each.
    find_uses: Callable[[Expressions, Marks], None] | None = None


def first_named(node: Node) -> Node | None:
    """After a syntax error, even a child that the grammar requires may be absent."""
    return node.named_child(0) if node.named_child_count else None


def children_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [] if node is None else [it for it in node.named_children if not it.is_extra]
