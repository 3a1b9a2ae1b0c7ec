"""Whether two runs agree, and if not, how they differ."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile, zip_longest
from operator import eq

from thrice.results.formats.diagnostics import TREE, as_printed
from thrice.results.graders.hunks import differing_files
from thrice.results.graders.linediff import Surplus, surpluses
from thrice.results.records.blobs import BlobOpener, lines_of
from thrice.results.records.job import Cause, Drift, Output, Run
from thrice.results.support.text import excerpt

SNAPSHOT_ID = "snapshot id"
SHOWN_LINES = 5
_OTHER_BYTES = ("(the same text)", "(in other bytes)")

_MEANINGS = {
    Cause.CACHE: "cold differs from warm, which points at the cache",
    Cause.REPETITION: "warm differs from warm, which points at ordering or leftovers",
    Cause.NOTHING: "two cold runs differ though nothing was varied",
    Cause.SWEEPS: "two sweeps of one build differ",
    Cause.PATH: "the output depends on the absolute path",
    Cause.HASH_SEED: "the output depends on the hash seed",
    Cause.LOCALE: "the output depends on the locale",
    Cause.TIME_ZONE: "the output depends on the time zone",
    Cause.FILE_TIMES: "the output depends on file times",
    Cause.CREATION_ORDER: "the output depends on the files' creation order",
    Cause.EDIT: "stale cache: warm differs from cold after an edit",
    Cause.RENAME: "stale cache: warm differs from cold after a rename",
    Cause.DELETE: "stale cache: warm differs from cold after a delete",
    Cause.VARIATIONS: "the output depends on several of the varied things together",
    Cause.CHANGES: "stale cache: warm differs from cold after edits, renames and deletes together",
}
_FOR_A_FORMATTER = {
    Cause.CACHE: "a second run changes what the first had formatted",
    Cause.REPETITION: "a third run changes what the second had formatted",
}


def meaning(cause: Cause, output: str = "") -> str:
    return (_FOR_A_FORMATTER.get(cause) if output == TREE else None) or _MEANINGS[cause]


def summarize(drifts: Iterable[Drift]) -> str:
    outputs: dict[str, dict[str, None]] = {}
    for drift in drifts:
        label = f"{drift.output}, order only" if drift.order_only else drift.output
        outputs.setdefault(meaning(drift.cause, drift.output), {})[label] = None
    return "; ".join(f"{meant} ({'; '.join(names)})" for meant, names in outputs.items())


def drift_in_three(runs: Sequence[Run], open_blob: BlobOpener) -> list[Drift]:
    cold, warm, again = runs
    return [
        *drift_between(cold, warm, Cause.CACHE, open_blob),
        *drift_between(warm, again, Cause.REPETITION, open_blob),
    ]


def drift_between(first: Run, second: Run, cause: Cause, open_blob: BlobOpener) -> list[Drift]:
    blank = Drift(cause=cause, first=_named(first), second=_named(second), output=SNAPSHOT_ID)
    drifts = [
        (_explain_tree if before.name == TREE else _explain)(blank, before, after, open_blob)
        for before, after in zip(first.outputs, second.outputs, strict=True)
        if before.compared.sha256 != after.compared.sha256
    ]
    if first.snapshot_id != second.snapshot_id:
        ids = {
            "removed_lines": (str(first.snapshot_id),),
            "added_lines": (str(second.snapshot_id),),
        }
        drifts.append(blank.model_copy(update={"removed": 1, "added": 1, **ids}))
    return drifts


def _named(run: Run) -> str:
    return run.label if run.round == 1 else f"{run.label} of round {run.round}"


def _explain(blank: Drift, before: Output, after: Output, open_blob: BlobOpener) -> Drift:
    def whole(output: Output) -> Iterable[str]:
        return lines_of(open_blob, output.compared)

    def lines(output: Output) -> Iterable[str]:
        # A line that moves to or from the end of a JSON array gains or loses its comma.
        return (line.rstrip("\r\n,") for line in whole(output))

    went, came = surpluses(lines(before), lines(after))
    if went.total or came.total:
        old, new = _first(went, lines(before)), _first(came, lines(after))
    else:
        pairs = zip_longest(whole(before), whole(after), fillvalue="")
        one, other = next((pair for pair in pairs if pair[0] != pair[1]), _OTHER_BYTES)
        old, new = [one], [other]
    if before.parsed and after.parsed:
        old, new = list(map(as_printed, old)), list(map(as_printed, new))
    skipped = _shared_start(old[0], new[0]) if len(old) == len(new) == 1 else 0
    return blank.model_copy(
        update={
            "output": before.name,
            "order_only": not went.total and not came.total,
            "removed": went.total,
            "added": came.total,
            "removed_lines": tuple(_shown(line, skipped) for line in old),
            "added_lines": tuple(_shown(line, skipped) for line in new),
        }
    )


def _explain_tree(blank: Drift, before: Output, after: Output, open_blob: BlobOpener) -> Drift:
    totals, shown = [0, 0], (list[str](), list[str]())
    for path, _, old, new in differing_files(*(lines_of(open_blob, it) for it in (before, after))):
        for side, lines in enumerate(_differing_lines(old, new)):
            totals[side] += len(lines)
            room = SHOWN_LINES - len(shown[side])
            shown[side].extend(excerpt(f"{path}:{line}") for line in lines[:room])
    return blank.model_copy(
        update={
            "output": before.name,
            "removed": totals[0],
            "added": totals[1],
            "removed_lines": tuple(shown[0]),
            "added_lines": tuple(shown[1]),
        }
    )


def _differing_lines(old: str | None, new: str | None) -> list[list[str]]:
    """Of each text, with their numbers: those between the start and the end that both share."""
    if old is None or new is None:
        return [[" (no such file)" if text is None else " (the file)"] for text in (old, new)]
    one, other = (re.findall(r".*\n|.+", text) for text in (old, new))
    start = _shared(one, other)
    end = _shared(one[start:][::-1], other[start:][::-1])
    middles = [lines[start : len(lines) - end] for lines in (one, other)]
    alone = surpluses(*middles)
    is_reordered = not any(surplus.total for surplus in alone)
    return [
        [
            f"{number}: {line}"
            for number, line in enumerate(lines, start + 1)
            if is_reordered or surplus.take(line)
        ]
        for lines, surplus in zip(middles, alone, strict=True)
    ]


def _shared(one: Iterable[str], other: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def _first(surplus: Surplus, lines: Iterable[str]) -> list[str]:
    return list(islice(filter(surplus.take, lines), min(SHOWN_LINES, surplus.total)))


def _shared_start(one: str, other: str) -> int:
    """How much to skip so that the difference in a whole document on one line is in view."""
    shared = _shared(one, other)
    return shared - 80 if shared > 300 else 0


def _shown(line: str, skipped: int) -> str:
    return ("..." if skipped else "") + excerpt(line[skipped:])
