"""Whether a tool names the architecture that each project documents."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from thrice.checks.arch.grader import grade_architecture
from thrice.checks.arch.job import ask_architecture
from thrice.checks.arch.records import ARCHITECTURES, Expectations
from thrice.checks.arch.subject import ARCHITECTURE_QUESTION
from thrice.checks.arch.view import architecture_blocks
from thrice.checks.base import Check, Jobs
from thrice.checks.expectations import DESCRIBED_CORPUS
from thrice.checks.pins import write_pins
from thrice.images.recipe import SubjectFile
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded, trouble_with
from thrice.results.report.blocks import Block
from thrice.results.support.userfiles import read_file

SHIPPED = Path(__file__).with_name("expectations.toml")


class Arch(Check):
    kind = "arch"
    title = "Architecture"
    subject_table = ARCHITECTURE_QUESTION
    payload = ARCHITECTURES
    entry_noun = "row"
    default_corpus = DESCRIBED_CORPUS
    file_option = "expectations"

    expectations: Expectations | None = None

    @property
    def _expected(self) -> Expectations:
        return self.expectations or read_file(SHIPPED, Expectations)

    def with_file(self, path: Path) -> Self:
        return self.model_copy(update={"expectations": read_file(path, Expectations)})

    def completed(self, subject: SubjectFile) -> Self:
        return self.model_copy(update={"expectations": self._expected})

    def own_jobs(self) -> Jobs:
        return {row.name: [row.name] for row in self._expected.repo}

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        ask_architecture(workspace, observed)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_architecture(record, self._expected, plan.subject.name)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return architecture_blocks(sweep, self._expected)


def pin_violations(sweep: Sweep, path: Path) -> int:
    """Returns how many counts were pinned. A subject that names nothing has none to pin."""
    rows = {row.name for row in read_file(path, Expectations).repo}
    counts: dict[tuple[str, ...], object] = {
        (record.name,): seen.violation_count
        for record in sweep.records
        if record.name in rows and not trouble_with(record)
        if (seen := ARCHITECTURES.of(record)) and seen.named and seen.violations is not None
    }
    return write_pins(path, ("pinned_violations", sweep.plan.subject.name), counts)


CHECK = Arch
