"""The table of a subject file that says how to ask the tool's gate."""

from typing import Self

from pydantic import Field, model_validator

from thrice.checks.parts import SubjectTable
from thrice.images.fields import Command, InnerPath
from thrice.images.subject import CheckTable
from thrice.results.support.userfiles import TomlTable, Trimmed


class FindingsLayout(TomlTable):
    """Which output lists the findings, and which of them the gate's policy covers."""

    file: InnerPath
    key: Trimmed | None = None
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class Gate(CheckTable):
    pin: Command
    check: Command
    policy: Trimmed | None = None
    failing_exit_codes: tuple[int, ...] = Field(default=(1,), min_length=1)
    regressions: Trimmed = "regressions"
    facts_added: Trimmed = "facts_added"
    facts_removed: Trimmed = "facts_removed"
    findings: FindingsLayout | None = None

    @model_validator(mode="after")
    def _says_what_it_does(self) -> Self:
        if self.policy and f" {self.policy} " not in f" {' '.join(self.check)} ":
            raise ValueError(f'policy "{self.policy}" is reported, so it must be part of check')
        if 0 in self.failing_exit_codes:
            raise ValueError("failing_exit_codes cannot hold 0, which is a pass")
        return self

    def outputs_read(self) -> dict[str, str | None]:
        return {"findings.file": self.findings.file if self.findings else None}


GATE = SubjectTable("gate", Gate)
