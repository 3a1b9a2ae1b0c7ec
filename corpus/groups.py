"""The repositories that one job holds: one alone, or those of a cluster of services."""

from collections.abc import Sequence

from thrice.corpus.files import Repo
from thrice.results.records.base import Record


class Group(Record):
    name: str
    repos: tuple[Repo, ...]

    @property
    def pin(self) -> str:
        return joined_pin([repo.pin for repo in self.repos])

    @property
    def memory(self) -> int:
        """The most that any of them asks for, or 0."""
        return max((repo.memory or 0 for repo in self.repos), default=0)

    @property
    def timeout(self) -> float:
        return sum(repo.timeout or 0 for repo in self.repos)


def joined_pin(pins: Sequence[str]) -> str:
    return " ".join(pins)
