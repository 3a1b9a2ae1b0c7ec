"""Which calls between the services of a cluster a tool can follow."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import tomlkit

from thrice.checks.base import Check, Jobs
from thrice.checks.coverage.grader import grade_coverage
from thrice.checks.coverage.job import ask_coverage
from thrice.checks.coverage.records import COVERAGE, Clusters, services_of
from thrice.checks.coverage.subject import COVERAGE_QUESTION
from thrice.checks.coverage.view import coverage_blocks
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

SHIPPED = Path(__file__).with_name("clusters.toml")


class CoverageCheck(Check):
    kind = "coverage"
    title = "Coverage"
    subject_table = COVERAGE_QUESTION
    payload = COVERAGE
    job_nouns = ("cluster", "clusters")
    entry_noun = "cluster"
    default_corpus = DESCRIBED_CORPUS
    file_option = "clusters"

    clusters: Clusters | None = None

    @property
    def _expected(self) -> Clusters:
        return self.clusters or read_file(SHIPPED, Clusters)

    def with_file(self, path: Path) -> Self:
        return self.model_copy(update={"clusters": read_file(path, Clusters)})

    def completed(self, subject: SubjectFile) -> Self:
        return self.model_copy(update={"clusters": self._expected})

    def own_jobs(self) -> Jobs:
        return {cluster.name: cluster.repos for cluster in self._expected.cluster}

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        ask_coverage(workspace, observed, self._expected)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_coverage(record, self._expected, plan.subject.name)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return coverage_blocks(sweep, self._expected)


def pin_calls(sweep: Sweep, path: Path) -> int:
    """Returns how many services were pinned. A cluster that has changed since is left alone."""
    now = {it.name: [s.name for s in it.service] for it in read_file(path, Clusters).cluster}
    counts: dict[tuple[str, ...], object] = {}
    for record in sweep.records:
        services = services_of(record)
        if not trouble_with(record) and services.keys() <= set(now.get(record.name, ())):
            for name, seen in services.items():
                counts[record.name, name] = table = tomlkit.inline_table()
                table.update(seen.counts.model_dump())
    return write_pins(path, ("pinned", sweep.plan.subject.name), counts)


CHECK = CoverageCheck
