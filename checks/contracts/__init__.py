"""Whether each command of a tool keeps its contract: its exit code, output and written files."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import RootModel

from thrice.checks.base import Check, Jobs, refuse
from thrice.checks.contracts.files import OWN_FILES, Case, Contracts
from thrice.checks.contracts.grader import grade_contracts
from thrice.checks.contracts.job import try_contracts
from thrice.checks.contracts.records import SEEN_CASES
from thrice.checks.contracts.view import contracts_blocks
from thrice.checks.parts import SubjectTable
from thrice.corpus.files import Corpus
from thrice.images.recipe import Recipe, SubjectFile
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.errors import suggestion
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded
from thrice.results.report.blocks import Block
from thrice.results.support.userfiles import Trimmed, read_file

RELEASE_REPOS = 3

_CONTRACTS_FILE = SubjectTable(
    "contracts",
    RootModel[Trimmed],
    "The path of the file that `thrice contracts` runs.",
    is_part_of_the_build=False,
)


class ContractsCheck(Check):
    kind = "contracts"
    title = "Contracts"
    subject_table = _CONTRACTS_FILE
    payload = SEEN_CASES
    job_nouns = ("job", "jobs")
    file_option = "contracts"
    is_stored = False
    runs_other_code = True

    contracts: Contracts | None = None

    def with_file(self, path: Path) -> Self:
        return self.model_copy(update={"contracts": read_file(path, Contracts)})

    def completed(self, subject: SubjectFile) -> Self:
        if self.contracts or not (name := getattr(subject.read(), _CONTRACTS_FILE.key)):
            return self
        return self.with_file(subject.path.parent / Path(name.root).expanduser())

    def with_cases_named(self, parts: Sequence[str]) -> Self:
        """Only the cases that have one of these in their names."""
        if not (self.contracts and parts):
            return self
        names = [case.name for case in self.contracts.case]
        refuse(
            f'The contracts have no case with "{part}". {suggestion(part, names)}'
            for part in parts
            if not any(part in name for name in names)
        )
        return self._with_cases(lambda case: any(part in case.name for part in parts))

    def jobs(self, corpus: Corpus, only: Sequence[str]) -> Jobs:
        names = [repo.name for repo in corpus.restricted_to(only).repos]
        return self.contracts.jobs(names) if self.contracts else {OWN_FILES: []}

    def release_jobs(self, corpus: Corpus) -> tuple[str, ...]:
        """The repositories that the contracts ask for, or else the smallest."""
        by_size = [repo.name for repo in sorted(corpus.repos, key=lambda repo: repo.files or 0)]
        wanted = [it for it in (self.contracts.repos if self.contracts else ()) if it in by_size]
        return tuple(wanted or by_size[:RELEASE_REPOS])

    def remaining(self, pending: Sequence[str]) -> tuple[Self, tuple[str, ...]]:
        left = [self.contracts.cases_of(job) for job in pending] if self.contracts else []
        check = self._with_cases(lambda case: any(case in cases for cases in left))
        return check, tuple(job for job in pending if job != OWN_FILES)

    def _with_cases(self, is_wanted: Callable[[Case], bool]) -> Self:
        if not self.contracts:
            return self
        cases = tuple(filter(is_wanted, self.contracts.case))
        contracts = self.contracts.model_copy(update={"case": cases})
        return self.model_copy(update={"contracts": contracts})

    def equip(self, recipe: Recipe) -> Recipe:
        needs = self.contracts
        return recipe.with_packages(needs.pip, needs.apt) if needs else recipe

    def for_counting(self) -> None:
        """Its steps are no runs."""

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        try_contracts(workspace, observed, self.contracts)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_contracts(record, self.contracts)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return contracts_blocks(sweep, self.contracts)


CHECK = ContractsCheck
