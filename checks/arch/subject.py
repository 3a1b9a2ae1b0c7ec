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
    """The dotted path to the name of an entry's architecture."""
    match: Pattern | None = None
    """A regular expression whose one group finds the name in the text at `label`. Entries that do
    not match are skipped."""

    @model_validator(mode="after")
    def _match_needs_a_label(self) -> Self:
        if self.match and not self.label:
            raise ValueError("match needs label, the path to the text that it searches")
        return self


class NamedListing(LabelledListing):
    label: Trimmed
    """The dotted path to the name of an entry's architecture."""
    order: Trimmed | None = None
    """The dotted path to its layers, or tiers of layers, outermost first."""
    levels: Trimmed | None = None
    """In place of `order`: the dotted path to a table of layers and numbers, in which the highest
    is outermost. With neither key, the order is not graded."""

    @model_validator(mode="after")
    def _one_way_to_the_order(self) -> Self:
        if self.order and self.levels:
            raise ValueError("give order or levels, not both")
        return self


class ArchitectureQuestion(CheckTable):
    command: Command | None = None
    """A command that prints the answer as one JSON document. It runs after `index.command`."""
    file: InnerPath | None = None
    """In place of `command`: the one of `index.outputs` that holds the answer."""
    named: NamedListing
    """Where the answer lists the architectures."""
    violations: LabelledListing | None = None
    """Where it lists the violations. Without this they are not graded."""

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if bool(self.command) == bool(self.file):
            raise ValueError("needs either command, which prints JSON, or file, an output")
        return self

    def outputs_read(self) -> dict[str, str | None]:
        return {"file": self.file}


ARCHITECTURE_QUESTION = SubjectTable(
    "architecture",
    ArchitectureQuestion,
    "How `thrice arch` asks which architectures the tool finds.",
)
