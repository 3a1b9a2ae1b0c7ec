"""Agent files: how to run a coding agent, and how to read what it prints."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from thrice.results.support.userfiles import Name, TomlTable, Trimmed

PROMPT, FILES = "{prompt}", "{files}"
# What a trial is taken to use before any has run: about ten turns with a growing context.
ASSUMED_INPUT_TOKENS, ASSUMED_OUTPUT_TOKENS = 100_000, 2_000
_NAMED_LIKE_A_KEY = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)


def _variable(name: str) -> str:
    # The value is not shown, since it may be the key itself.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("should name an environment variable, such as MY_KEY, and not hold a key")
    return name


Dollars = Annotated[float, Field(strict=True, ge=0)]
Variable = Annotated[Trimmed, AfterValidator(_variable)]


class Price(TomlTable):
    """Dollars for a million tokens."""

    input: Dollars
    """Dollars for a million input tokens."""
    output: Dollars
    """Dollars for a million output tokens."""

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


class Pick(TomlTable):
    """Values in lines of JSON. With `within`, each entry of that list stands for a line."""

    within: Trimmed | None = None
    """The dotted path to a list whose entries are looked at in place of the whole object."""
    where: dict[str, Trimmed] = Field(default_factory=dict)
    """Keeps only the objects that have these values."""
    value: Trimmed
    """The dotted path to the value. Numbers are added up."""


def _of_type(kind: str, value: str) -> Pick:
    return Pick(where={"type": kind}, value=value)


class TranscriptLayout(TomlTable):
    """The defaults are what the built-in agent prints."""

    said: Pick = _of_type("said", "text")
    """The agent's messages."""
    calls: Pick = _of_type("call", "tool")
    """The names of the tools that it called."""
    results: Pick = _of_type("result", "text")
    """What those tools returned. The built-in agent's folder listings do not count."""
    turns: Pick = _of_type("turn", "type")
    """The number of turns. If the values are not numbers, the matches are counted."""
    input_tokens: Pick = _of_type("turn", "input_tokens")
    """The tokens that it read."""
    output_tokens: Pick = _of_type("turn", "output_tokens")
    """The tokens that it wrote."""
    cost: Pick = _of_type("turn", "cost")
    """What it cost, in dollars. If there is no such value, the tokens are multiplied by `price`."""


class AgentFile(TomlTable):
    name: Name
    """The agent's name in reports."""
    reads: Name
    """Whose settings files it reads: a key of `offer.agents` in the subject file."""
    command: tuple[str, ...] = Field(min_length=1)
    """The command, with `{prompt}` for the question. It runs in the repository with a home of its
    own, and must not stop to ask for permission."""
    without_search: tuple[str, ...] = ()
    """Arguments that take text search away, for the `graph-only` arm. Without them that arm is
    unsupported."""
    search_tools: tuple[Trimmed, ...] = ()
    """The tools that it must not call in that arm."""
    files: tuple[Trimmed, ...] = ()
    """Text files, relative to this one, that are copied to `{files}` and stored with the sweep."""
    pip: tuple[Trimmed, ...] = ()
    """Requirements that install the agent in the subject's image."""
    apt: tuple[Trimmed, ...] = ()
    """Debian packages that it needs."""
    build: tuple[str, ...] = ()
    """Shell commands that install it."""
    env: dict[str, str] = Field(default_factory=dict)
    """Environment variables. They are stored with the sweep, so they must hold no secret."""
    key_env: tuple[Variable, ...] = ()
    """The names of variables that hold keys. A job reads their values on the machine that it runs
    on."""
    price: Price | None = None
    """What the model costs. Either this or `estimate` is needed."""
    estimate: Dollars | None = None
    """The dollars that one trial is expected to cost."""
    transcript: TranscriptLayout = TranscriptLayout()
    """How to pick values from the JSON that the agent prints, which is one object on each line or
    one in all. The defaults read the built-in agent's lines."""

    @model_validator(mode="after")
    def _can_be_asked_and_paid(self) -> Self:
        if not any(PROMPT in word for word in self.command):
            raise ValueError(f"command needs {PROMPT}, where the question goes")
        if self.price is None and self.estimate is None:
            raise ValueError("needs price or estimate, so that thrice can keep to the budget")
        for name in self.env:
            if name in self.key_env or _NAMED_LIKE_A_KEY.search(name):
                raise ValueError(f"env is stored with the sweep. Name {name} in key_env instead")
        return self

    @property
    def trial_estimate(self) -> float:
        if self.estimate is not None:
            return self.estimate
        assert self.price
        return self.price.of(ASSUMED_INPUT_TOKENS, ASSUMED_OUTPUT_TOKENS)


class Agent(AgentFile):
    """With the text of its files, so that a resumed sweep runs the very same agent."""

    sources: dict[str, str] = Field(default_factory=dict)
    model: str | None = None
    """Only the built-in agent has one."""

    @property
    def label(self) -> str:
        return f"{self.name}, with {self.model}" if self.model else self.name
