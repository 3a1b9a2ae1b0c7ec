"""The facts that came, went and changed between two outputs, grouped by likely cause.

Memory grows by some bytes per fact, never by the facts themselves: lines are compared as
hashes, and those that differ wait on disk.
"""

import posixpath
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import IO, Any
from urllib.parse import quote

from thrice.results.formats.fact_lines import OTHERS, Lines, bounded, fact_lines
from thrice.results.formats.facts import (
    Fact,
    FactLayout,
    describe,
    identity,
    parse_fields,
    relative_path,
)
from thrice.results.graders.linediff import Fingerprints, Surplus
from thrice.results.records.base import Record
from thrice.results.records.blobs import BlobOpener, lines_of
from thrice.results.records.changes import Change
from thrice.results.records.job import JobRecord, Output
from thrice.results.records.sweep import Sweep
from thrice.results.support.text import excerpt, printable

MOST_GROUPS = 500


class Example(Record):
    repo: str
    file: str | None
    line: int | None
    name: str | None
    link: str | None
    text: str
    becomes: str | None = None


class Group(Record):
    change: Change
    language: str
    kind: str | None
    """None when whole files came or went, with facts of every kind."""
    count: int
    repos: dict[str, int]
    folder: str | None
    """The deepest folder that holds them all."""
    fields: tuple[str, ...]
    """What differs in the examples of changed facts."""
    examples: tuple[Example, ...]


@dataclass(frozen=True, kw_only=True)
class Facts:
    """One side's facts of one repository."""

    repo: str
    output: Output
    lines: Lines
    layout: FactLayout
    link: str | None

    @classmethod
    def of(cls, sweep: Sweep, record: JobRecord, open_blob: BlobOpener) -> "Facts | None":
        """Those of the cold run, if it wrote any. Raises NoFactsError."""
        layout = sweep.plan.subject.facts
        output = record.runs[0].output(layout.file) if layout and record.runs else None
        if not layout or not output:
            return None
        return cls(
            repo=record.name,
            output=output,
            lines=fact_lines(partial(lines_of, open_blob, output), layout),
            layout=layout,
            link=sweep.plan.source_links.get(record.name),
        )

    def has_any_in(self, path: str) -> bool:
        return hash(relative_path(path, self.repo)) in self._paths

    @cached_property
    def _paths(self) -> set[int]:
        paths = (describe(parse_fields(line), self.layout).path for line in self.lines())
        return {hash(relative_path(path, self.repo)) for path in paths if path}


@dataclass
class Tally:
    """What became of one repository's facts."""

    came: int = 0
    changed: int = 0
    went: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By language and kind."""


@dataclass
class _Pile:
    repos: Counter[str] = field(default_factory=Counter)
    folder: str | None = None
    fields: set[str] = field(default_factory=set)
    examples: list[Example] = field(default_factory=list)


class Grouper:
    """Gathers over all repositories, since one cause shows in many."""

    def __init__(self, examples: int) -> None:
        self._most_examples = examples
        self._piles: dict[tuple[Change, str, str | None], _Pile] = {}

    def add(self, before: Facts, after: Facts) -> Tally:
        tally = Tally()
        if before.output.sha256 == after.output.sha256:
            return tally
        spill = partial(tempfile.TemporaryFile, "w+", encoding="utf-8", newline="\n")
        with spill() as old, spill() as new:
            gone, fresh = _set_apart(before, after, old, new)
            awaited: dict[str, tuple[_Pile, int, str]] = {}
            for line, fact, known_by in _spilled(old, before):
                if gone.take(known_by):
                    tally.went[bounded((fact.language, fact.kind), tally.went)] += 1
                    whole = fact.path and not after.has_any_in(fact.path)
                    self._put(before, Change.FILES_LOST if whole else Change.REMOVED, fact, line)
                    continue
                tally.changed += 1
                if pile := self._put(before, Change.CHANGED, fact, line):
                    awaited.setdefault(known_by, (pile, len(pile.examples) - 1, line))
            for line, fact, known_by in _spilled(new, after):
                if fresh.take(known_by):
                    tally.came += 1
                    whole = fact.path and not before.has_any_in(fact.path)
                    self._put(after, Change.FILES_GAINED if whole else Change.ADDED, fact, line)
                elif earlier := awaited.pop(known_by, None):
                    _pair(*earlier, line)
        return tally

    def groups(self) -> list[Group]:
        groups = [
            Group(
                change=change,
                language=language,
                kind=kind,
                count=pile.repos.total(),
                repos=dict(pile.repos.most_common()),
                folder=printable(pile.folder) if pile.folder else None,
                fields=tuple(sorted(pile.fields)),
                examples=tuple(pile.examples),
            )
            for (change, language, kind), pile in self._piles.items()
        ]
        return sorted(groups, key=lambda group: (list(Change).index(group.change), -group.count))

    def _put(self, side: Facts, change: Change, fact: Fact, line: str) -> _Pile | None:
        """Returns the pile if the fact became one of its examples."""
        repo, link = side.repo, side.link
        whole_file = change in (Change.FILES_LOST, Change.FILES_GAINED)
        key = (change, fact.language, None if whole_file else fact.kind)
        if key not in self._piles:
            key = key if len(self._piles) < MOST_GROUPS else (change, OTHERS, OTHERS)
        pile = self._piles.get(key) or self._piles.setdefault(key, _Pile())
        pile.repos[repo] += 1
        path = fact.path and relative_path(fact.path, repo)
        if pile.folder != "":
            pile.folder = _common_folder(pile.folder, posixpath.dirname(path or ""))
        if len(pile.examples) >= self._most_examples or (
            whole_file and pile.examples and pile.examples[-1].file == path
        ):
            return None
        url = link and path and link.replace("{path}", quote(path, errors="replace"))
        pile.examples.append(
            Example(
                repo=repo,
                file=path and printable(path)[:300],
                line=fact.line,
                name=fact.name and printable(fact.name),
                link=url.replace("{line}", str(fact.line or 1)) if url else None,
                text=excerpt(line),
            )
        )
        return pile


def _set_apart(before: Facts, after: Facts, old: IO[str], new: IO[str]) -> tuple[Surplus, Surplus]:
    """Write out the lines that only one side has. Returns the identities that went and came."""
    was, now = Fingerprints(before.lines()), Fingerprints(after.lines())
    old_ids, old_copies = _spill(before, was - now, was.repeats() - now.repeats(), old)
    new_ids, new_copies = _spill(after, now - was, now.repeats() - was.repeats(), new)
    del was, now
    # A fact that turned into a copy of another one is gone, though its name is still there.
    gone = old_ids - (new_ids - (new_copies - old_copies))
    return Surplus(gone), Surplus(new_ids - (old_ids - gone))


def _spill(
    facts: Facts, own: Fingerprints, copies: Fingerprints, file: IO[str]
) -> tuple[Fingerprints, Fingerprints]:
    """The identities of the lines in `own`, and of those among them that are in `copies`."""
    wanted, repeated = Surplus(own), Surplus(copies)
    identities, of_copies = Fingerprints(), Fingerprints()
    for line in filter(wanted.take, facts.lines() if wanted.total else ()):
        known_by = identity(line, parse_fields(line), facts.layout, facts.repo)
        identities.add(known_by)
        if repeated.total and repeated.take(line):
            of_copies.add(known_by)
        file.write(f"{line}\n")
    file.seek(0)
    return identities, of_copies


def _spilled(file: IO[str], facts: Facts) -> Iterator[tuple[str, Fact, str]]:
    for line in map(str.rstrip, file):
        fields = parse_fields(line)
        yield line, describe(fields, facts.layout), identity(line, fields, facts.layout, facts.repo)


def _pair(pile: _Pile, index: int, old: str, new: str) -> None:
    pile.examples[index] = pile.examples[index].model_copy(update={"becomes": excerpt(new)})
    pile.fields.update(_differing(parse_fields(old) or {}, parse_fields(new) or {}))


def _differing(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key in old.keys() | new.keys():
        one, other = old.get(key), new.get(key)
        if isinstance(one, dict) and isinstance(other, dict):
            yield from _differing(one, other, f"{prefix}{key}.")
        elif one != other:
            yield printable(prefix + key)[:80]


def _common_folder(known: str | None, folder: str) -> str:
    while known and not f"{folder}/".startswith(f"{known}/"):
        known = known.rpartition("/")[0]
    return folder if known is None else known
