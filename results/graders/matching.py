"""Pairing the equal items of two long lists, which are given as 64-bit hashes."""

from array import array
from collections.abc import Iterable, Iterator

NO_PARTNER = -1

# Only one bucket's items are ever in a dict, which takes ten times the memory of an array.
_BUCKETS = 256


class Pairs:
    """Each list has a partner's position in the other, or NO_PARTNER, for each of its items."""

    def __init__(self, old: "array[int]", new: "array[int]") -> None:
        self._old, self._new = old, new
        self.of_old = array("i", [NO_PARTNER]) * len(old)
        self.of_new = array("i", [NO_PARTNER]) * len(new)

    def match(self, olds: Iterable[int], news: Iterable[int]) -> None:
        """Among these positions. Of several equal items, the earlier ones are paired first."""
        old, new, of_old, of_new = self._old, self._new, self.of_old, self.of_new
        for ours, theirs in zip(_buckets(old, olds), _buckets(new, news), strict=True):
            first = dict(zip(map(old.__getitem__, reversed(ours)), reversed(ours), strict=True))
            if first.keys().isdisjoint(map(new.__getitem__, theirs)):
                continue
            later: dict[int, list[int]] = {}
            for position in reversed(ours) if len(first) < len(ours) else ():
                if first[key := old[position]] != position:
                    later.setdefault(key, []).append(position)
            for position in theirs:
                if (partner := first.pop(key := new[position], NO_PARTNER)) != NO_PARTNER:
                    of_old[partner], of_new[position] = position, partner
                    if later and later.get(key):
                        first[key] = later[key].pop()


def repeats(hashes: "array[int]") -> bytearray:
    """A 1 for each item that equals an earlier one."""
    marks = bytearray(len(hashes))
    for bucket in _buckets(hashes, range(len(hashes))):
        if len(set(map(hashes.__getitem__, bucket))) < len(bucket):
            seen = set()
            for position in bucket:
                marks[position] = hashes[position] in seen
                seen.add(hashes[position])
    return marks


def _buckets(hashes: "array[int]", positions: Iterable[int]) -> Iterator["array[int]"]:
    buckets = [array("i") for _ in range(_BUCKETS)]
    appenders = [bucket.append for bucket in buckets]
    for position in positions:
        appenders[hashes[position] % _BUCKETS](position)
    return iter(buckets)
