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
    output: Dollars

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


class Pick(TomlTable):
    """Values in lines of JSON. With `within`, each entry of that list stands for a line."""

    within: Trimmed | None = None
    where: dict[str, Trimmed] = Field(default_factory=dict)
    value: Trimmed


def _of_type(kind: str, value: str) -> Pick:
    return Pick(where={"type": kind}, value=value)


class TranscriptLayout(TomlTable):
    """The defaults are what the built-in agent prints."""

    said: Pick = _of_type("said", "text")
    calls: Pick = _of_type("call", "tool")
    results: Pick = _of_type("result", "text")
    turns: Pick = _of_type("turn", "type")
    input_tokens: Pick = _of_type("turn", "input_tokens")
    output_tokens: Pick = _of_type("turn", "output_tokens")
    cost: Pick = _of_type("turn", "cost")


class AgentFile(TomlTable):
    name: Name
    reads: Name
    """Whose files it reads, by the name that a subject's `offer.agents` has for them."""
    command: tuple[str, ...] = Field(min_length=1)
    without_search: tuple[str, ...] = ()
    search_tools: tuple[Trimmed, ...] = ()
    files: tuple[Trimmed, ...] = ()
    pip: tuple[Trimmed, ...] = ()
    apt: tuple[Trimmed, ...] = ()
    build: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    key_env: tuple[Variable, ...] = ()
    """Names only. A job reads the values from the environment of its node."""
    price: Price | None = None
    estimate: Dollars | None = None
    transcript: TranscriptLayout = TranscriptLayout()

    @model_validator(mode="after")
    def _can_be_asked_and_paid(self) -> Self:
        if not any(PROMPT in word for word in self.command):
            raise ValueError(f"command needs {PROMPT}, where the question goes")
        if self.price is None and self.estimate is None:
            raise ValueError("needs price or estimate, or no budget can be kept")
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
