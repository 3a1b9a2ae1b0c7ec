"""The table of one file's terms."""

from itertools import chain, count
from struct import pack

from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.records import (
    ANY_OF,
    CALL,
    CONSTANT,
    EITHER,
    LITERAL,
    MEMBER,
    UNKNOWN,
)

_Parts = tuple[int, int, int | bytes]


class Terms:
    def __init__(self) -> None:
        # Each term's parts, in the order of the terms' numbers.
        self._parts: list[_Parts] = [(CONSTANT, UNKNOWN, 0), (CONSTANT, LITERAL, 0)]
        self._numbers: dict[_Parts, int] = {}

    def add(self, operation: int, first: int, second: int | bytes = 0) -> int:
        key = (operation, first, second)
        unused = len(self._parts)
        number = self._numbers.setdefault(key, unused)
        if number == unused:
            self._parts.append(key)
        return number

    def apply(self, operation: int, term: int) -> int:
        return self.add(operation, term) if term else UNKNOWN

    def either(self, first: int, second: int) -> int:
        if first and second and first != second:
            return self.add(EITHER, first, second)
        return first or second

    def any_of(self, first: int, second: int, operation: int = ANY_OF) -> int:
        if first and second and first != second:
            return self.add(operation, first, second)
        return first or second

    def call(self, callee: int, shape: int) -> int:
        """What a call returns, where its shape can choose among overloads."""
        return self.add(CALL, callee, shape) if callee else UNKNOWN

    def follow(self, term: int, steps: AccessPath) -> int:
        for step in steps:
            if isinstance(step, bytes):
                term = self.add(MEMBER, term, step)
            else:
                term = self.apply(step, term)
        return term

    def parts(self, term: int) -> tuple[int, int]:
        """A term's operation and first operand."""
        return self._parts[term][:2]

    def name(self, term: int) -> str:
        """The name in a MEMBER or a GLOBAL."""
        name = self._parts[term][2]
        return name.decode("utf-8", "replace") if isinstance(name, bytes) else ""

    def swap(self, term: int) -> None:
        """Exchange the operands of a choice, for all that already use it."""
        operation, first, second = self._parts[term]
        if isinstance(second, int):
            self._parts[term] = (operation, second, first)

    def pack(self) -> tuple[tuple[str, ...], bytes]:
        """The names and the terms, as a `Reading` holds them."""
        flat = list(chain.from_iterable(self._parts))
        seconds = flat[2::3]
        names = [it for it in dict.fromkeys(seconds) if isinstance(it, bytes)]
        numbers: dict[int | bytes, int] = dict(zip(names, count()))
        flat[2::3] = map(numbers.get, seconds, seconds)
        texts = [name.decode("utf-8", "replace") for name in names]
        return tuple(texts), pack(f"{len(flat)}i", *flat)
