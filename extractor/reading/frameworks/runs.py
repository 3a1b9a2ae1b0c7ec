"""Run frameworks' readers on one file, so that the crash of one costs only its own findings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TypeVar

from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.language import Framework, Language
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.choices import BRANCHES
from thrice.extractor.reading.frameworks.records import (
    CRASH,
    POSSIBLE,
    Endpoint,
    Mount,
    Note,
    Wiring,
)
from thrice.extractor.reading.frameworks.scan import Scan

_Styled = TypeVar("_Styled", Endpoint, Mount)
_Runs = dict[tuple[int, ...], Wiring]

_RESTARTS = 6
_FEWEST_RUNS = 8


def run_readers(
    expressions: Expressions,
    roots: Sequence[Node],
    language: Language,
    frameworks: Iterable[Framework],
) -> Wiring:
    scan, wiring = Scan(expressions, roots, language), Wiring()
    for framework in sorted(frameworks, key=lambda it: not it.serves):
        try:
            read = language.module(framework.read_in).read
            wiring.extend(_explored(scan, read) if framework.serves else scan.run(read))
        except MemoryError:
            raise
        except Exception as error:
            texts = ((type(error).__name__,),)
            wiring.notes.append(Note(framework.name, CRASH, 0, texts=texts))
            scan = Scan(expressions, roots, language)
    return wiring


def _explored(scan: Scan, read: Callable[[Scan], None]) -> Wiring:
    """All that a reader finds, in each turn of the loops and each branch that it depends on."""
    loops = scan.loops
    most = max(limits.EXPLORED_BYTES // (len(scan.source) + 1000), _FEWEST_RUNS)
    try:
        for _ in range(_RESTARTS):
            if runs := _each_run(scan, read, most):
                return _merged(runs)
            if scan.choices.count() > most:
                break
        # With too many turns, what a loop gives is unknown.
        loops.is_enabled = False
        loops.turning.clear()
        return _merged(_each_run(scan, read, most))
    finally:
        loops.is_enabled = True
        loops.turning.clear()


def _each_run(scan: Scan, read: Callable[[Scan], None], most: int) -> _Runs:
    """Nothing if there are too many runs, or if one met a new loop, which renumbers the turns."""
    runs, known = dict[tuple[int, ...], Wiring](), len(scan.loops.turning)
    with closing(scan.choices.runs()) as every:
        for digits in every:
            found = runs[digits] = scan.run(read)
            if len(runs) == 1 and not (
                found.endpoints or found.mounts or found.bases or found.notes
            ):
                break
            # In the first run, every loop is in its first turn however they are numbered.
            if len(runs) == 1 and not any(scan.loops.turning.values()):
                known = len(scan.loops.turning)
            if len(scan.loops.turning) != known or (
                scan.loops.is_enabled and scan.choices.count() > most
            ):
                return {}
            if len(runs) == most:
                break
    return runs


def _merged(runs: _Runs) -> Wiring:
    merged, *others = runs.values()
    if not others:
        return merged
    branches: dict[tuple[int, ...], set[Endpoint | Mount]] = {}
    for digits, run in runs.items():
        ways = (*digits, *[0] * BRANCHES)[:BRANCHES]
        branches.setdefault(ways, set()).update(run.endpoints, run.mounts)
    counts = Counter(record for records in branches.values() for record in records)
    for number, own in enumerate(merged.parts()):
        known = set(own)
        added = (record for run in others for record in run.parts()[number])
        own.extend(dict.fromkeys(it for it in added if it not in known))

    def marked(record: _Styled) -> _Styled:
        is_sure = counts[record] == len(branches)
        return record if is_sure else replace(record, style=record.style | POSSIBLE)

    merged.endpoints = list(map(marked, merged.endpoints))
    merged.mounts = list(map(marked, merged.mounts))
    return merged
