"""Follow mounts upward, to every prefix that a router is served under."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.linking.resolver import ancestors, parent_of
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import ABSOLUTE, POSSIBLE, REPLACING, Base
from thrice.extractor.services.network import Key, LinkedMount, Network
from thrice.extractor.services.paths import HOLE, join, spell

# Each prefix, and whether it is only one of several ways that the code may go.
Prefixes = dict[str, bool]

# The prefix of something that nothing shows to be an application. It becomes a hole, unless
# nothing but an application's own router lies beneath it.
_UNSURE = "\2"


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
                # The taker has the prefix that the result was made with, so it counts once.
                mounts.append(LinkedMount(taker, result, "", REPLACING, network.is_in_test(taker)))
        self._bases: dict[Key, tuple[Base, str]] = {}
        # A router that either of two expressions may have made has the prefix of each.
        self._own: defaultdict[Key, dict[str, None]] = defaultdict(dict)
        for key, base, prefix in network.bases:
            if not self._bases.get(self._find(key), (base, ""))[1]:
                self._bases[self._find(key)] = (base, prefix)
            if base.prefix or prefix:
                self._own[self._find(key)][spell(prefix, 0)] = None
        self._parents: defaultdict[Key, list[LinkedMount]] = defaultdict(list)
        for mount in mounts:
            self._parents[self._find(mount.child)].append(
                replace(mount, parent=self._find(mount.parent))
            )
        self._prefixes: dict[tuple[Key, bool], Prefixes] = {}
        self._open: set[Key] = set()
        self._files = network.linker.modules
        self._projects = {parent_of(it) for it in network.repository.manifests}
        filled = self._filled(network) if network.lost else set()
        # The mounts whose child turned out to be nothing that is known.
        self._lost = [
            (self._project((file, "")), parent)
            for file, parent, child in network.lost
            if child is None or self._find(child) not in filled
        ]

    def base(self, key: Key | None) -> tuple[Base, str] | None:
        """What made the router, or else what made one that it came from or is mounted on."""
        nearby = () if key is None else self._outwards(key)
        return next((self._bases[it] for it in nearby if it in self._bases), None)

    def is_made(self, key: Key) -> bool:
        """Whether the expression that made a router was seen."""
        return self._maker(self._find(key)) in self._bases

    def prefixes(self, key: Key | None, in_test: bool) -> Prefixes:
        """A test's mounts count only for its own routes."""
        found = {"": False} if key is None else self._of(self._find(key), in_test)
        return {prefix.replace(_UNSURE, HOLE): it for prefix, it in found.items()}

    def _of(self, key: Key, in_test: bool) -> Prefixes:
        if (key, in_test) not in self._prefixes:
            self._open.add(key)
            self._prefixes[key, in_test] = self._gather(key, in_test)
            self._open.remove(key)
        return self._prefixes[key, in_test]

    def _gather(self, key: Key, in_test: bool) -> Prefixes:
        owns, found = list(self._own.get(self._maker(key), ())) or [""], Prefixes()
        if len(self._open) > limits.MOUNT_DEPTH:
            return {join(HOLE, owns[0]): False}
        for above, is_possible, style in list(self._above(key, in_test)) or [
            (self._start(key), False, 0)
        ]:
            for own in [""] if style & REPLACING else owns:
                if len(found) < limits.ROUTER_PREFIXES:
                    is_one_way = is_possible or (len(owns) > 1 and not style & REPLACING)
                    found[join(above, own)] = found.get(join(above, own), True) and is_one_way
        return found

    def _above(self, key: Key, in_test: bool) -> Iterator[tuple[str, bool, int]]:
        for mount in self._parents.get(key, ()):
            if mount.parent in self._open or (mount.test and not in_test):
                continue
            prefix, style = spell(mount.prefix, mount.style), mount.style
            outer = {"": False} if style & ABSOLUTE else self._of(mount.parent, in_test)
            for above, is_possible in outer.items():
                whole = join(above, prefix, style)
                if whole == _UNSURE and key in self._bases:
                    whole = self._start(key)
                yield whole, is_possible or bool(style & POSSIBLE), style

    def _filled(self, network: Network) -> set[Key]:
        """The routers that have routes beneath them."""
        pending = [self._find(it.router) for it in network.endpoints if it.router]
        found = set[Key]()
        while pending:
            if (key := pending.pop()) not in found:
                found.add(key)
                pending += [it.parent for it in self._parents.get(key, ())]
        return found

    def _maker(self, key: Key) -> Key:
        """The router itself, or the function's result that it is a copy of."""
        for _ in range(limits.MOUNT_DEPTH):
            if key in self._bases or key not in self._made_by:
                break
            key = self._made_by[key]
        return key

    def _start(self, key: Key) -> str:
        """What comes before the paths of a router that nothing was seen to mount."""
        base = self._bases.get(self._maker(key))
        if base is None and (key[1] or key[0] not in self._files):
            return _UNSURE
        return HOLE if (base and base[0].needs_mount) or self._may_be_lost(key) else ""

    def _may_be_lost(self, key: Key) -> bool:
        """Whether code of its project mounts routers that could not be told."""
        near = [parent for project, parent in self._lost if project == self._project(key)]
        return bool(near) and not any(key in self._outwards(it) for it in near)

    def _project(self, key: Key) -> tuple[str, str]:
        """The language of a router's file, and the nearest folder above it with a manifest."""
        file = key[0] if key[0] in self._files else key[0].partition(":")[0]
        language = self._files[file].language.folder if file in self._files else ""
        return language, next((it for it in ancestors(parent_of(file)) if it in self._projects), "")

    def _outwards(self, key: Key) -> Iterator[Key]:
        """A router, then those that it came from or is mounted on."""
        nearby = [self._find(key)]
        for key in nearby:
            yield key
            if len(nearby) < limits.MOUNT_DEPTH:
                parents = self._parents.get(key, [])[: limits.MOUNT_DEPTH]
                further = [self._made_by.get(key, key), *(mount.parent for mount in parents)]
                nearby += [it for it in dict.fromkeys(further) if it not in nearby]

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
