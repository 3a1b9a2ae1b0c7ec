"""What a subject named in each repository, beside what the documentation says."""

from collections.abc import Iterator

from thrice.cli.output import Block, Grid, Line, marked, outcome
from thrice.cli.views import figures
from thrice.results.architecture import Expect
from thrice.results.graders.architecture import grade_architecture
from thrice.results.graders.verdict import Verdict
from thrice.results.records import JobRecord
from thrice.results.sweep import Plan, Sweep

_HEADINGS = ("repository", "verdict", "expected", "named", "order", ">violations", "as expected")


def architecture_blocks(sweep: Sweep) -> Iterator[Block]:
    expectations = sweep.plan.checks.expectations
    if expectations and expectations.labelling:
        yield Line(f"Expectations: {expectations.labelling}")
    yield Grid(_HEADINGS, [_row(record, sweep.plan) for record in sweep.records])


def _row(record: JobRecord, plan: Plan) -> list[str | Line]:
    assert plan.checks.expectations
    expected = plan.checks.expectations.row(record.name)
    grade, seen = grade_architecture(record, plan), record.architectures
    labels = ", ".join(it.label for it in expected.architecture) or expected.expect
    row: list[str | Line] = [record.name, outcome(grade.verdict), labels]
    if seen and grade.parts:
        wrong = grade.parts["labels"] is Verdict.FAIL and expected.expect is not Expect.NO_TAXONOMY
        row.append(marked(", ".join(seen.labels) or "nothing", wrong=wrong))
        if seen.named or grade.parts["violations"] is not Verdict.NOT_GRADED:
            row += [outcome(grade.parts["order"]), figures.count(seen.violation_count)]
            row.append(outcome(grade.parts["violations"]))
    return row + [figures.NOT_MEASURED] * (len(_HEADINGS) - len(row))
