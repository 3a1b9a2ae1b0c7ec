"""The ratchet: a tool's gate must fail for an injected cycle, and pass without it."""

from collections.abc import Iterable

from pydantic import Field, field_validator

from thrice.checks.base import Check
from thrice.checks.ratchet.grader import grade_ratchet
from thrice.checks.ratchet.injections import language_named
from thrice.checks.ratchet.job import try_ratchet
from thrice.checks.ratchet.records import RATCHET
from thrice.checks.ratchet.subject import GATE
from thrice.checks.ratchet.view import ratchet_blocks
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Graded
from thrice.results.report.blocks import Block


class RatchetCheck(Check):
    """Check that a tool's regression gate fails for a new import cycle, and only for that.

    \b
    thrice ratchet --subject enola --repos requests,flask
    """

    kind = "ratchet"
    title = "Ratchet"
    subject_table = GATE
    payload = RATCHET

    language: str | None = Field(
        default=None,
        title="NAME",
        description="Add files in this language. [default: each repository's main one]",
    )

    @field_validator("language")
    @classmethod
    def _has_files(cls, name: str | None) -> str | None:
        return language_named(name).name if name else None

    def examine(self, workspace: Workspace, observed: Observed) -> None:
        try_ratchet(workspace, observed, self.language)

    def grade(self, record: JobRecord, plan: Plan) -> Graded:
        return grade_ratchet(record)

    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        return ratchet_blocks(sweep)


CHECK = RatchetCheck
