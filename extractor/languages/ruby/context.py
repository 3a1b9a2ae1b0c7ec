"""What is known while one Ruby file is read: its classes, and what `self` is in each scope."""

from __future__ import annotations

from typing import Final

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import (
    INSTANCE,
    ITEM,
    LITERAL,
    MEMBER,
    NO_SYMBOL,
    SELF,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import BLOCK, Binding, Scope

# Members that no program can spell. They lead from a class to what holds its own methods, to its
# superclass, and from a module to the methods that it gives to a class that includes it.
SINGLETON: Final = b"<singleton>"
SUPERCLASS: Final = b"<superclass>"
CLASS_METHODS: Final = b"<class methods>"


class Opening(Struct, kw_only=True):
    """All that one file says about a class or module. Other files may say more."""

    number: int
    # The names of the enclosing bodies and its own, as written, with spaces between.
    nesting: str
    is_class: bool
    # The terms of the class as a whole, and of the next file's part of it.
    whole: int
    following: int
    superclass: int = UNKNOWN
    prepended: list[int] = []
    included: list[int] = []
    extended: list[int] = []
    singleton: int = NO_SYMBOL
    # The methods further down in its body.
    expected: set[bytes] = set()


class Frame(Struct, kw_only=True):
    nesting: str = ""
    opening: Opening | None = None
    # Whether `self` is the class, and whether `def` defines a method of the class itself.
    on_class: bool = False
    defines_on_class: bool = False
    # After a bare `module_function`.
    defines_on_both: bool = False
    # The methods of the blocks around, or of the top level, where no class takes them.
    loose: dict[bytes, int] = {}
    defines_loose: bool = True
    method: bytes = b""
    # The class that the RSpec group around describes.
    described: int = UNKNOWN

    @property
    def is_class_body(self) -> bool:
        return self.on_class and not self.method and not self.defines_loose


class Context:
    def __init__(self, declared: Declarations) -> None:
        self.declared = declared
        self.terms = declared.terms
        self.expressions = Expressions(declared)
        self.frames = {id(declared.scopes.top): Frame()}
        self.openings: dict[str, Opening] = {}
        # Each constant's definition by its full name, and the nestings that share each last name.
        self.constants: dict[str, int] = {}
        self.namesakes: dict[str, list[str]] = {}
        # The frames of the blocks whose calls say what `self` is, by node id.
        self.block_frames: dict[int, tuple[Frame, int]] = {}
        self._lookups: dict[tuple[str, str], int] = {}
        self._holders = {UNKNOWN: UNKNOWN, LITERAL: LITERAL}

    @property
    def frame(self) -> Frame:
        return self.frames[id(self.declared.scopes.current)]

    def frame_at(self, offset: int) -> Frame:
        return self.frames[id(self.declared.scopes.at(offset))]

    def enter(self, sort: int, node: Node, frame: Frame, owner: int = NO_SYMBOL) -> None:
        if scope := self.declared.enter(sort, node, owner):
            self.frames[id(scope)] = frame

    def ask(self, question: str, export: str) -> int:
        """The term for a constant that the resolver finds. See `constants.py` for the questions."""
        term = self._lookups.get((question, export))
        if term is None:
            term = self.declared.add_import(question, export, 0, implied=True)
            self._lookups[question, export] = term
        return term

    def constant(self, nesting: str, written: str) -> int:
        last = written.rpartition(":")[2]
        if len(self.namesakes.get(last, ())) > 1:
            # A file exports only one constant of a name, but it can find its own others.
            scopes = nesting.split()
            for depth in range(len(scopes), -1, -1):
                number = self.constants.get(full_name(" ".join([*scopes[:depth], written])))
                if number is not None:
                    return self.declared.drafts[number].term
        return self.ask(f"\0?{nesting} {written}", last)

    def holder(self, value: int) -> int:
        """Where a value's methods are: in its singleton if it is a class, else in its class."""
        holder = self._holders.get(value)
        if holder is None:
            terms, holder = self.terms, value
            if terms.parts(value)[0] not in (INSTANCE, SELF):
                # ITEM lets only a class through, and INSTANCE makes even an external answer final.
                singleton = terms.add(MEMBER, terms.add(ITEM, value), SINGLETON)
                holder = terms.either(terms.add(INSTANCE, singleton), value)
            self._holders[value] = holder
        return holder

    def self_value(self, frame: Frame) -> int:
        if frame.opening is None:
            return UNKNOWN
        whole = frame.opening.whole
        return whole if frame.on_class else self.terms.add(INSTANCE, whole)

    def expose(self, opening: Opening, name: bytes, own: int) -> None:
        """Give instances a method. One of that name in a prepended module comes before it."""
        for module in opening.prepended:
            own = self.terms.either(self.terms.add(MEMBER, module, name), own)
        self.declared.drafts[opening.number].members[name] = fixed(own)

    def own_member(self, frame: Frame, name: bytes) -> int:
        """A member of `self`. This file's definition wins over another file's."""
        opening = frame.opening
        if opening is None:
            return self.terms.add(MEMBER, UNKNOWN, name)
        number = opening.singleton if frame.on_class else opening.number
        if number != NO_SYMBOL and (
            name in self.declared.drafts[number].members
            or (not frame.on_class and name in opening.expected)
        ):
            return self.terms.add(MEMBER, self.terms.add(SELF, number), name)
        return self.terms.add(MEMBER, self.holder(self.self_value(frame)), name)


def full_name(nesting: str) -> str:
    """`A B::C` is `A::B::C`, and `A ::B` is `B`."""
    return nesting.rpartition(" ::")[2].strip().removeprefix("::").replace(" ", "::")


def scope_of_local(scope: Scope, name: bytes) -> Scope | None:
    """Only blocks see the locals around them."""
    while name not in scope.names:
        if scope.sort != BLOCK or scope.parent is None:
            return None
        scope = scope.parent
    return scope


def fixed(term: int) -> Binding:
    return Binding(0, term, None, True)


def context_of(declared: Declarations) -> Context:
    return declared.context(Context)
