"""Whether a gate failed for the injected cycle, and for nothing else."""

from collections.abc import Iterator

from thrice.checks.ratchet.records import RATCHET, GateAnswer, LeafFacts, State
from thrice.results.records.job import JobRecord
from thrice.results.records.verdict import Graded, Verdict, trouble_with
from thrice.results.support.text import plural


class RatchetGrade(Graded):
    states: dict[State, Verdict] = {}  # noqa: RUF012 - pydantic copies defaults
    """Those that the job reached."""


def grade_ratchet(record: JobRecord) -> RatchetGrade:
    seen = RATCHET.of(record)
    faults = {it.state: list(_faults(it, seen.leaf_facts)) for it in seen.answers} if seen else {}
    states = {state: Verdict.FAIL if found else Verdict.PASS for state, found in faults.items()}
    reasons = [f"{state}: {', '.join(found)}" for state, found in faults.items() if found]
    verdict = Verdict.FAIL if reasons else Verdict.PASS
    if trouble := trouble_with(record):
        verdict, reasons = trouble[0], [*reasons, trouble[1]]
    elif len(states) < len(State):
        verdict, reasons = Verdict.ERROR, [*reasons, "the record lacks some of the four states"]
    return RatchetGrade(verdict=verdict, reason="; ".join(reasons) or None, states=states)


def _faults(answer: GateAnswer, leaf: LeafFacts | None) -> Iterator[str]:
    should_fail = answer.state is State.CYCLE
    if answer.failed != should_fail:
        yield "the gate failed" if answer.failed else "the gate did not fail"
    if answer.old_regressions:
        yield f"it repeated {plural(answer.old_regressions, 'old finding')}"
    new, wanted = answer.regressions - answer.old_regressions, int(should_fail)
    if new != wanted:
        yield f"it reported {plural(new, 'regression')} in the injected files, not {wanted}"
    if answer.state is State.LEAF:
        yield from _leaf_faults(answer, leaf)
    elif not should_fail and answer.facts_added:
        yield f"it added {plural(answer.facts_added, 'fact')}"
    if not should_fail and answer.facts_removed:
        yield f"it removed {plural(answer.facts_removed, 'fact')}"


def _leaf_faults(answer: GateAnswer, leaf: LeafFacts | None) -> Iterator[str]:
    if not answer.facts_added:
        yield "it added no fact"
    if leaf and leaf.other_files:
        examples = ", ".join(leaf.other_examples)
        yield f"the facts of {plural(leaf.other_files, 'other file')} changed ({examples})"
    elif leaf and answer.facts_added > leaf.own:
        yield f"it added {plural(answer.facts_added, 'fact')} and the leaf has {leaf.own:,}"
