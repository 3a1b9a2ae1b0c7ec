"""The stretches of lines, called hunks, that two builds of a formatter left different."""

import heapq
import io
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

import msgspec

from thrice.results.formats.diagnostics import RewrittenFile
from thrice.results.formats.facts import UNLABELLED
from thrice.results.records.changes import Change, Changed
from thrice.results.support.text import plural

FORMATTING = "formatting"
_CONTEXT = 3

_decode = msgspec.json.Decoder(RewrittenFile).decode


def hunks(repo: str, old: Iterable[bytes], new: Iterable[bytes]) -> Iterator[Changed]:
    return (hunk for file in differing_files(old, new) for hunk in _of_file(repo, *file))


def differing_files(
    old: Iterable[bytes | str], new: Iterable[bytes | str]
) -> Iterator[tuple[str, str | None, str | None, str | None]]:
    """Each path, with its source and what each side left in it.

    A side is the lines of a formatter's output. A file that it does not list is still the source.
    """

    def keyed(side: int, lines: Iterable[bytes | str]) -> Iterator[tuple[str, int, RewrittenFile]]:
        return ((it.file, side, it) for it in map(_decode, lines))

    merged = heapq.merge(keyed(0, old), keyed(1, new), key=itemgetter(0))
    for path, entries in groupby(merged, itemgetter(0)):
        sides = {side: it for _, side, it in entries}
        source = next(iter(sides.values())).before
        before, after = (sides[side].after if side in sides else source for side in (0, 1))
        if before != after:
            yield path, source, before, after


def _of_file(
    repo: str, path: str, source: str | None, before: str | None, after: str | None
) -> Iterator[Changed]:
    def change(kind: Change, line: int | None, name: str, old: str, new: str) -> Changed:
        return Changed(
            repo=repo,
            change=kind,
            kind=FORMATTING,
            path=path,
            line=line,
            name=name,
            language=UNLABELLED,
            before=old.removesuffix("\n"),
            after=new.removesuffix("\n"),
        )

    if before is None or after is None:
        kind = Change.ADDED if before is None else Change.REMOVED
        yield change(kind, None, f"the file was {kind}", before or "", after or "")
        return
    olds, news = _lines(before), _lines(after)
    shifts = SequenceMatcher(None, _lines(source or ""), olds).get_opcodes()
    for steps in SequenceMatcher(None, olds, news).get_grouped_opcodes(_CONTEXT):
        edits = [step for step in steps if step[0] != "equal"]
        went, came = sum(it[2] - it[1] for it in edits), sum(it[4] - it[3] for it in edits)
        old, new = olds[steps[0][1] : steps[-1][2]], news[steps[0][3] : steps[-1][4]]
        line, name = _in_source(edits[0][1], shifts), f"{plural(went, 'line')} became {came:,}"
        yield change(Change.CHANGED, line, name, _shown(old), _shown(new))


def _lines(text: str) -> list[str]:
    """Only at line feeds, as diff does."""
    return io.StringIO(text, newline="\n").readlines()


def _shown(lines: Sequence[str]) -> str:
    text = "".join(lines).replace("\r", "\N{SYMBOL FOR CARRIAGE RETURN}")
    return text if not text or text.endswith("\n") else f"{text}\n(no newline at the end)"


def _in_source(index: int, shifts: Sequence[tuple[str, int, int, int, int]]) -> int:
    """The number of the source's line that the old build's line came from, since links go there."""
    for how, start, _, formatted_start, formatted_end in shifts:
        if index < formatted_end:
            return 1 + start + (index - formatted_start if how == "equal" else 0)
    return max(shifts[-1][2], 1) if shifts else 1
