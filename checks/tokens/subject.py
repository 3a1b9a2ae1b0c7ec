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
    """The dotted path to a symbol's id, which is what `{symbol}` becomes."""
    kind: Trimmed
    """The dotted path to its kind."""
    probed: tuple[Trimmed, ...] = Field(min_length=1)
    """The kinds from which the most used symbols are taken."""
    also_sampled: tuple[Trimmed, ...] = ()
    """Further kinds, which are drawn only for the sample of ordinary symbols."""
    targets: Trimmed = "target"
    """The dotted path to the id that a fact refers to. `a[].b` reads each entry of a list."""


class Query(TomlTable):
    command: Command
    """The command. It must have `{symbol}`, and has `{limit}` if it takes one. The flags of
    `as_json`, `as_text` and `budget.off` replace `{flags}`, or else go last."""
    rows: Trimmed
    """The dotted path to the list of results, or to a table of such lists."""
    total: Trimmed
    """The dotted path to the number of results."""
    cut_short: Trimmed | None = None
    """The dotted path to a flag that says that the search stopped early, so that the total is too
    low."""
    file: Trimmed = "file"
    """The dotted path to a result's file."""
    line: Trimmed = "line"
    """The dotted path to a result's line."""
    distance: Trimmed = "distance"
    """The dotted path to a result's distance from the symbol."""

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
    """The flags that lift the budget."""
    shown: Pattern
    """A regular expression whose one group is the number of results in the text. Asked with that
    limit, the tool must list the same results."""


class Queries(TomlTable):
    symbols: Symbols
    """How to recognise a symbol among the facts. The subject also needs `[facts]`."""
    references: Query | None = None
    """How to ask for the uses of a symbol. At least one of the three queries is needed."""
    impact: Query | None = None
    """How to ask what depends on a symbol."""
    rename_plan: Query | None = Field(default=None, alias="rename-plan")
    """How to ask for the places that a rename must edit."""
    as_json: Command = ("--json",)
    """The flags that make a query print JSON."""
    as_text: tuple[str, ...] = ()
    """The flags that make it print the text that an agent reads."""
    budget: TextBudget | None = None
    """For a tool that shortens its text to a budget of tokens."""
    max_limit: PositiveInt | None = Field(default=None, strict=True)
    """The highest `{limit}` that the tool takes."""
    refusing_exit_codes: tuple[int, ...] = ()
    """The exit codes by which it declines a symbol. Any other but 0 is a crash."""
    instructions: tuple[Command, ...] = ()
    """Commands that print what an agent carries in every conversation, such as rules and tool
    schemas."""
    pip: tuple[Trimmed, ...] = ()
    """Packages that only these commands need."""

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not self.workflows:
            raise ValueError(f"needs a table for at least one of {', '.join(Workflow)}")
        if 0 in self.refusing_exit_codes:
            raise ValueError("refusing_exit_codes cannot hold 0, which means success")
        return self

    @property
    def limits(self) -> list[int]:
        return sorted({min(limit, self.max_limit or limit) for limit in LIMITS})

    @property
    def workflows(self) -> dict[Workflow, Query]:
        given = zip(Workflow, (self.references, self.impact, self.rename_plan), strict=True)
        return {workflow: query for workflow, query in given if query}


QUERIES = SubjectTable("queries", Queries, "How `thrice tokens` asks the tool about a symbol.")
