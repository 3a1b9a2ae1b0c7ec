"""The file of intended losses of facts, each with its reason."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from pydantic import PositiveInt, model_validator

from thrice.results.support.userfiles import TomlTable, Trimmed, read_file


class Acceptance(TomlTable):
    reason: Trimmed
    repo: Trimmed | None = None
    language: Trimmed | None = None
    kind: Trimmed | None = None
    at_most: PositiveInt | None = None
    """Of all the facts that went and match. Past it, none of them is accepted."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.repo or self.language or self.kind):
            raise ValueError("would accept every loss. Give a repo, a language or a kind")
        return self

    def matches(self, repo: str, language: str, kind: str) -> bool:
        pairs = ((repo, self.repo), (language, self.language), (kind, self.kind))
        return all(fnmatchcase(value, pattern or "*") for value, pattern in pairs)


class _AcceptedFile(TomlTable):
    accept: tuple[Acceptance, ...] = ()


def read_accepted(path: Path) -> Sequence[Acceptance]:
    return read_file(path, _AcceptedFile).accept
