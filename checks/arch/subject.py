"""The table of a subject file that says how to ask which architectures a tool finds."""

from typing import Self

from pydantic import model_validator

from thrice.checks.answers import Listing
from thrice.checks.parts import SubjectTable
from thrice.images.fields import Command, InnerPath, Pattern
from thrice.images.subject import CheckTable
from thrice.results.support.userfiles import Trimmed


class LabelledListing(Listing):
    label: Trimmed | None = None
    match: Pattern | None = None

    @model_validator(mode="after")
    def _match_needs_a_label(self) -> Self:
        if self.match and not self.label:
            raise ValueError("match needs label, the path to the text that it searches")
        return self


class NamedListing(LabelledListing):
    label: Trimmed
    order: Trimmed | None = None
    levels: Trimmed | None = None

    @model_validator(mode="after")
    def _one_way_to_the_order(self) -> Self:
        if self.order and self.levels:
            raise ValueError("give order or levels, not both")
        return self


class ArchitectureQuestion(CheckTable):
    command: Command | None = None
    file: InnerPath | None = None
    named: NamedListing
    violations: LabelledListing | None = None

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if bool(self.command) == bool(self.file):
            raise ValueError("needs either command, which prints JSON, or file, an output")
        return self

    def outputs_read(self) -> dict[str, str | None]:
        return {"file": self.file}


ARCHITECTURE_QUESTION = SubjectTable("architecture", ArchitectureQuestion)
