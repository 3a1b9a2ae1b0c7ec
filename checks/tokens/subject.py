"""The table of a subject file that says how to ask what an agent would ask."""

from typing import Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from thrice.checks.parts import SubjectTable
from thrice.checks.tokens.records import LIMITS, Workflow
from thrice.images.fields import Command, Pattern
from thrice.results.support.userfiles import TomlTable, Trimmed

FLAGS = "{flags}"


class Symbols(TomlTable):
    """Dotted paths into one fact. Its name, file and line are those of `[facts]`."""

    id: Trimmed = "id"
    kind: Trimmed
    probed: tuple[Trimmed, ...] = Field(min_length=1)
    also_sampled: tuple[Trimmed, ...] = ()
    targets: Trimmed = "target"


class Query(TomlTable):
    command: Command
    rows: Trimmed
    total: Trimmed
    cut_short: Trimmed | None = None
    file: Trimmed = "file"
    line: Trimmed = "line"
    distance: Trimmed = "distance"

    @field_validator("command")
    @classmethod
    def _names_the_symbol(cls, command: tuple[str, ...]) -> tuple[str, ...]:
        if not any("{symbol}" in word for word in command):
            raise ValueError("needs {symbol}, where the symbol's id goes")
        if any(FLAGS in word and word != FLAGS for word in command):
            raise ValueError(f"{FLAGS} stands for several words, so it must be a word of its own")
        return command


class TextBudget(TomlTable):
    """For a tool whose text keeps only the rows that a lower limit would keep."""

    off: Command
    shown: Pattern


class Queries(TomlTable):
    symbols: Symbols
    references: Query | None = None
    impact: Query | None = None
    rename_plan: Query | None = Field(default=None, alias="rename-plan")
    as_json: Command = ("--json",)
    as_text: tuple[str, ...] = ()
    budget: TextBudget | None = None
    max_limit: PositiveInt | None = Field(default=None, strict=True)
    refusing_exit_codes: tuple[int, ...] = ()
    instructions: tuple[Command, ...] = ()
    pip: tuple[Trimmed, ...] = ()

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not self.workflows:
            raise ValueError(f"needs a table for at least one of {', '.join(Workflow)}")
        if 0 in self.refusing_exit_codes:
            raise ValueError("refusing_exit_codes cannot hold 0, which is an answer")
        return self

    @property
    def limits(self) -> list[int]:
        return sorted({min(limit, self.max_limit or limit) for limit in LIMITS})

    @property
    def workflows(self) -> dict[Workflow, Query]:
        given = zip(Workflow, (self.references, self.impact, self.rename_plan), strict=True)
        return {workflow: query for workflow, query in given if query}


QUERIES = SubjectTable("queries", Queries)
