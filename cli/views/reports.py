"""A sweep of any kind as it is reported, when it ends and whenever it is shown again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from thrice.cli.output import Block, Line, outcome
from thrice.cli.views import figures
from thrice.cli.views.checks import TABLES
from thrice.cli.views.sweep import closing_blocks, package_lines, sweep_blocks, sweep_document
from thrice.cli.views.variance import variance_document
from thrice.results.graders.kinds import GRADERS
from thrice.results.graders.verdict import Graded, Verdict, exit_code_of
from thrice.results.sweep import ExitCode, Sweep


@dataclass(frozen=True, kw_only=True)
class Report:
    document: dict[str, object]
    blocks: Iterable[Block]
    exit_code: ExitCode


def report_of(sweep: Sweep) -> Report:
    document, grade = sweep_document(sweep), GRADERS.get(sweep.plan.checks.kind)
    if not grade:
        return Report(document=document, blocks=sweep_blocks(sweep), exit_code=sweep.exit_code)
    if sweep.plan.checks.study:
        document["variance"] = variance_document(sweep)
    grades = [grade(record, sweep.plan) for record in sweep.records]
    verdicts = [grade.verdict for grade in grades]
    repos = [dict(record) | dict(it) for record, it in zip(sweep.records, grades, strict=True)]
    return Report(
        document=document | {"repos": repos, "verdicts": Counter(verdicts)},
        blocks=_check_blocks(sweep, grades),
        exit_code=exit_code_of(verdicts if sweep.complete else [*verdicts, Verdict.ERROR]),
    )


def _check_blocks(sweep: Sweep, grades: Sequence[Graded]) -> Iterator[Block]:
    yield Line(f"{sweep.plan.command.capitalize()} {sweep.id}: {sweep.plan.subject}", "bold")
    yield from package_lines(sweep.plan.subject)
    yield from TABLES[sweep.plan.checks.kind](sweep)
    alike: dict[tuple[Verdict, str], list[str]] = {}
    for record, grade in zip(sweep.records, grades, strict=True):
        if grade.reason:
            alike.setdefault((grade.verdict, grade.reason), []).append(record.name)
    for (verdict, reason), names in alike.items():
        yield Line(f"{figures.some(names)}: {reason}", outcome(verdict).style)
    yield from closing_blocks(sweep)
