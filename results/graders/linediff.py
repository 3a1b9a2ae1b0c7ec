"""The difference between two multisets of lines, at eight bytes of memory per line."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

_BUCKETS = 256


class Fingerprints:
    """A multiset of lines, each kept as a 64-bit hash that is valid in this process only."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self.buckets = [array("q") for _ in range(_BUCKETS)]
        for line in lines:
            self.add(line)

    def add(self, line: str) -> None:
        fingerprint = hash(line)
        self.buckets[fingerprint % _BUCKETS].append(fingerprint)

    def __sub__(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints._of(
            (Counter(ours) - Counter(theirs)).elements() if ours != theirs else ()
            for ours, theirs in zip(self.buckets, other.buckets, strict=True)
        )

    def repeats(self) -> "Fingerprints":
        """Every copy of a line but the first."""
        return self - Fingerprints._of(map(set, self.buckets))

    @staticmethod
    def _of(buckets: Iterable[Iterable[int]]) -> "Fingerprints":
        made = Fingerprints()
        made.buckets = [array("q", bucket) for bucket in buckets]
        return made


class Surplus:
    """A multiset from which lines are taken, each as often as it is there."""

    def __init__(self, lines: Fingerprints) -> None:
        self._hashes: list[array[int]] = []
        self._counts: list[array[int]] = []
        for bucket in lines.buckets:
            counted = sorted(Counter(bucket).items())
            self._hashes.append(array("q", [fingerprint for fingerprint, _ in counted]))
            self._counts.append(array("I", [count for _, count in counted]))
        self.total = sum(map(len, lines.buckets))

    def take(self, line: str) -> bool:
        fingerprint = hash(line)
        hashes, counts = self._hashes[fingerprint % _BUCKETS], self._counts[fingerprint % _BUCKETS]
        index = bisect_left(hashes, fingerprint)
        if index == len(hashes) or hashes[index] != fingerprint or not counts[index]:
            return False
        counts[index] -= 1
        return True


def surpluses(before: Iterable[str], after: Iterable[str]) -> tuple[Surplus, Surplus]:
    """The lines that went, and the lines that came."""
    old, new = Fingerprints(before), Fingerprints(after)
    return Surplus(old - new), Surplus(new - old)
