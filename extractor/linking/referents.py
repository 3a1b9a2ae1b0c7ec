"""What a term can refer to: a symbol, an instance, a container, a module or something external."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from typing import Final, Literal, Protocol, TypeAlias

from msgspec import Struct

from thrice.extractor.linking.resolver import EXTERNAL, External, Resolver, Unit
from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import STAR, Definition, Reading

# The height of a term that is being worked out, or whose answer is provisional.
UNSETTLED: Final = 255


class Loader(Protocol):
    """What a module needs of the cache that may unload it."""

    files: Mapping[str, Reading | None]

    def add(self, module: Module, reading: Reading) -> None: ...


class Module:
    """A source file being linked, with what has been worked out about it so far."""

    __slots__ = (
        "ambient",
        "extends",
        "extensions",
        "heights",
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
        # By definition, the members that are defined outside its body. They outlast an unloading.
        self.extensions: dict[int, dict[str, Symbol | Several]] = {}
        # For each term, how many levels deep its answer had to be looked for.
        self.heights = bytearray()
        self.extends = bool(reading.extensions)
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
        # False marks a term that has no final answer yet.
        self.referents: list[Referent | Literal[False]] = [False] * (len(self.terms) // 3)
        self.heights = self.heights or bytearray(len(self.referents))
        self.symbols: list[Symbol | None] = [None] * len(reading.definitions)


class Symbol(Struct, eq=False, gc=False):
    """A definition. A file that is loaded again makes its symbols anew, so they compare by id."""

    module: Module
    number: int
    definition: Definition
    id: str

    def __eq__(self, other: object) -> bool:
        return type(other) is Symbol and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def extensions(self) -> dict[str, Symbol]:
        """Members that are defined outside its body, perhaps in another file."""
        added = self.module.extensions.get(self.number, {})
        return {name: it for name, it in added.items() if isinstance(it, Symbol)}


class Instance(Struct, frozen=True, gc=False):
    of: Symbol
    # 1 for `super`, which starts looking above the class itself.
    skip: int = 0


class Container(Struct, frozen=True, gc=False):
    item: Referent
    is_keyed: bool


class Bond(IntEnum):
    """What holds candidates together."""

    NONE = 0
    # The types of a union. A compiler requires each to have a member that is used on it.
    UNION = 1
    # Each is certain for some build, as after `#[cfg]` or an import that may fail.
    TWINS = 2


class Several(Struct, frozen=True, gc=False):
    """Two or more candidates, between which the language's rules do not decide."""

    options: tuple[Referent, ...]
    bond: Bond = Bond.NONE


Lineage: TypeAlias = tuple[Symbol | External, ...]
# None is a referent that could not be worked out.
Referent: TypeAlias = Symbol | Instance | Container | Several | Unit | External | None


def several(candidates: Iterable[Referent], bond: Bond = Bond.NONE) -> Referent:
    """The one that is known, if there is just one. With too many, none is worth naming."""
    options: list[Referent] = []
    known = [it for it in candidates if it is not None]
    if len(known) == 1:
        return known[0]
    for candidate in known:
        if isinstance(candidate, Several):
            bond = min(bond, candidate.bond)
        options += [it for it in options_of(candidate) if it is not None and it not in options]
    if bond and len(options) > 1 and EXTERNAL in options:
        options.remove(EXTERNAL)
    if len(options) < 2:
        return options[0] if options else None
    return Several(tuple(options), bond) if len(options) <= limits.CANDIDATES else None


def options_of(referent: Referent) -> tuple[Referent, ...]:
    return referent.options if isinstance(referent, Several) else (referent,)


def each(choice: Several, step: Callable[[Referent], Referent]) -> Referent:
    """Take one step from each candidate."""
    return several(map(step, choice.options), choice.bond)
