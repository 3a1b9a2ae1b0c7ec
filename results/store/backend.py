"""What a store needs from the place that holds it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Protocol

from thrice.results.errors import ThriceError


class MissingKeyError(ThriceError):
    pass


@dataclass(frozen=True, slots=True)
class Entry:
    key: str
    size: int
    modified: float
    """By the store's clock, which need not agree with ours."""


class Backend(Protocol):
    """Keys are relative and use `/`. A write is seen whole or not at all."""

    @property
    def location(self) -> str: ...

    def put(self, key: str, content: IO[bytes]) -> None: ...

    def create(self, key: str, content: bytes) -> bool:
        """Write unless the key exists, and say whether it was written."""

    def open(self, key: str) -> AbstractContextManager[IO[bytes]]:
        """Raises MissingKeyError."""

    def read(self, key: str) -> bytes:
        """All of it at once. Raises MissingKeyError."""

    def exists(self, key: str) -> bool: ...

    def entries(self, folder: str) -> Iterator[Entry]:
        """Everything below a folder, at any depth. "" is the top."""

    def folders(self, folder: str) -> list[str]: ...

    def delete(self, key: str) -> None: ...

    def drop_unfinished_writes(self) -> None:
        """Only safe while nothing else writes."""
