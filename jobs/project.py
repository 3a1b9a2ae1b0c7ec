"""What a corpus entry adds to the subject's command, and to its copy of the repository."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Project:
    paths: tuple[str, ...] = (".",)
    args: tuple[str, ...] = ()
    python: str = "python3"

    def expanded(self, command: Sequence[str]) -> list[str]:
        """`{paths}` and `{args}` stand for several words each."""
        lists = {"{paths}": self.paths, "{args}": self.args}
        return [it for word in command for it in lists.get(word, (word,))]
