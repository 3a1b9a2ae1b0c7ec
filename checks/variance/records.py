"""A study of whether a graph helps an agent: its questions, its arms, and one conversation."""

import posixpath
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from thrice.checks.parts import Payload
from thrice.checks.variance.agents import Agent
from thrice.results.records.base import Record
from thrice.results.support.disk import sha256_of
from thrice.results.support.userfiles import Name, TomlTable, Trimmed, read_file, require_distinct

ANSWER_MARK = "FILES:"
SHIPPED_QUESTIONS = Path(__file__).with_name("questions.toml")


class Arm(StrEnum):
    """How the graph is offered. All but the first have its MCP server attached."""

    NONE = "none"
    MCP = "mcp"
    RULES = "rules"
    HOOKS = "hooks"
    INSTRUCTION = "instruction"
    GRAPH_ONLY = "graph-only"


def _in_the_repository(path: str) -> str:
    normal = posixpath.normpath(path.replace("\\", "/"))
    if normal.split("/")[0] in ("", ".", ".."):
        raise ValueError(f'"{path}" should be a file\'s path from the root of the repository')
    return normal


class Question(TomlTable):
    name: Name
    """The name of the question."""
    repo: Name
    """The repository of the corpus that it is about."""
    ask: Trimmed
    """The question. Its answer must be a list of files."""
    key: tuple[Annotated[Trimmed, AfterValidator(_in_the_repository)], ...] = Field(min_length=1)
    """The right answer, as paths from the root of the repository. It never enters a sandbox."""
    method: Trimmed
    """How the right answer was found."""
    sha256: Trimmed | None = None
    """The SHA-256 of the key's sorted paths, each followed by a newline. If this is set, a changed
    key is refused."""

    @model_validator(mode="after")
    def _key_is_as_hashed(self) -> Self:
        require_distinct("file", self.key)
        if self.sha256 and self.sha256.lower() != self.key_sha256:
            raise ValueError(
                f"the key has changed since it was hashed: its sha256 is now {self.key_sha256}"
            )
        return self

    @property
    def key_sha256(self) -> str:
        return sha256_of("".join(f"{path}\n" for path in sorted(self.key)).encode())


class Questions(TomlTable):
    question: tuple[Question, ...] = Field(min_length=1)
    """One table for each question."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        require_distinct("question", (it.name for it in self.question))
        return self


class Trial(Record):
    question: Question
    arm: Arm
    number: int

    @property
    def name(self) -> str:
        return f"{self.question.name}.{self.arm}.{self.number}"


class Study(Record):
    questions: tuple[Question, ...]
    arms: tuple[Arm, ...]
    trials: int
    agent: Agent

    def all_trials(self) -> list[Trial]:
        """Round by round, so that a study that stops early has its arms equally filled."""
        return [
            Trial(question=question, arm=arm, number=number)
            for number in range(1, self.trials + 1)
            for question in self.questions
            for arm in self.arms
        ]

    def trial(self, name: str) -> Trial:
        asked, arm, number = name.rsplit(".", 2)
        question = next(it for it in self.questions if it.name == asked)
        return Trial(question=question, arm=Arm(arm), number=int(number))


class Allowance(Record):
    """What one invocation lets its trials use. A resumed sweep is given its own."""

    budget: float
    """In dollars, for the whole sweep."""
    network: str


class Conversation(Record):
    answer: str = ""
    """The end of the agent's last message."""
    turns: int = 0
    calls: dict[str, int] = {}  # noqa: RUF012 - pydantic copies defaults
    graph_calls: int = 0
    seen: tuple[str, ...] = ()
    """The files of the key that a tool call or its result named."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    canary_repeated: bool | None = None
    hook_fired: bool | None = None
    server_attached: bool | None = None
    """Each is None in the arms that have no such thing."""
    failure: str | None = None
    """Why the agent did not come to its end."""


CONVERSATION = Payload("conversation", Conversation)


def load_questions(path: Path | None = None) -> tuple[Question, ...]:
    return read_file(path or SHIPPED_QUESTIONS, Questions).question
