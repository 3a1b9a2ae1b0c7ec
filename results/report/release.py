"""A release: each step, what did not pass, what to do about it, and the verdict."""

from collections.abc import Iterator, Sequence

from thrice.results.records.release import NOT_RUN, Release, Step, StepName
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome

MOST_REASONS = 8

_MEANINGS = {
    Verdict.PASS: "every step passed",
    Verdict.PARTIAL: "nothing failed, but not everything could be checked",
}


def release_blocks(release: Release, advice: Sequence[str], index: str | None) -> Iterator[Block]:
    yield Line(f"Release {release.id}: {release.subject}", "bold")
    rows = [(it.name, outcome(it.verdict), it.summary, " ".join(_own(it))) for it in release.steps]
    yield Table(("step", "verdict", "", "sweep"), rows)
    for step in release.steps:
        yield from _reasons(step)
    yield from (Line(sentence) for sentence in advice)
    if index:
        yield Line(f"The report is {index}")
    said = outcome(release.verdict)
    yield Line(f"Verdict: {said.text} ({_why(release)})", f"bold {said.style}")


def _own(step: Step) -> Sequence[str]:
    """The sweep that a step ran, or the earlier one that it compared with."""
    return () if step.name in (StepName.DRIFT, StepName.CEILINGS) else step.sweeps[:1]


def _reasons(step: Step) -> Iterator[Line]:
    alike: dict[tuple[Verdict, str], list[str]] = {}
    for row in step.rows:
        if row.verdict is not Verdict.NOT_APPLICABLE:
            reason = (row.reason or row.verdict).partition("\n")[0]
            alike.setdefault((row.verdict, reason), []).append(row.name)
    for (verdict, reason), names in list(alike.items())[:MOST_REASONS]:
        yield Line(f"{step.name}, {figures.some(names)}: {reason}", outcome(verdict).style)
    if len(alike) > MOST_REASONS:
        yield Line(
            f"{step.name}: {len(alike) - MOST_REASONS} more reasons are in the report", "dim"
        )


def _why(release: Release) -> str:
    if release.verdict in _MEANINGS:
        return _MEANINGS[release.verdict]
    words = {
        Verdict.FAIL: "failed",
        Verdict.ERROR: "not done",
        NOT_RUN: "not run",
        Verdict.NOT_COMPARABLE: "not comparable",
    }
    named = {
        word: [step.name for step in release.steps if step.verdict is verdict]
        for verdict, word in words.items()
    }
    return "; ".join(f"{word}: {', '.join(names)}" for word, names in named.items() if names)
