"""The facts that came, went and changed between two outputs.

Memory grows by some bytes per fact, never by the facts themselves: lines are compared as
hashes, and those that differ wait on disk. They are handled in batches, whose loops run in C.
"""

import os
import tempfile
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, compress, count, islice
from operator import not_
from typing import IO

from thrice.results.formats.fact_lines import Lines
from thrice.results.formats.facts import (
    TEXT,
    Fact,
    FactLayout,
    describe,
    identity,
    lookup,
    parse_fields,
    relative_path,
)
from thrice.results.graders.groups import Grouper, Tally
from thrice.results.graders.matching import NO_PARTNER, Pairs, repeats
from thrice.results.records.changes import Change, Changed, ChangeSink

_BATCH = 2000


@dataclass(frozen=True, kw_only=True)
class Facts:
    """One build's facts of one repository."""

    repo: str
    lines: Lines
    layout: FactLayout
    link: str | None


def fact_changes(before: Facts, after: Facts, grouper: Grouper, sink: ChangeSink | None) -> Tally:
    tally = Tally()
    with tempfile.TemporaryFile() as old_file, tempfile.TemporaryFile() as new_file:
        old, new = _Differing(before, old_file), _Differing(after, new_file)
        _set_apart(old, new)
        pairs = Pairs(old.identities, new.identities)
        # A fact that turned into a copy of another one is gone, though its name is still there.
        pairs.match(compress(count(), old.copies), compress(count(), new.copies))
        pairs.match(_single(pairs.of_old), compress(count(), map(not_, new.copies)))
        for side, other, partners in ((old, new, pairs.of_old), (new, old, pairs.of_new)):
            _Outcomes(side, other, partners, is_old=side is old).report(tally, grouper, sink)
    return tally


class _Differing:
    """The lines that only one side has, numbered from 0."""

    def __init__(self, facts: Facts, file: IO[bytes]) -> None:
        self.facts, self._file = facts, file
        self.identities = array("q")
        self.copies = bytearray()
        """A 1 for each line that repeats an earlier one."""
        self.places = array("i")
        """For each line, the number of one with the same kind, language and file."""
        self._starts = array("q", [0])
        self._paths: set[int] = set()
        self.shared_paths: Callable[[], set[int]] = set

    def add(self, lines: list[str]) -> None:
        places, identities, paths = _columns(lines, self.facts)
        standing_for = dict(zip(places, count(len(self.places))))
        self.places.extend(map(standing_for.__getitem__, places))
        self.identities.extend(map(hash, identities))
        self._paths.update(map(hash, paths))
        encoded = list(map(str.encode, lines))
        self._starts.extend(accumulate(map(len, encoded), initial=self._starts.pop()))
        self._file.write(b"".join(encoded))
        self._file.flush()

    def line(self, number: int) -> str:
        start, end = self._starts[number : number + 2]
        return os.pread(self._file.fileno(), end - start, start).decode()

    def fact(self, number: int) -> Fact:
        return describe(parse_fields(self.line(number)), self.facts.layout)

    def has_any_in(self, path: str) -> bool:
        return hash(path) in self._paths or hash(path) in self.shared_paths()


def _set_apart(old: _Differing, new: _Differing) -> None:
    hashes = [array("q", map(hash, side.facts.lines())) for side in (old, new)]
    same = Pairs(*hashes)
    same.match(range(len(hashes[0])), range(len(hashes[1])))
    differing = [bytes(map(NO_PARTNER.__eq__, it)) for it in (same.of_old, same.of_new)]
    for side, all_lines, marks in zip((old, new), hashes, differing, strict=True):
        if any(marks):
            side.copies = bytearray(compress(repeats(all_lines), marks))
    del hashes, same, all_lines
    for side, marks in zip((old, new), differing, strict=True):
        for batch in _batches(compress(side.facts.lines(), marks) if any(marks) else ()):
            side.add(batch)

    @cache
    def shared_paths() -> set[int]:
        kept = compress(old.facts.lines(), map(not_, differing[0])) if 0 in differing[0] else ()
        return {hash(path) for batch in _batches(kept) for path in _columns(batch, old.facts)[2]}

    old.shared_paths = new.shared_paths = shared_paths


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(lines)
    return iter(lambda: list(islice(rest, _BATCH)), [])


def _columns(lines: list[str], facts: Facts) -> tuple[list[str], list[str], Iterable[str]]:
    """Each line's place and its `identity`, and the files of them all."""
    layout, repo = facts.layout, facts.repo
    rows = list(map(parse_fields, lines))
    kinds, languages, paths, names = (
        [lookup(row, key) for row in rows] if "." in key else [row and row.get(key) for row in rows]
        for key in (layout.kind, layout.language, layout.path, layout.name)
    )
    relative = {it: relative_path(it, repo) for it in {p for p in paths if type(p) is str}}
    places = [
        f"{kind}\0{language}\0{relative[path] if type(path) is str else path}"
        for kind, language, path in zip(kinds, languages, paths, strict=True)
    ]
    own_folder = f"/src/{repo}/"
    identities = [
        known_by
        if name and own_folder not in (known_by := f"{place}\0{name}")
        else identity(line, row, layout, repo)
        for line, row, place, name in zip(lines, rows, places, names, strict=True)
    ]
    return places, identities, relative.values()


def _single(partners: "array[int]") -> Iterator[int]:
    return compress(count(), map(NO_PARTNER.__eq__, partners))


@dataclass(frozen=True)
class _Outcomes:
    """What became of one side's lines. A pair is reported from the old side."""

    side: _Differing
    other: _Differing
    partners: "array[int]"
    is_old: bool

    def report(self, tally: Tally, grouper: Grouper, sink: ChangeSink | None) -> None:
        places = self.side.places
        for start in range(0, len(places), _BATCH):
            batch = range(start, min(start + _BATCH, len(places)))
            single = map(NO_PARTNER.__eq__, self.partners[start : batch.stop])
            alike = Counter(zip(places[start : batch.stop], single, strict=True))
            for (place, is_single), size in alike.items():
                if is_single or self.is_old:
                    self._group(batch, place, is_single, size, tally, grouper)
        if sink:
            for number in range(len(places)) if self.is_old else _single(self.partners):
                sink(self._change(number))

    def _group(
        self, batch: range, place: int, is_single: bool, size: int, tally: Tally, grouper: Grouper
    ) -> None:
        facts, fact = self.side.facts, self.side.fact(place)
        path, labels = (
            fact.path and relative_path(fact.path, facts.repo),
            (fact.language, fact.kind),
        )
        tally.add(change := self._kind(is_single), labels, size)
        if is_single and path and not self.other.has_any_in(path):
            change = Change.FILES_LOST if self.is_old else Change.FILES_GAINED
        pile = grouper.pile(change, labels)
        pile.count(facts.repo, path, size)
        for number in batch:
            if not pile.wants_example(facts.repo, path):
                break
            if (self.side.places[number], self.partners[number] == NO_PARTNER) == (
                place,
                is_single,
            ):
                pile.add_example(self._change(number), facts.link)

    def _kind(self, is_single: bool) -> Change:
        return Change.CHANGED if not is_single else Change.REMOVED if self.is_old else Change.ADDED

    def _change(self, number: int) -> Changed:
        facts, line, partner = self.side.facts, self.side.line(number), self.partners[number]
        fact = describe(parse_fields(line), facts.layout)
        becomes = None if partner == NO_PARTNER else self.other.line(partner)
        return Changed(
            repo=facts.repo,
            change=self._kind(partner == NO_PARTNER),
            kind=fact.kind,
            path=fact.path and relative_path(fact.path, facts.repo),
            line=fact.line,
            name=line if fact.kind == TEXT else fact.name,
            language=fact.language,
            before=line if self.is_old else None,
            after=becomes if self.is_old else line,
        )
