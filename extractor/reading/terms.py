"""The table of one file's terms."""

from array import array

from thrice.extractor.reading.annotations import Steps
from thrice.extractor.reading.records import CONSTANT, EITHER, LITERAL, MEMBER, UNKNOWN


class Terms:
    def __init__(self) -> None:
        self.packed = array("i", (CONSTANT, UNKNOWN, 0, CONSTANT, LITERAL, 0))
        self._numbers: dict[tuple[int, int, int | bytes], int] = {}
        self._names: dict[bytes, int] = {}

    def add(self, operation: int, first: int, second: int | bytes = 0) -> int:
        key = (operation, first, second)
        number = self._numbers.get(key)
        if number is None:
            number = self._numbers[key] = len(self._numbers) + 2
            if isinstance(second, bytes):
                second = self._names.setdefault(second, len(self._names))
            self.packed.extend((operation, first, second))
        return number

    def apply(self, operation: int, term: int) -> int:
        return self.add(operation, term) if term else UNKNOWN

    def either(self, first: int, second: int) -> int:
        if first and second and first != second:
            return self.add(EITHER, first, second)
        return first or second

    def follow(self, term: int, steps: Steps) -> int:
        for step in steps:
            if isinstance(step, bytes):
                term = self.add(MEMBER, term, step)
            else:
                term = self.apply(step, term)
        return term

    def parts(self, term: int) -> tuple[int, int]:
        """A term's operation and first operand."""
        return self.packed[3 * term], self.packed[3 * term + 1]

    def names(self) -> tuple[str, ...]:
        return tuple(name.decode("utf-8", "replace") for name in self._names)
