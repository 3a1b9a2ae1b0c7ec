"""What names mean at the place that the pass has reached, and the definitions so far."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappush
from typing import Any, Final

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.flow.markers import EXTENDED
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import (
    CLASS,
    GLOBAL,
    LITERAL,
    MEMBER,
    NO_SYMBOL,
    OR_INSIDE,
    SELF,
    UNKNOWN,
)

# In `roles`, it marks a name that is being declared, and so is not a use.
CLAIMED: Final = -1


class Body(Struct, gc=False):
    """The inside of a type or an extension, or the top level."""

    entry: Entry | None
    receiver: int
    outer: Body | None
    # The term of each name that no local binds.
    known: dict[bytes, int]
    # The stand-in of the type, in an extension.
    extended: Entry | None = None
    # What a member's visibility is if it states none.
    visibility: bytes = b""


class Place(Struct, gc=False):
    """A scope. `hidden` holds what its locals meant before it."""

    body: Body
    owner: Entry | None
    in_code: bool
    # What a `return` gives, and what a `case` is compared with.
    result: int
    subject: int
    hidden: list[tuple[bytes, int | None]]


class Names:
    # Whether an inherited member outranks a top-level name.
    members_first = True
    # Whether a type can be a member of another.
    nests_types = True

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.outline = Outline(source)
        self.terms = self.outline.terms
        self.add = self.terms.add
        self.top = Body(None, UNKNOWN, None, {})
        self.place = Place(self.top, None, False, UNKNOWN, UNKNOWN, [])
        self.owner = NO_SYMBOL
        # The term of each local. It is negated for a nested definition, whose uses are references.
        self.locals: dict[bytes, int] = {}
        # By a name's offset: its role, or CLAIMED.
        self.roles: dict[int, int] = {}
        # For the term of a type's name: the term that also has the members of its extensions.
        self.with_extensions: dict[int, int] = {}
        # The unbound names that may be the prefix of an import, by term.
        self.prefixes: dict[int, bytes] = {}
        self.has_prefixes = False
        self.entries: dict[str, Entry] = {}
        # The offset of each name that defines something, and that definition.
        self.defining: list[int] = []
        # A heap of what is to be done at an offset, the latest to be added first.
        self.due: list[tuple[int, int, Callable[[Any], None], Any]] = []
        # The terms that `extensible` made for each name.
        self.type_names: dict[bytes, list[int]] = {}
        self._added = 0
        self._copies: dict[str, int] = {}
        self._undecided: dict[tuple[int, bytes], int] = {}
        self._outer: list[Place] = []

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def claim(self, name: Node) -> bytes:
        """Take a name's text, and keep it from counting as a use."""
        start = name.start_byte
        text = self.source[start : name.end_byte]
        if text[:1] == b"`":
            start, text = start + 1, text[1:-1]
            self.roles.update(dict.fromkeys(range(start, start + len(text)), CLAIMED))
        self.roles[start] = CLAIMED
        return text

    def at(self, offset: int, action: Callable[[Any], None], argument: object = None) -> None:
        """Call `action` once every token before `offset` has been read."""
        self._added -= 1
        heappush(self.due, (offset, self._added, action, argument))

    def enter(self, end: int, owner: Entry | None = None, *, in_code: bool = True) -> Place:
        outer = self.place
        self._outer.append(outer)
        self.place = Place(
            outer.body, owner or outer.owner, in_code, outer.result, outer.subject, []
        )
        if owner is not None:
            self.owner = owner.number
        self.at(end, self._leave)
        return self.place

    def _leave(self, _: None) -> None:
        for name, before in reversed(self.place.hidden):
            if before is None:
                del self.locals[name]
            else:
                self.locals[name] = before
        place = self.place = self._outer.pop()
        self.owner = NO_SYMBOL if place.owner is None else place.owner.number

    def has_room(self, node: Node) -> bool:
        if len(self._outer) >= limits.SCOPE_DEPTH:
            self.outline.too_deep(node.start_byte)
        return len(self._outer) < limits.SCOPE_DEPTH

    def bind(self, name: bytes, term: int) -> None:
        self.place.hidden.append((name, self.locals.get(name)))
        self.locals[name] = term

    def define(self, name: bytes, kind: str, offset: int, nature: int) -> Entry:
        """Add a definition to the current scope, or one more site to it."""
        place, text = self.place, name.decode("utf-8", "replace")
        parent = place.owner if place.in_code else place.body.entry
        spelled, path = text, text if parent is None else f"{parent.path}.{text}"
        if place.in_code and path in self.entries:
            self._copies[path] = self._copies.get(path, 1) + 1
            spelled = f"{text}#{self._copies[path]}"
        entry = self.outline.define(spelled, kind, self.outline.line(offset), parent, nature)
        entry.name, entry.parent = text, NO_SYMBOL if parent is None else parent.number
        self.entries[entry.path] = entry
        self.defining += (offset, entry.number)
        if place.in_code:
            (self.outline.exports if parent is None else parent.members).pop(spelled, None)
            self.bind(name, -entry.term)
        elif parent is not None:
            parent.members[text] = entry.term
            if kind != "constructor":
                place.body.known[name] = entry.term
                # It outranks a top-level name, also in the uses that came before it.
                if earlier := self._undecided.pop((place.body.receiver, name), None):
                    self.terms.swap(earlier)
        else:
            self.outline.exports[text] = entry.term
        if nature == CLASS:
            entry.nature = CLASS
        return entry

    def open_body(self, body: Body) -> None:
        self.place.body = body

    def body_of(self, entry: Entry) -> Body:
        return Body(entry, self.add(SELF, entry.number), self.place.body, {})

    def unbound(self, name: bytes, body: Body) -> int:
        """The term of a name that is no local."""
        term = body.known.get(name)
        if term is not None:
            return term
        if body.outer is None:
            term = self.add(GLOBAL, 0, name)
        else:
            member, outer = self.add(MEMBER, body.receiver, name), self.unbound(name, body.outer)
            if self.members_first:
                term = self.add(OR_INSIDE, member, outer)
            elif 65 <= name[0] <= 90:
                term = outer
            else:
                term = self._undecided[body.receiver, name] = self.add(OR_INSIDE, outer, member)
        if self.has_prefixes and name[0] >= 95:
            self.prefixes[term] = name
        body.known[name] = term
        return term

    def extensible(self, name: bytes, term: int) -> int:
        """A type by its name, such that members added to an external one are found."""
        found = self.with_extensions.get(term)
        if found is None:
            extended = self.add(GLOBAL, 0, EXTENDED.encode() + name)
            found = self.with_extensions[term] = self.add(OR_INSIDE, term, extended)
            self.type_names.setdefault(name, []).append(found)
        return found

    def member(self, holder: int, name: bytes) -> int:
        term = self.add(MEMBER, holder, name)
        if holder in self.prefixes:
            imported = self.add(GLOBAL, 0, self.prefixes[holder] + b"\0" + name)
            return self.add(OR_INSIDE, term, imported)
        return term

    def typed(self, steps: AccessPath) -> int:
        """The term for a value of a declared type."""
        if not steps:
            return UNKNOWN
        first = steps[0]
        if not isinstance(first, bytes):
            term = self.place.body.receiver if first == SELF else LITERAL
        elif first in self.locals:
            term = abs(self.locals[first])
        else:
            term = self.unbound(first, self.place.body if self.nests_types else self.top)
            if term not in self.prefixes:
                term = self.extensible(first, term)
        for step in steps[1:]:
            if isinstance(step, bytes):
                term = self.member(term, step)
            elif term:
                term = self.add(step, term)
        return term
