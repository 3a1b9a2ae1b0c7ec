"""What a subject named in each repository, beside what the documentation says."""

from collections.abc import Iterator

from thrice.checks.arch.grader import grade_architecture
from thrice.checks.arch.records import ARCHITECTURES, Expect, Expectations
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, marked, outcome

_HEADINGS = ("repository", "verdict", "expected", "named", "order", ">violations", "as expected")


def architecture_blocks(sweep: Sweep, expectations: Expectations) -> Iterator[Block]:
    if expectations.labelling:
        yield Line(f"Expectations: {expectations.labelling}")
    subject = sweep.plan.subject.name
    yield Table(_HEADINGS, [_row(record, expectations, subject) for record in sweep.records])


def _row(record: JobRecord, expectations: Expectations, subject: str) -> list[str | Line]:
    expected = expectations.row(record.name)
    grade, seen = grade_architecture(record, expectations, subject), ARCHITECTURES.of(record)
    labels = ", ".join(it.label for it in expected.architecture) or expected.expect
    row: list[str | Line] = [record.name, outcome(grade.verdict), labels]
    if seen and grade.parts:
        wrong = grade.parts["labels"] is Verdict.FAIL and expected.expect is not Expect.NO_TAXONOMY
        row.append(marked(", ".join(seen.labels) or "nothing", wrong=wrong))
        if seen.named or grade.parts["violations"] is not Verdict.NOT_GRADED:
            row += [outcome(grade.parts["order"]), figures.count(seen.violation_count)]
            row.append(outcome(grade.parts["violations"]))
    return row + [figures.NOT_MEASURED] * (len(_HEADINGS) - len(row))
