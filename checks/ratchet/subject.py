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
    """Which of `index.outputs` lists all findings."""
    key: Trimmed | None = None
    """The dotted path to that list. The default is the whole document."""
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Dotted paths into a finding, each with the values that the policy covers. The default is all
    findings."""


class Gate(CheckTable):
    pin: Command
    """The command that records a baseline. It must exit with 0."""
    check: Command
    """The command that compares with the baseline. It must print one JSON document, and fail for a
    new import cycle."""
    policy: Trimmed | None = None
    """The words of `check` that make cycles fail. The report shows them."""
    failing_exit_codes: tuple[int, ...] = Field(default=(1,), min_length=1)
    """The exit codes by which `check` reports a regression. 0 is a pass, and any other a crash."""
    regressions: Trimmed = "regressions"
    """The dotted path to the list of new findings. An absent list counts as empty."""
    facts_added: Trimmed = "facts_added"
    """The dotted path to the number, or the list, of added facts."""
    facts_removed: Trimmed = "facts_removed"
    """The dotted path to the number, or the list, of removed facts."""
    findings: FindingsLayout | None = None
    """Where the tool lists the findings that a repository already has. Without this they are not
    counted."""

    @model_validator(mode="after")
    def _says_what_it_does(self) -> Self:
        if self.policy and f" {self.policy} " not in f" {' '.join(self.check)} ":
            raise ValueError(f'policy "{self.policy}" must be part of the check command')
        if 0 in self.failing_exit_codes:
            raise ValueError("failing_exit_codes cannot hold 0, which is a pass")
        return self

    def outputs_read(self) -> dict[str, str | None]:
        return {"findings.file": self.findings.file if self.findings else None}


GATE = SubjectTable("gate", Gate, "How `thrice ratchet` asks the tool's regression gate.")
