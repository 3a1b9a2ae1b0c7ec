"""From the parts of an expectation to one verdict, which a known gap can change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thrice.results.records.verdict import Graded, Verdict

# The shipped expectations describe its repositories, at its pins.
DESCRIBED_CORPUS = "full"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    """Pass, fail or not graded."""
    reason: str = ""
    excusable: bool = True
    """False for a pinned count, whose change is news whatever gap is known."""


def verdict_of(judgements: Iterable[Judgement]) -> Verdict:
    """A pass only if there is something to judge, and all of it passed."""
    seen = {it.verdict for it in judgements}
    if Verdict.FAIL in seen:
        return Verdict.FAIL
    return Verdict.PASS if seen == {Verdict.PASS} else Verdict.NOT_GRADED


def conclude(judgements: Sequence[Judgement], known_gap: str | None) -> Graded:
    faults = [it for it in judgements if it.verdict is Verdict.FAIL]
    unsaid = [it for it in judgements if it.verdict is Verdict.NOT_GRADED]
    if news := [it for it in faults if not (known_gap and it.excusable)]:
        return Graded(verdict=Verdict.FAIL, reason=_reasons(news))
    if faults:
        return Graded(verdict=Verdict.KNOWN_GAP, reason=f"{_reasons(faults)}. Planned: {known_gap}")
    if unsaid:
        return Graded(verdict=Verdict.PARTIAL, reason=f"not all graded: {_reasons(unsaid)}")
    if known_gap:
        return Graded(verdict=Verdict.GAP_CLOSED, reason="it passes now. Remove its known_gap")
    return Graded(verdict=Verdict.PASS)


def _reasons(judgements: Iterable[Judgement]) -> str:
    return "; ".join(dict.fromkeys(it.reason for it in judgements))
