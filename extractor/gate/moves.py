"""Recognise the files that a change renamed or moved, so that their old findings stay old."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from os.path import basename

from msgspec.structs import replace

from thrice.extractor.gate.baseline import Baseline, BaselineFinding
from thrice.extractor.gate.outlines import Outline, likeness
from thrice.extractor.gate.snapshot import Snapshot

# As in git, half of a file must be what it was.
_ALIKE = 0.5
# With more pairs than this, only files of one name are compared.
_MOST_PAIRS = 250_000
_PACKAGES = "package_cycle"


class Moves:
    def __init__(self, baseline: Baseline, snapshot: Snapshot) -> None:
        self._then = baseline.outlines
        self._now = snapshot.outlines
        gone = {path: it for path, it in self._then.items() if path not in snapshot.digests}
        new = {path: it for path, it in self._now.items() if path not in baseline.facts}
        in_cycles = {file for it in snapshot.findings for file in it.members}
        self._files = _paired(gone, new, in_cycles)
        self._findings = snapshot.findings
        self._old_packages = {
            it.package for path, it in self._now.items() if path in baseline.facts
        }

    def followed(self, before: Sequence[BaselineFinding]) -> list[BaselineFinding]:
        """Each old finding as it would be written today."""
        if not self._files:
            return list(before)
        ids = {(it.kind, it.rule, it.members): it.id for it in self._findings}
        found = []
        for it in before:
            members = self._packages(it) if it.kind == _PACKAGES else self._moved(it)
            identity = ids.get((it.kind, it.rule, members), it.id)
            found.append(replace(it, id=identity, members=members))
        return found

    def excused(self, before: Sequence[BaselineFinding]) -> list[BaselineFinding]:
        """The same, with the cycles between packages that a move makes of one between files."""
        findings = self.followed(before)
        if not self._files:
            return findings
        groups = [set(it.members) for it in findings if it.kind == _PACKAGES]
        for it in before:
            if it.kind == "file_cycle" and not self._files.keys().isdisjoint(it.members):
                groups.append({self._now[at].package for at in self._moved(it) if at in self._now})
        return [it for it in findings if it.kind != _PACKAGES] + [
            BaselineFinding(id=f"{_PACKAGES} {number}", kind=_PACKAGES, members=tuple(sorted(it)))
            for number, it in enumerate(_joined(groups))
        ]

    def _moved(self, finding: BaselineFinding) -> tuple[str, ...]:
        if finding.kind == "constraint_cycle":
            return finding.members
        return tuple(self._files.get(it, it) for it in finding.members)

    def _packages(self, cycle: BaselineFinding) -> tuple[str, ...]:
        """A package goes on in each new one that its files went to."""
        members = set(cycle.members)
        moved = (new for old, new in self._files.items() if self._then[old].package in members)
        reached = {self._now[it].package for it in moved}
        return tuple(sorted(members | (reached - self._old_packages)))


def _paired(
    gone: Mapping[str, Outline], new: Mapping[str, Outline], in_cycles: Collection[str]
) -> dict[str, str]:
    """Of equally alike files, one with the same name or nearest the old place is taken."""
    ranked = sorted(
        (
            -alike,
            -_shared(old.split("/")[::-1], path.split("/")[::-1]),
            path not in in_cycles,
            -_shared(old, path),
            old,
            path,
        )
        for old, path in _pairs(gone, new)
        if (alike := likeness(gone[old], new[path])) >= _ALIKE
    )
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    for *_, old, path in ranked:
        if old not in pairs and path not in taken:
            pairs[old] = path
            taken.add(path)
    return pairs


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _pairs(gone: Collection[str], new: Collection[str]) -> Iterator[tuple[str, str]]:
    key = basename if len(gone) * len(new) > _MOST_PAIRS else lambda _: ""
    by_key: dict[str, list[str]] = {}
    for path in new:
        by_key.setdefault(key(path), []).append(path)
    return ((old, path) for old in gone for path in by_key.get(key(old), ()))


def _joined(groups: Iterable[set[str]]) -> list[set[str]]:
    joined: list[set[str]] = []
    for group in groups:
        apart = [it for it in joined if it.isdisjoint(group)]
        joined = [*apart, group.union(*(it for it in joined if not it.isdisjoint(group)))]
    return joined
