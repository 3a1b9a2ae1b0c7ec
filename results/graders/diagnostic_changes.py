"""The diagnostics that came, went and changed between two builds, and those that are flaky.

Parsed outputs are sorted, so all runs of both builds are read side by side, a line of source at
a time. The source is the same for both builds, so a diagnostic on another line is another one.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import groupby, zip_longest
from operator import and_, attrgetter, itemgetter, or_

import msgspec

from thrice.results.formats.diagnostics import Diagnostic
from thrice.results.formats.fact_lines import bounded
from thrice.results.formats.facts import FactLayout, labels_of
from thrice.results.graders.groups import Labels, Tally
from thrice.results.records.changes import Change, Changed

_decode = msgspec.json.Decoder(Diagnostic).decode
_GIST = attrgetter("kind", "column", "name")
_MOST_WEIGHED = 8
_OWN_KEYS = FactLayout(file="parsed")

# Two diagnostics of one line are one that changed if they share these, tried in this order.
_LIKENESS = (
    attrgetter("kind", "name"),
    attrgetter("kind", "column"),
    attrgetter("kind"),
    attrgetter("name"),
)


def diagnostic_changes(
    repo: str,
    old_runs: Sequence[Iterable[bytes]],
    new_runs: Sequence[Iterable[bytes]],
    tally: Tally,
) -> Iterator[Changed]:
    """Each run is the lines of its parsed output. The flaky ones are only counted, in `tally`."""
    flaky_rules: tuple[set[str], set[str]] = (set(), set())
    for runs in _by_line([*old_runs, *new_runs]):
        if all(run == runs[0] for run in runs):
            continue
        builds = runs[: len(old_runs)], runs[len(old_runs) :]
        always, ever = ([reduce(join, build) for build in builds] for join in (and_, or_))
        flaky = [most - least for most, least in zip(ever, always, strict=True)]
        for rules, unsteady in zip(flaky_rules, flaky, strict=True):
            rules.update(_labels(it)[1] for it in unsteady)
        for it in flaky[0] | flaky[1]:
            tally.flaky[bounded(_labels(it), tally.flaky)] += 1
        went, came = list((always[0] - ever[1]).elements()), list((always[1] - ever[0]).elements())
        went += _with_flaky_details(builds[0], builds[1], went)
        came += _with_flaky_details(builds[1], builds[0], came)
        for old, new in _paired(went, came):
            # A tool that starts to print severities has not changed every diagnostic.
            if not (old and new and old == msgspec.structs.replace(new, severity="")):
                yield _change(repo, old, new)
    tally.newly_flaky = flaky_rules[1] - flaky_rules[0]


def _with_flaky_details(
    ours: Sequence[Counter[Diagnostic]],
    theirs: Sequence[Counter[Diagnostic]],
    known: Sequence[Diagnostic],
) -> list[Diagnostic]:
    """Those that every run of ours has and none of theirs, though their notes or fixes vary."""
    gists = [[Counter(map(_GIST, run.elements())) for run in build] for build in (ours, theirs)]
    lacking = reduce(and_, gists[0]) - reduce(or_, gists[1]) - Counter(map(_GIST, known))
    of_the_cold_run = {_GIST(it): it for it in ours[0]}
    return [of_the_cold_run[gist] for gist in lacking.elements()]


def _by_line(runs: Sequence[Iterable[bytes]]) -> Iterator[list[Counter[Diagnostic]]]:
    """For each line of source that has any, the diagnostics of each run."""

    def keyed(number: int) -> Iterator[tuple[tuple[str, int], int, Diagnostic]]:
        return (((it.file, it.line), number, it) for it in map(_decode, runs[number]))

    merged = heapq.merge(*map(keyed, range(len(runs))), key=itemgetter(0))
    for _, entries in groupby(merged, itemgetter(0)):
        found = [Counter[Diagnostic]() for _ in runs]
        for _, number, diagnostic in entries:
            found[number][diagnostic] += 1
        yield found


def _paired(
    went: list[Diagnostic], came: list[Diagnostic]
) -> Iterator[tuple[Diagnostic | None, Diagnostic | None]]:
    for likeness in _LIKENESS if went and came else ():
        waiting: dict[object, list[Diagnostic]] = {}
        for new in came:
            waiting.setdefault(likeness(new), []).append(new)
        left = []
        for old in went:
            if alike := waiting.get(likeness(old)):
                yield old, alike.pop(_nearest(old, alike))
            else:
                left.append(old)
        went, came = left, [new for alike in waiting.values() for new in alike]
    yield from zip_longest(went, ())
    yield from zip_longest((), came)


def _nearest(old: Diagnostic, candidates: Sequence[Diagnostic]) -> int:
    """The position of the one whose message is most like the old one's, if they are few."""
    if not 1 < len(candidates) <= _MOST_WEIGHED:
        return -1
    ratios = [SequenceMatcher(None, old.name[:200], it.name[:200]).ratio() for it in candidates]
    return ratios.index(max(ratios))


def _labels(diagnostic: Diagnostic) -> Labels:
    return labels_of({"kind": diagnostic.kind, "language": diagnostic.language}, _OWN_KEYS)


def _change(repo: str, old: Diagnostic | None, new: Diagnostic | None) -> Changed:
    now = new or old
    assert now
    language, kind = _labels(now)
    return Changed(
        repo=repo,
        change=Change.CHANGED if old and new else Change.ADDED if new else Change.REMOVED,
        kind=kind,
        path=now.file or None,
        line=now.line or None,
        name=now.name,
        language=language,
        column=now.column or None,
        severity=now.severity or None,
        before=_spelled(old) if old else None,
        after=_spelled(new) if new else None,
    )


def _spelled(it: Diagnostic) -> str:
    """All of it, so that the two sides of a change never read the same."""
    place = ":".join(str(part) for part in (it.file, it.line, it.column) if part)
    said = " ".join(filter(None, (it.name, it.kind and f"[{it.kind}]", it.language)))
    first = ": ".join(filter(None, (place, it.severity, said)))
    return "\n  ".join([first, *it.notes, *([f"fix: {it.fix}"] if it.fix else [])])
