"""The difference between two multisets of lines, at eight bytes of memory per line."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

_BUCKETS = 256


class Fingerprints:
    """A multiset of lines, each kept as a 64-bit hash that is valid in this process only."""

    def __init__(self, lines: Iterable[bytes] = ()) -> None:
        self.buckets = [array("q") for _ in range(_BUCKETS)]
        for line in lines:
            self.add(line)

    def add(self, line: bytes) -> None:
        fingerprint = hash(line)
        self.buckets[fingerprint % _BUCKETS].append(fingerprint)


class Surplus:
    """The lines that one side has more often than the other."""

    def __init__(self, ours: Fingerprints, theirs: Fingerprints) -> None:
        self._hashes: list[array[int]] = []
        self._counts: list[array[int]] = []
        for mine, other in zip(ours.buckets, theirs.buckets, strict=True):
            extra = sorted((Counter(mine) - Counter(other)).items()) if mine != other else []
            self._hashes.append(array("q", [fingerprint for fingerprint, _ in extra]))
            self._counts.append(array("I", [count for _, count in extra]))
        self.total = sum(sum(counts) for counts in self._counts)

    def take(self, line: bytes) -> bool:
        """Whether this line is surplus. A line that is there twice too often is taken twice."""
        fingerprint = hash(line)
        hashes, counts = self._hashes[fingerprint % _BUCKETS], self._counts[fingerprint % _BUCKETS]
        index = bisect_left(hashes, fingerprint)
        if index == len(hashes) or hashes[index] != fingerprint or not counts[index]:
            return False
        counts[index] -= 1
        return True


def surpluses(before: Iterable[bytes], after: Iterable[bytes]) -> tuple[Surplus, Surplus]:
    """The lines that went, and the lines that came."""
    old, new = Fingerprints(before), Fingerprints(after)
    return Surplus(old, new), Surplus(new, old)
