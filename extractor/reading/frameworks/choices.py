"""Where code can go several ways, a reader is run once for each, and is shown only that one.

A run is a tuple of digits. The first few pick among the branches that one expression meets. Each
other picks the turn of the loops at one depth. Branches of different expressions, and loops that do
not hold each other, move together, so that their runs do not multiply.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from itertools import product
from math import prod
from typing import TypeVar

# How many digits are for branches.
BRANCHES = 4

_Option = TypeVar("_Option")


class Choices:
    def __init__(self) -> None:
        self.is_exploring = False
        self.digits: tuple[int, ...] = ()
        self._sizes = [1]
        # The choices that the expression being read has met.
        self.met: list[object] | None = None

    def branch(self, options: Sequence[_Option], choice: object) -> _Option:
        if len(options) == 1:
            return options[0]
        met = [] if self.met is None else self.met
        if choice not in met:
            met.append(choice)
        return options[self.number(len(options), min(met.index(choice), BRANCHES - 1))]

    def number(self, count: int, place: int) -> int:
        """Which of so many options this run takes."""
        if self.is_exploring:
            self._sizes += [1] * (place + 1 - len(self._sizes))
            self._sizes[place] = max(self._sizes[place], count)
        return min(self.digit(place), count - 1)

    def digit(self, place: int) -> int:
        return self.digits[place] if place < len(self.digits) else 0

    def runs(self) -> Generator[tuple[int, ...], None, None]:
        """Set each run up in turn. A run may show that there are more."""
        self.is_exploring, self._sizes = True, [1]
        done, sizes = set[tuple[int, ...]](), list[int]()
        try:
            while sizes != self._sizes:
                sizes = list(self._sizes)
                for digits in product(*map(range, sizes)):
                    if (short := _without_last_zeros(digits)) not in done:
                        done.add(short)
                        self.digits = digits
                        yield short
        finally:
            self.is_exploring, self.digits = False, ()

    def count(self) -> int:
        """How many runs are known to be needed."""
        return prod(self._sizes)


def _without_last_zeros(digits: tuple[int, ...]) -> tuple[int, ...]:
    while len(digits) > 1 and not digits[-1]:
        digits = digits[:-1]
    return digits
