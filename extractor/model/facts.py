"""The lines of facts.jsonl. They are public: docs/graph/facts.md describes each."""

from typing import Final, Literal

from msgspec import Struct

# Raised when a field is removed or changes its meaning. New kinds and fields leave it alone.
SCHEMA_VERSION: Final = 1

Resolution = Literal["resolved", "external", "unresolved"]
ReferenceKind = Literal[
    "call", "construction", "inheritance", "implementation", "type_use", "value_use", "import_use"
]


class Fact(Struct, frozen=True, omit_defaults=True, gc=False):
    kind: str
    language: str
    file: str
    line: int


class ModuleFact(Fact, frozen=True):
    name: str
    package: str
    test: bool = False


class SymbolFact(Fact, frozen=True):
    name: str
    id: str
    qualified_name: str
    symbol_kind: str
    parent: str
    test: bool = False
    provider: str | None = None


class ImportFact(Fact, frozen=True):
    name: str
    resolution: Resolution
    target: str | None = None
    names: tuple[str, ...] = ()
    type_only: bool = False
    deferred: bool = False
    test: bool = False
    provider: str | None = None


class ReferenceFact(Fact, frozen=True):
    name: str
    source: str
    target: str
    test: bool = False
    provider: str | None = None


class RelationFact(Fact, frozen=True):
    """A `possible_use`, `override`, `twin` or `alternative`. None counts as a dependency."""

    name: str
    symbol: str
    other: str
    test: bool = False


class UnresolvedFact(Fact, frozen=True):
    names: dict[str, int]
    test: bool = False
