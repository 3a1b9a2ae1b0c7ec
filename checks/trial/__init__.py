"""The trial of `thrice init`: one run of a new tool, to see what it prints and how it exits."""

from collections.abc import Iterable

from thrice.checks.base import Check
from thrice.checks.trial.job import try_the_tool
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded, plain_grade
from thrice.results.report.blocks import Block


class Trial(Check):
    kind = "trial"
    title = "Trial"
    is_stored = False
    in_release = False

    @classmethod
    def command(cls) -> str:
        return "init"

    def for_counting(self) -> None:
        """It measures nothing."""

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        try_the_tool(workspace, observed)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return plain_grade(record)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        """`thrice init` shows what was found, together with the files that it wrote."""
        return ()


CHECK = Trial
