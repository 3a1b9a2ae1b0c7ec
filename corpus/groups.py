"""The repositories that one job holds: one alone, or those of a cluster of services."""

from collections.abc import Sequence

from thrice.corpus.files import Repo
from thrice.results.records.base import Record
from thrice.results.support.disk import sha256_of


class Group(Record):
    name: str
    repos: tuple[Repo, ...]

    @property
    def pin(self) -> str:
        """Of all that the entries say, whatever the subject. A job's own pin has less."""
        return joined_pin([repo.pin + _own_keys(repo) for repo in self.repos])

    @property
    def memory(self) -> int:
        """The most that any of them asks for, or 0."""
        return max((repo.memory or 0 for repo in self.repos), default=0)

    @property
    def timeout(self) -> float:
        return sum(repo.timeout or 0 for repo in self.repos)


def _own_keys(repo: Repo) -> str:
    keys = (repo.paths, repo.args, repo.dependencies, repo.setup)
    return f"+project:{sha256_of(ascii(keys).encode())[:16]}" if any(keys) else ""


def joined_pin(pins: Sequence[str]) -> str:
    return " ".join(pins)
