"""What a term can refer to: a symbol, an instance, a container, a module or something external."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct

from thrice.extractor.linking.resolver import External, Resolver, Unit
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import STAR, Definition, Reading


class Loader(Protocol):
    """What a module needs of the cache that may unload it."""

    files: Mapping[str, Reading | None]

    def add(self, module: Module, reading: Reading) -> None: ...


class Module:
    """A source file being linked, with what has been worked out about it so far."""

    __slots__ = (
        "ambient",
        "is_wired",
        "language",
        "loader",
        "path",
        "reading",
        "referents",
        "resolver",
        "stars",
        "symbols",
        "terms",
    )

    def __init__(
        self, path: str, language: Language, reading: Reading, resolver: Resolver, loader: Loader
    ) -> None:
        self.path = path
        self.language = language
        self.resolver = resolver
        self.loader = loader
        self.is_wired = bool(reading.wiring)
        stars = [resolver.resolve(path, it.specifier) for it in reading.imports if it.name == STAR]
        self.stars = tuple([unit for unit in stars if unit is not None])
        self.ambient = resolver.ambient(path, self.stars)
        self.load(reading)

    def load(self, reading: Reading) -> None:
        reading = self.resolver.placed(self.path, reading)
        self.loader.add(self, reading)
        self.reading = reading
        self.terms = memoryview(reading.terms).cast("i")
        # False marks a term that has not been looked at.
        self.referents: list[Referent | Literal[False]] = [False] * (len(self.terms) // 3)
        self.symbols: list[Symbol | None] = [None] * len(reading.definitions)


class Symbol(Struct, eq=False, gc=False):
    """A definition. There is one of these for each, so they compare by identity."""

    module: Module
    number: int
    definition: Definition
    id: str
    # Members that are defined outside its body, perhaps in another file.
    extensions: dict[str, Symbol] | None = None
    # Itself and its base classes, in the order that members are looked up.
    lineage: tuple[Symbol | External, ...] | None = None


class Instance(Struct, frozen=True, gc=False):
    of: Symbol
    # 1 for `super`, which starts looking above the class itself.
    skip: int = 0


class Container(Struct, frozen=True, gc=False):
    item: Referent
    is_keyed: bool


# None is a referent that could not be worked out.
Referent: TypeAlias = Symbol | Instance | Container | Unit | External | None
