"""The ratchet's four states, for each repository."""

from collections.abc import Iterator

from thrice.checks.ratchet.grader import grade_ratchet
from thrice.checks.ratchet.records import RATCHET, GateAnswer, State
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, marked, outcome

_DETAILS = ("language", "cycle between", ">had findings", ">under policy", *State)


def ratchet_blocks(sweep: Sweep) -> Iterator[Block]:
    for policy in {seen.policy for record in sweep.records if (seen := RATCHET.of(record))}:
        yield Line(f"Policy: {policy or 'the default of the tool'}")
    yield Table(("repository", "verdict", *_DETAILS), [_row(record) for record in sweep.records])


def _row(record: JobRecord) -> list[str | Line]:
    grade, seen = grade_ratchet(record), RATCHET.of(record)
    row: list[str | Line] = [record.name, outcome(grade.verdict)]
    if seen:
        row += [seen.language, seen.cycle]
        row += [figures.count(seen.findings), figures.count(seen.gated_findings)]
        row += [_cell(answer, grade.states[answer.state]) for answer in seen.answers]
    return row + [figures.NOT_MEASURED] * (2 + len(_DETAILS) - len(row))


def _cell(answer: GateAnswer, verdict: Verdict) -> Line:
    said = f"failed {answer.regressions:,}" if answer.failed else f"passed +{answer.facts_added:,}"
    return marked(said, wrong=verdict is not Verdict.PASS)
