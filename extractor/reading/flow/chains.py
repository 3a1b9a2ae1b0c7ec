"""Follow chains such as `a.b(c)[d]` a token at a time, and record each use on the way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import ClassVar, Final

from thrice.extractor.reading.flow.names import CLAIMED, Names
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_KEY,
    AS_TYPE,
    AS_VALUE,
    CALL,
    ELEMENT,
    ITEM,
    LABEL,
    LITERAL,
    MANY,
    MEMBER,
    OR_ELSE,
    OR_INSIDE,
    UNKNOWN,
)

# What the last token was. From VALUE up, it ended an expression that the next can continue.
OTHER: Final = 0
ARGUMENT_START: Final = 1
DOT: Final = 2
VALUE: Final = 3
USE: Final = 4
CALLED: Final = 5
CLOSURE: Final = 6

# Sorts of bracket.
BLOCK: Final = 0
ARGUMENTS: Final = 1
GROUP: Final = 2
LIST: Final = 3
ASIDE: Final = 4

# In place of a term: whatever the parameter for the current argument is declared as.
_PARAMETER: Final = -1
# What a library's method does with the elements of its receiver.
PICKS: Final = 1
KEEPS: Final = 2
VISITS: Final = 3

# The sort, callee and state outside an open bracket, and the value and last token after it.
_Outside = tuple[int, int, int, bytes, int, int, bool, int, int]


class Chains(Names):
    actions: ClassVar[Mapping[bytes, Callable[..., None]]]
    # Words that are names only where they are bound, called or followed by a dot.
    soft_keywords: ClassVar[frozenset[bytes]]
    collection_methods: ClassVar[Mapping[bytes, int]]

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # Four numbers for each use: offset, term, role and owner.
        self.uses: list[int] = []
        self.local_offsets: list[int] = []
        self.last = OTHER
        self.current = UNKNOWN
        # The receiver of the `..` sections so far, or -1.
        self.cascade = -1
        # The type that `.name` is a member of, and what that was before a comparison.
        self.expected = self.wanted = UNKNOWN
        self.bracket, self.callee = BLOCK, UNKNOWN
        self.position, self.label = 0, b""
        self.in_case = False
        # In a pattern that binds its bare names: how many brackets were open at its start.
        self.binding_depth = -1
        self.closure_at = -1
        # Where each list of type arguments ends, by its start.
        self.generic_ends: dict[int, int] = {}
        self.outside: list[_Outside] = []
        # By the number of open brackets: the values so far of a conditional that has begun.
        self._branches: dict[int, int] = {}
        # For the term of a collection's method: its effect, and the receiver.
        self._collections: dict[int, tuple[int, int]] = {}

    def value(self) -> int:
        """The value of the expression that has just ended."""
        if self.cascade >= 0:
            return self.cascade
        found = self.current if self.last >= VALUE else UNKNOWN
        return self.terms.any_of(self._branches.get(len(self.outside), UNKNOWN), found)

    def expectation(self) -> int:
        if self.expected != _PARAMETER:
            return self.expected
        if not self.callee:
            return UNKNOWN
        return self.add(MEMBER, self.callee, b"(" + (self.label or b"%d" % self.position))

    def visited(self, callee: int) -> int:
        """What a closure is given if it is passed to `callee`."""
        found = self._collections.get(callee)
        return self.terms.apply(ELEMENT, found[1]) if found else UNKNOWN

    def name(self, name: bytes, start: int) -> None:
        role = self.roles.get(start, AS_VALUE)
        term = self.locals.get(name)
        if role == CLAIMED:
            self.last = OTHER
        elif self.binding_depth >= 0 and role == AS_VALUE and not 65 <= name[0] <= 90:
            self.bind(name, self.expectation())
            self.last = OTHER
        elif term is not None and term >= 0:
            self.current, self.last = term, VALUE
            self.local_offsets.append(start)
        elif name in self.soft_keywords and not self.source.startswith(
            (b"(", b"."), start + len(name)
        ):
            self.last = OTHER
        else:
            body = self.top if role and not self.nests_types else self.place.body
            term = -term if term else body.known.get(name) or self.unbound(name, body)
            self.uses += (start, term, role, self.owner)
            self.current = self.extensible(name, term) if 65 <= name[0] <= 90 else term
            self.last = USE

    def select(self, name: bytes, start: int) -> None:
        role, holder = self.roles.get(start, AS_VALUE), self.current
        if role == CLAIMED or name == b"self":
            self.last = VALUE
            return
        term = self.current = self.member(holder, name)
        self.uses += (start, term, role, self.owner)
        self.last = USE
        if holder and (effect := self.collection_methods.get(name)):
            if effect == PICKS:
                self.current = self.add(OR_INSIDE, term, self.add(ELEMENT, holder))
            self._collections[self.current] = (effect, holder)

    def labelled(self, name: bytes, start: int) -> None:
        if self.bracket == ARGUMENTS and self.callee and start not in self.roles:
            self.uses += (start, self.add(LABEL, self.callee, name), AS_KEY, self.owner)
        self.label, self.last = name, OTHER

    def dot(self, start: int) -> None:
        if self.last < VALUE:
            self.current = self.expectation()
        self.last = DOT

    def literal(self, start: int) -> None:
        self.current, self.last = UNKNOWN if self.last == DOT else LITERAL, VALUE

    def receiver(self, start: int) -> None:
        self.current, self.last = self.place.body.receiver, VALUE

    def super_(self, start: int) -> None:
        entry = self.place.body.entry
        self.current, self.last = entry.bases[0] if entry and entry.bases else UNKNOWN, VALUE

    def passed(self, start: int) -> None:
        """A word such as `await`, which changes nothing about what follows."""
        self.last = OTHER

    def operator(self, start: int) -> None:
        self.last, self.expected = OTHER, UNKNOWN

    def statement(self, start: int) -> None:
        self.last, self.expected, self.wanted = OTHER, UNKNOWN, UNKNOWN
        self.cascade = self.binding_depth = -1
        self._branches.pop(len(self.outside), None)
        self.in_case = False

    def case(self, start: int) -> None:
        self.last, self.in_case = OTHER, True

    def assignment(self, start: int) -> None:
        self._branches.pop(len(self.outside), None)
        self.expected = self.wanted = self.current if self.last >= VALUE else UNKNOWN
        self.last, self.binding_depth, self.in_case = OTHER, -1, False

    def comparison(self, start: int) -> None:
        self.expected = self.current if self.last >= VALUE else UNKNOWN
        self.last = OTHER

    def question(self, start: int) -> None:
        self.last, self.expected = OTHER, self.wanted
        self._branches.setdefault(len(self.outside), UNKNOWN)

    def return_(self, start: int) -> None:
        self.last = OTHER
        self.expected = self.wanted = self.place.result

    def binder(self, start: int) -> None:
        self.last = OTHER
        if self.place.in_code:
            self.binding_depth = len(self.outside)

    def colon(self, start: int) -> None:
        if len(self.outside) in self._branches:
            self._branches[len(self.outside)] = self.value()
        self.last = OTHER
        if self.binding_depth == len(self.outside):
            self.binding_depth = -1
        if self.in_case and self.bracket == BLOCK:
            self.in_case = False
            self.expected = self.wanted = self.place.result

    def comma(self, start: int) -> None:
        self.last, self.cascade = OTHER, -1
        self._branches.pop(len(self.outside), None)
        if self.binding_depth == len(self.outside):
            self.binding_depth = -1
        if self.bracket == ARGUMENTS:
            self.position += not self.label
            self.label, self.last = b"", ARGUMENT_START
            self.expected = self.wanted = _PARAMETER
        elif self.bracket == GROUP:
            self.last = ARGUMENT_START
        elif self.bracket == LIST:
            self.expected = self.wanted = self.callee
        else:
            self.expected = self.place.subject if self.in_case else UNKNOWN

    def _open(self, bracket: int, callee: int, value: int, last: int, expected: int) -> None:
        self.outside.append(
            (
                self.bracket, self.callee, self.position, self.label,
                self.wanted, self.cascade, self.in_case, value, last,
            )
        )  # fmt: skip
        self.bracket, self.callee, self.position, self.label = bracket, callee, 0, b""
        self.expected = self.wanted = expected
        self.cascade = -1
        self.last = ARGUMENT_START if ARGUMENTS <= bracket <= GROUP else OTHER

    def close(self, start: int) -> None:
        if not self.outside:
            self.last = OTHER
            return
        bracket = self.bracket
        inside = self.value() if bracket in (GROUP, LIST) else UNKNOWN
        self._branches.pop(len(self.outside), None)
        (
            self.bracket,
            self.callee,
            self.position,
            self.label,
            self.wanted,
            self.cascade,
            self.in_case,
            self.current,
            self.last,
        ) = self.outside.pop()
        self.expected = self.wanted
        if bracket == GROUP:
            self.current = inside
        elif bracket == LIST:
            self.current = self.add(MANY, inside) if inside else self.current
        if self.binding_depth > len(self.outside):
            self.binding_depth = -1

    def _call(self) -> int:
        """Make the name just read a callee, and give what it returns."""
        callee = self.current
        if self.last == USE and not self.in_case and self.uses[-2] <= AS_TYPE:
            self.uses[-2] = AS_CALLEE
        if not callee:
            return UNKNOWN
        result = self.add(CALL, callee)
        if callee in self._collections:
            effect, holder = self._collections[callee]
            if effect != VISITS:
                return self.add(OR_ELSE, result, holder if effect == KEEPS else callee)
        return result

    def parenthesis(self, start: int) -> None:
        if self.last < VALUE or self.source[start - 1] <= 32:
            self._open(GROUP, UNKNOWN, UNKNOWN, VALUE, self.expectation())
        elif self.source[start - 1] == 93 and self.terms.parts(self.current)[0] == MANY:
            self._open(ARGUMENTS, UNKNOWN, self.current, CALLED, UNKNOWN)  # `[Item]()`
        else:
            self._open(ARGUMENTS, self.current, self._call(), CALLED, _PARAMETER)

    def square(self, start: int) -> None:
        if self.last == VALUE and self.source[start - 1] == 62:
            self._open(ASIDE, UNKNOWN, self.current, VALUE, UNKNOWN)
            return
        if self.last >= VALUE and self.source[start - 1] > 32:
            self._open(ARGUMENTS, UNKNOWN, self.terms.apply(ITEM, self.current), VALUE, UNKNOWN)
            return
        item = self.expectation()
        if item:
            # A set of options is written as a list of its own type.
            item = self.add(OR_ELSE, self.add(ELEMENT, item), item)
        self._open(LIST, item, LITERAL, VALUE, item)

    def brace(self, start: int) -> None:
        value, last = UNKNOWN, VALUE
        if start == self.closure_at and self.last >= VALUE:
            value, last = self.current if self.last >= CALLED else self._call(), CLOSURE
        self.binding_depth = -1
        self._open(BLOCK, UNKNOWN, value, last, self.place.result)
        self.in_case = False

    def type_arguments(self, start: int) -> None:
        if self.last >= VALUE:
            # The name stays the callee, though other uses now follow it.
            if self.last == USE and self.source.startswith(b"(", self.generic_ends.get(start, 0)):
                self._call()
            self._open(ASIDE, UNKNOWN, self.current, VALUE, UNKNOWN)
        else:
            # As in `<Item>[]`. The list that follows keeps this value.
            self._open(LIST, UNKNOWN, LITERAL, VALUE, UNKNOWN)

    def interpolated(self, start: int) -> None:
        self._open(ASIDE, UNKNOWN, LITERAL, VALUE, UNKNOWN)
        self.in_case = False


PUNCTUATION: Final[Mapping[bytes, Callable[..., None]]] = {
    b".": Chains.dot,
    b",": Chains.comma,
    b":": Chains.colon,
    b";": Chains.statement,
    b"(": Chains.parenthesis,
    b"[": Chains.square,
    b"{": Chains.brace,
    b"?": Chains.question,
    b"=": Chains.assignment,
    b"\x01": Chains.interpolated,
    b"\x03": Chains.type_arguments,
    **dict.fromkeys((b")", b"]", b"}", b"\x02"), Chains.close),
    **dict.fromkeys((b"==", b"!=", b"??", b"??="), Chains.comparison),
}
