"""Changes gathered over all repositories, since one cause shows in many, each with examples."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from thrice.results.formats.fact_lines import OTHERS, bounded
from thrice.results.formats.facts import parse_fields
from thrice.results.records.changes import Change, Changed
from thrice.results.records.comparison import Example, Group
from thrice.results.support.text import excerpt, printable

MOST_GROUPS = 500
_LONGEST_EXAMPLE = 30

Labels = tuple[str, str]
"""A language and a kind."""


@dataclass
class Tally:
    """What became of one repository's facts, diagnostics or files."""

    of: dict[Change, Counter[Labels]] = field(default_factory=lambda: defaultdict(Counter))
    flaky: Counter[Labels] = field(default_factory=Counter)
    """The diagnostics that differ between one build's own runs."""
    newly_flaky: set[str] = field(default_factory=set)
    """The rules that do so only in the new build."""

    def add(self, change: Change, labels: Labels, count: int = 1) -> None:
        counts = self.of[change]
        counts[bounded(labels, counts)] += count


class Pile:
    def __init__(self, most_examples: int, *, by_file: bool) -> None:
        self._most, self._by_file = most_examples, by_file
        self.repos = Counter[str]()
        self.folder: str | None = None
        self.fields = set[str]()
        self.examples: list[Example] = []
        self._shown = Counter[str]()

    def count(self, repo: str, path: str | None, count: int = 1) -> None:
        self.repos[repo] += count
        if self.folder != "":
            self.folder = _common_folder(self.folder, posixpath.dirname(path or ""))

    def wants_example(self, repo: str, path: str | None) -> bool:
        """A full pile still makes room for the first example of a repository."""
        if self._by_file and self.examples and self.examples[-1].file == _short_path(path):
            return False
        is_new = repo not in self._shown and len(self._shown) < self._most
        return is_new or len(self.examples) < self._most

    def add_example(self, change: Changed, link: str | None) -> None:
        if len(self.examples) == self._most:
            ((most_shown, _),) = self._shown.most_common(1)
            del self.examples[max(n for n, it in enumerate(self.examples) if it.repo == most_shown)]
            self._shown[most_shown] -= 1
        self._shown[change.repo] += 1
        is_pair = change.change is Change.CHANGED
        if is_pair:
            old, new = (parse_fields(it or "") or {} for it in (change.before, change.after))
            self.fields.update(_differing(old, new))
        self.examples.append(
            Example(
                repo=change.repo,
                file=_short_path(change.path),
                line=change.line,
                name=change.name and excerpt(change.name),
                link=source_url(link, change.path, change.line),
                text=_short_text(change.before or change.after or ""),
                becomes=_short_text(change.after or "") if is_pair else None,
            )
        )


class Grouper:
    def __init__(self, examples: int) -> None:
        self._most_examples = examples
        self._piles: dict[tuple[Change, str, str | None], Pile] = {}

    def pile(self, change: Change, labels: Labels) -> Pile:
        by_file = change in (Change.FILES_LOST, Change.FILES_GAINED)
        key = (change, labels[0], None if by_file else labels[1])
        if key not in self._piles and len(self._piles) >= MOST_GROUPS:
            key = (change, OTHERS, OTHERS)
        if key not in self._piles:
            self._piles[key] = Pile(self._most_examples, by_file=by_file)
        return self._piles[key]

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


def source_url(link: str | None, path: str | None, line: int | None) -> str | None:
    if not (link and path):
        return None
    return link.replace("{path}", quote(path, errors="replace")).replace("{line}", str(line or 1))


def _short_path(path: str | None) -> str | None:
    return path and printable(path)[:300]


def _short_text(text: str) -> str:
    lines = text.split("\n")
    cut = ["..."] if len(lines) > _LONGEST_EXAMPLE else []
    return "\n".join([*map(excerpt, lines[:_LONGEST_EXAMPLE]), *cut])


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
