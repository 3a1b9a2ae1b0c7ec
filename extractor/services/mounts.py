"""Follow mounts upward, to every prefix that a router is served under."""

from __future__ import annotations

from collections import defaultdict

from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import ABSOLUTE, REPLACING, Base
from thrice.extractor.services.network import Key, LinkedMount, Network
from thrice.extractor.services.paths import HOLE, join, spell


class Mounts:
    def __init__(self, network: Network) -> None:
        self._leaders: dict[Key, Key] = {}
        for one, other in network.same:
            self._unite(one, other)
        mounts = list(network.mounts)
        # A function's result is its only caller's router, or else a part of each caller's.
        takers: defaultdict[Key, dict[Key, None]] = defaultdict(dict)
        for taker, result in network.results:
            takers[self._find(result)][self._find(taker)] = None
        for result, places in takers.items():
            if len(places) == 1:
                self._unite(result, *places)
        self._made_by: dict[Key, Key] = {}
        for result, places in takers.items():
            for taker in places if len(places) > 1 else ():
                self._made_by.setdefault(self._find(taker), self._find(result))
                mounts.append(LinkedMount(taker, result, test=network.is_in_test(taker)))
        self._bases: dict[Key, tuple[Base, str]] = {}
        for key, base, prefix in network.bases:
            if not self._bases.get(self._find(key), (base, ""))[1]:
                self._bases[self._find(key)] = (base, prefix)
        self._parents: defaultdict[Key, list[LinkedMount]] = defaultdict(list)
        for mount in mounts:
            self._parents[self._find(mount.child)].append(
                replace(mount, parent=self._find(mount.parent))
            )
        self._prefixes: dict[tuple[Key, bool], list[str]] = {}
        self._open: set[Key] = set()

    def base(self, key: Key | None) -> tuple[Base, str] | None:
        """What made the router, or else what made one that it came from or is mounted on."""
        nearby = [] if key is None else [self._find(key)]
        for key in nearby:
            if key in self._bases:
                return self._bases[key]
            if len(nearby) < limits.MOUNT_DEPTH:
                parents = self._parents.get(key, [])[: limits.MOUNT_DEPTH]
                further = [self._made_by.get(key, key), *(mount.parent for mount in parents)]
                nearby += [it for it in dict.fromkeys(further) if it not in nearby]
        return None

    def prefixes(self, key: Key | None, in_test: bool) -> list[str]:
        """A test's mounts count only for its own routes."""
        if key is None:
            return [""]
        key = self._find(key)
        if (key, in_test) not in self._prefixes:
            self._open.add(key)
            self._prefixes[key, in_test] = self._gather(key, in_test)
            self._open.remove(key)
        return self._prefixes[key, in_test]

    def _gather(self, key: Key, in_test: bool) -> list[str]:
        base, own = self._bases.get(key, (None, ""))
        own = spell(own, 0)
        if len(self._open) > limits.MOUNT_DEPTH:
            return [join(HOLE, own)]
        found: dict[str, None] = {}
        for mount in self._parents.get(key, ()):
            if mount.parent in self._open or (mount.test and not in_test):
                continue
            prefix = spell(mount.prefix, mount.style)
            for above in [""] if mount.style & ABSOLUTE else self.prefixes(mount.parent, in_test):
                if len(found) < limits.ROUTER_PREFIXES:
                    whole = join(above, prefix, mount.style)
                    found[whole if mount.style & REPLACING else join(whole, own)] = None
        return list(found) or [join(HOLE if base is not None and base.needs_mount else "", own)]

    def _find(self, key: Key) -> Key:
        leaders = self._leaders
        while key in leaders:
            leader = leaders[key]
            leaders[key] = leaders.get(leader, leader)
            key = leader
        return key

    def _unite(self, one: Key, other: Key) -> None:
        one, other = self._find(one), self._find(other)
        if one != other:
            self._leaders[one] = other
