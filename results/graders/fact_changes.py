"""The facts that came, went and changed between two outputs, grouped by likely cause.

Memory grows by some bytes per fact, never by the facts themselves: lines are compared as
hashes, and those that differ wait on disk.
"""

import posixpath
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import IO, Any
from urllib.parse import quote

from thrice.results.facts import Fact, FactLayout, describe, parse_fields, read_lines, relative_path
from thrice.results.linediff import Fingerprints, Surplus, surpluses
from thrice.results.model import Record
from thrice.results.text import excerpt, printable

MOST_GROUPS = 500


class Change(StrEnum):
    FILES_LOST = "files_lost"
    REMOVED = "removed"
    CHANGED = "changed"
    ADDED = "added"
    FILES_GAINED = "files_gained"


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

    lines: Callable[[], Iterable[bytes]]
    layout: FactLayout
    link: str | None

    def normal_lines(self) -> Iterator[bytes]:
        return (line.strip() + b"\n" for line in self.lines() if not line.isspace())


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

    def add(self, repo: str, before: Facts, after: Facts) -> Counter[Change]:
        went, came = surpluses(before.normal_lines(), after.normal_lines())
        tally: Counter[Change] = Counter()
        if not went.total and not came.total:
            return tally
        with tempfile.TemporaryFile() as old, tempfile.TemporaryFile() as new:
            old_ids, old_files = _spill(before, went, old)
            new_ids, new_files = _spill(after, came, new)
            del went, came
            gone, fresh = Surplus(old_ids, new_ids), Surplus(new_ids, old_ids)
            del old_ids, new_ids
            awaited: dict[bytes, tuple[_Pile, int, bytes]] = {}
            for line, fact in _spilled(old, before.layout):
                change = Change.REMOVED if gone.take(_identity(fact)) else Change.CHANGED
                if fact.path and hash(fact.path) not in new_files:
                    change = Change.FILES_LOST
                pile = self._put(repo, change, fact, line, before.link, tally)
                if pile and change is Change.CHANGED:
                    awaited.setdefault(_identity(fact), (pile, len(pile.examples) - 1, line))
            for line, fact in _spilled(new, after.layout):
                if fresh.take(_identity(fact)):
                    whole = fact.path and hash(fact.path) not in old_files
                    change = Change.FILES_GAINED if whole else Change.ADDED
                    self._put(repo, change, fact, line, after.link, tally)
                elif earlier := awaited.pop(_identity(fact), None):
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

    def _put(
        self,
        repo: str,
        change: Change,
        fact: Fact,
        line: bytes,
        link: str | None,
        tally: Counter[Change],
    ) -> _Pile | None:
        """Returns the pile if the fact became one of its examples."""
        tally[change] += 1
        whole_file = change in (Change.FILES_LOST, Change.FILES_GAINED)
        key = (change, fact.language, None if whole_file else fact.kind)
        if key not in self._piles:
            key = key if len(self._piles) < MOST_GROUPS else (change, "(others)", "(others)")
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
                file=path and printable(path[:300]),
                line=fact.line,
                name=fact.name and printable(fact.name),
                link=url.replace("{line}", str(fact.line or 1)) if url else None,
                text=excerpt(line),
            )
        )
        return pile


def _identity(fact: Fact) -> bytes:
    """What stays the same when a fact moves or gains a field."""
    return f"{fact.kind}\0{fact.language}\0{fact.path}\0{fact.name}".encode(errors="replace")


def _spill(facts: Facts, surplus: Surplus, file: IO[bytes]) -> tuple[Fingerprints, set[int]]:
    identities, paths = Fingerprints(), set()
    for line in facts.normal_lines():
        fact = describe(parse_fields(line), facts.layout)
        paths.add(hash(fact.path))
        if surplus.take(line):
            identities.add(_identity(fact))
            file.write(line)
    file.seek(0)
    return identities, paths


def _spilled(file: IO[bytes], layout: FactLayout) -> Iterator[tuple[bytes, Fact]]:
    return ((line, describe(parse_fields(line), layout)) for line in read_lines(file))


def _pair(pile: _Pile, index: int, old: bytes, new: bytes) -> None:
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
