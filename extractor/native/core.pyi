from collections.abc import Callable, Mapping
from typing import Any, Generic, Self, TypeVar, final

import tree_sitter

@final
class Node:
    """As tree-sitter's `Node`, but with ids that no two nodes of one process share."""

    type: str
    id: int
    start_byte: int
    end_byte: int
    byte_range: tuple[int, int]
    parent: Node | None
    children: list[Node]
    named_children: list[Node]
    child_count: int
    named_child_count: int
    prev_sibling: Node | None
    prev_named_sibling: Node | None
    next_sibling: Node | None
    next_named_sibling: Node | None
    is_named: bool
    is_extra: bool
    is_missing: bool
    is_error: bool
    has_error: bool
    def child(self, position: int, /) -> Node: ...
    def named_child(self, position: int, /) -> Node: ...
    def child_by_field_name(self, name: str, /) -> Node | None: ...
    def children_by_field_name(self, name: str, /) -> list[Node]: ...
    def field_name_for_child(self, position: int, /) -> str | None: ...
    def child_with_descendant(self, descendant: Node, /) -> Node | None: ...
    def descendant_for_byte_range(self, start: int, end: int, /) -> Node | None: ...
    def named_descendant_for_byte_range(self, start: int, end: int, /) -> Node | None: ...
    def extent(self) -> tuple[int, int]:
        """The depth of its whole tree, and the most children that an error in it has."""

@final
class Grammar:
    def __new__(cls, tables: tree_sitter.Language, /) -> Grammar: ...
    def flatten(self, tree: tree_sitter.Tree, /) -> Node:
        """The root of a copy that needs the tree no more."""

def release_memory() -> None:
    """Give back what parsing has freed, and the grammars' tables until their next use."""

@final
class Matcher:
    def __new__(cls, grammar: Grammar, patterns: tuple[Any, ...], /) -> Matcher:
        """It only sees the supertypes of trees that are flattened afterwards."""
    def match(
        self, root: Node, marks: dict[str, list[Node]], deepest: int, /
    ) -> list[tuple[int, str, Node, dict[str, Node]]]:
        """Add to the lists in `marks`, and give the other matches in order, the outer first."""

@final
class Terms:
    """The terms of one file. Equal terms share a number, and 0 is the unknown value."""

    def add(self, operation: int, first: int, second: int | bytes = 0, /) -> int: ...
    def apply(self, operation: int, term: int, /) -> int:
        """As `add`, but what is made of the unknown is unknown."""
    def either(self, first: int, second: int, /) -> int: ...
    def any_of(self, first: int, second: int, operation: int = ..., /) -> int: ...
    def call(self, callee: int, shape: int, /) -> int:
        """What a call returns, where its shape can choose among overloads."""
    def follow(self, term: int, steps: tuple[bytes | int, ...], /) -> int:
        """Take the member for each name, and apply each operation."""
    def parts(self, term: int, /) -> tuple[int, int]:
        """A term's operation and first operand."""
    def name(self, term: int, /) -> str:
        """The name in a MEMBER or a GLOBAL."""
    def swap(self, term: int, /) -> None:
        """Exchange the operands of a choice, for all that already use it."""
    def pack(self) -> tuple[tuple[str, ...], bytes]:
        """The names and the terms, as a `Reading` holds them."""

class Source:
    """A file's text, whose lines end in line feeds."""

    @property
    def source(self) -> bytes: ...
    @property
    def claimed(self) -> set[int]:
        """The start offsets of names that are not references, such as those being declared."""
    def __init__(self, source: bytes, /) -> None: ...
    def text(self, node: Node, /) -> bytes: ...
    def string(self, node: Node, /) -> str: ...
    def claim(self, name: Node, /) -> bytes:
        """Take a name's text, without its quotes, and keep it from counting as a use."""
    def has_any(self, texts: tuple[bytes, ...], start: int = 0, /) -> bool:
        """Many times as quick as `in`. Neither side may hold a NUL."""
    def line(self, offset: int, /) -> int:
        """An offset that is outside the text has the nearest line."""
    def line_span(self, line: int, /) -> tuple[int, int]: ...

@final
class Tokens:
    """The offset and text of each name, number, bracket and operator."""

    def __new__(cls, code: bytes, /) -> Tokens: ...
    def __iter__(self) -> Tokens: ...
    def __next__(self) -> tuple[int, bytes]: ...

# The records are those of `reading/scopes.py`, which lies above this package.
_Scope = TypeVar("_Scope")
_Binding = TypeVar("_Binding")
_Origin = TypeVar("_Origin")

def know_records(scope: type, binding: type, origin: type, /) -> None: ...
def look_up(scope: Any, name: bytes, offset: int, /) -> Any: ...
def principal(bindings: list[_Binding], /) -> _Binding:
    """What a name means once its scope has run: a definition, or else the first binding."""

class Scopes(Generic[_Scope]):
    """The scopes of a file, opened in source order and then found by offset."""

    @property
    def top(self) -> _Scope: ...
    @property
    def current(self) -> _Scope: ...
    @property
    def inner(self) -> list[_Scope]: ...
    @property
    def depth(self) -> int: ...
    def __new__(cls, top: _Scope, /) -> Self: ...
    def advance(self, offset: int, /) -> None:
        """Close the scopes that end at or before `offset`."""
    def open(self, sort: int, node: Node, /) -> _Scope: ...
    def at(self, offset: int, /) -> _Scope: ...

class Meanings(Generic[_Binding, _Origin]):
    """It calls its subclass's `local`, `typed`, `of_twins` and `in_context`."""

    @property
    def terms(self) -> Terms: ...
    def __new__(
        cls,
        source: Source,
        terms: Terms,
        scopes: Scopes[Any],
        forms: Mapping[str, Callable[[Any, Node], int]],
        members: Mapping[str, tuple[str, str]],
        settled: dict[int, int],
        varying: set[bytes],
        changing: set[bytes],
        instance_member: bytes | None,
        has_context: bool,
        deepest: int,
        /,
    ) -> Self: ...
    def term(self, node: Node | None, /) -> int:
        """By the form for its type, once for each node."""
    def named(self, name: bytes, offset: int, /) -> int: ...
    def binding(self, name: bytes, offset: int, /) -> _Binding:
        """A name that nothing binds gets one for a global."""
    def bound(self, binding: _Binding, /) -> int: ...
    def origin(self, origin: _Origin, /) -> int: ...
    def name(self, node: Node, /) -> int:
        """The form of a bare name."""
    def member(self, node: Node, /) -> int:
        """The form of a node whose type is in `members`."""

@final
class Uses:
    def __new__(
        cls,
        meanings: Meanings[Any, Any],
        source: Source,
        roles_by_end: dict[int, int],
        local_offsets: list[int],
        sorted_types: list[tuple[int, int]],
        /,
    ) -> Uses: ...
    def add_members(self, nodes: list[Node], /) -> None: ...
    def add_names(self, nodes: list[Node], are_types: bool, /) -> None:
        """Those that are not claimed. The offset of a local goes to `local_offsets`."""
    def add(self, offset: int, term: int, role: int, /) -> None: ...
    def add_all(
        self, uses: list[tuple[int, Any, int]], add_path: Callable[[int, Any, int], None], /
    ) -> None:
        """Each is of a term, of an origin, or of a path, which goes to `add_path`."""
    def pack(self) -> tuple[bytes, bytes]:
        """The uses and their offsets, as a `Reading` holds them."""
    def only_in_types(self) -> list[int]:
        """The terms of the names that the running program does not need."""
