"""The changes that a report keeps. All are counted, and memory stays bounded."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.fact_lines import OTHERS
from thrice.results.formats.facts import UNLABELLED
from thrice.results.records.changes import Change, Changed
from thrice.results.support.text import MIB, excerpt, plural, printable_lines

MOST_CHANGES = 200_000
MOST_TEXT = 48 * MIB
MOST_RULES = 2_000
LONGEST_TEXT = 8_000
VERBS = {Change.ADDED: "came", Change.REMOVED: "went", Change.CHANGED: "changed"}

_MOST_PILES = 20_000
# Trimming takes a pass over all that is kept, so it waits until this much is too much.
_SLACK = 1.2


@dataclass(frozen=True)
class Words:
    """What a subject's output is called."""

    change: str
    label: str
    counted: str
    """What a job's record counts."""


WORDS = {
    OutputKind.FACTS: Words("fact", "kind", "facts"),
    OutputKind.DIAGNOSTICS: Words("diagnostic", "rule", "diagnostics"),
    OutputKind.TREE: Words("hunk", "kind", "files"),
}


class Kept(msgspec.Struct, gc=False):
    """A change whose texts are printable, and cut to length."""

    change: Change
    rule: str
    path: str
    line: int
    column: int
    severity: str
    name: str
    before: str | None
    after: str | None

    @property
    def size(self) -> int:
        return len(self.path) + len(self.name) + len(self.before or "") + len(self.after or "")


class Changes:
    """A sink for `compare`.

    A pile is one repository's changes of one kind and rule. Past the limits the tallest piles are
    cut, so that a flood in one place hides nothing elsewhere.
    """

    def __init__(
        self, kind: OutputKind, most: int = MOST_CHANGES, most_text: int = MOST_TEXT
    ) -> None:
        self._kind = kind
        self.by_rule: dict[str, Counter[Change]] = {}
        self.by_repo = Counter[str]()
        self._most, self._most_text = most, most_text
        self._piles: dict[tuple[str, Change, str], list[Kept]] = {}
        self._height, self._count, self._text = most, 0, 0

    def add(self, found: Changed) -> None:
        rule = found.kind if found.kind in self.by_rule else excerpt(found.kind, 200) or UNLABELLED
        if (counted_as := rule) not in self.by_rule:
            counted_as = rule if len(self.by_rule) < MOST_RULES else OTHERS
            self.by_rule.setdefault(counted_as, Counter())
        self.by_rule[counted_as][found.change] += 1
        self.by_repo[found.repo] += 1
        key = (found.repo, found.change, counted_as)
        if key not in self._piles and len(self._piles) >= _MOST_PILES:
            key = (found.repo, found.change, OTHERS)
        if len(pile := self._piles.setdefault(key, [])) < self._height:
            pile.append(kept := _kept(found, rule, self._kind))
            self._count, self._text = self._count + 1, self._text + kept.size
            if self._count > _SLACK * self._most or self._text > _SLACK * self._most_text:
                self._trim()

    @property
    def total(self) -> int:
        return self.by_repo.total()

    @property
    def kept(self) -> int:
        self._trim()
        return self._count

    @property
    def totals(self) -> Counter[Change]:
        return sum(self.by_rule.values(), Counter())

    def rules(self) -> list[tuple[str, Counter[Change]]]:
        """The commonest first."""
        return sorted(self.by_rule.items(), key=lambda it: (-it[1].total(), it[0]))

    def repos(self) -> Iterator[tuple[str, list[Kept]]]:
        """What was kept of each, in the order of its files and lines."""
        self._trim()
        found: dict[str, list[Kept]] = {}
        for (repo, _, _), pile in self._piles.items():
            found.setdefault(repo, []).extend(pile)
        for repo in sorted(found, key=str.casefold):
            yield repo, sorted(found[repo], key=lambda it: (it.path, it.line, it.column))

    def sentence(self) -> str:
        totals, words = self.totals, WORDS[self._kind]
        counts = [(totals[change], verb) for change, verb in VERBS.items() if totals[change]]
        if not counts:
            return f"No {words.change} came, went or changed"
        (first, verb), *rest = counts
        *others, last = [f"{plural(first, words.change)} {verb}", *(f"{n:,} {v}" for n, v in rest)]
        said = f"{', '.join(others)} and {last}" if others else last
        return f"{said}, in {plural(len(self.by_repo), 'repository', 'repositories')}"

    def _trim(self) -> None:
        if self._count <= self._most and self._text <= self._most_text:
            return
        sizes = [[it.size for it in pile] for pile in self._piles.values()]

        def cost(height: int) -> tuple[int, int]:
            return sum(min(len(it), height) for it in sizes), sum(sum(it[:height]) for it in sizes)

        def is_too_tall(height: int) -> bool:
            count, text = cost(height)
            return count > self._most or text > self._most_text

        self._height = bisect_right(range(self._height + 1), False, key=is_too_tall) - 1
        self._count, self._text = cost(self._height)
        for pile in self._piles.values():
            del pile[self._height :]


def _kept(found: Changed, rule: str, kind: OutputKind) -> Kept:
    before, after = found.before, found.after
    if kind is OutputKind.DIAGNOSTICS and found.change is not Change.CHANGED:
        before, after = (it and _after_message(it, found.name or "") for it in (before, after))
    return Kept(
        change=found.change,
        rule=rule,
        path=excerpt(found.path or "", 1000),
        line=_position(found.line),
        column=_position(found.column),
        severity=excerpt(found.severity, 40) if found.severity else "",
        name=_text(found.name or ""),
        before=before and _text(before),
        after=after and _text(after),
    )


def _after_message(diagnostic: str, message: str) -> str:
    """Its notes and its fix. The page says the rest in its own way."""
    return "\n".join(diagnostic.split("\n")[1 + message.count("\n") :])


def _position(number: int | None) -> int:
    return number if number and 0 < number < 1 << 31 else 0


def _text(text: str) -> str:
    # Cut generously first: a secret is only recognised whole.
    shown = printable_lines(text[: 2 * LONGEST_TEXT])
    is_cut = max(len(shown), len(text) // 2) > LONGEST_TEXT
    return f"{shown[:LONGEST_TEXT]}..." if is_cut else shown
