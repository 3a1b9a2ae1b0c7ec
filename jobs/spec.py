"""What a job is told, and what it says back."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from thrice.corpus.groups import Group
from thrice.images.build import Build
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Invocation


@dataclass(frozen=True, kw_only=True)
class Side:
    """A build and the sweep that its record goes to. An A/B job has two."""

    sweep_id: str
    build: Build

    @property
    def letter(self) -> str:
        """A or B, where there are two."""
        return self.sweep_id[-1].upper()


OpenWorkspace = Callable[[Side, Observed, str], AbstractContextManager[Workspace]]
"""Opens a new sandbox for a side. The text goes in front of the job's progress messages."""


class Task(Protocol):
    """What a job does with its slot. Every check is one."""

    @property
    def network(self) -> str | None: ...

    def for_counting(self) -> "Task | None": ...

    def observe(self, sides: Sequence[Side], open_workspace: OpenWorkspace) -> list[Observed]: ...


@dataclass(frozen=True, kw_only=True)
class JobSpec:
    group: Group
    sides: tuple[Side, ...]
    label: str
    """Its name in progress messages, which tells it from the other jobs."""
    task: Task
    invocation: Invocation
    mirrors: dict[str, str]
    shipped: Path | None = None

    @property
    def name(self) -> str:
        return self.group.name

    @property
    def cpus(self) -> int:
        return self.invocation.cpus

    @property
    def memory_bytes(self) -> int:
        """A repository may ask for more than the sweep's slot, and for more time."""
        return max(self.invocation.memory_bytes, self.group.memory)

    @property
    def timeout_s(self) -> float:
        return max(self.invocation.timeout_s, self.group.timeout)


@dataclass(frozen=True, kw_only=True)
class Activity:
    slot: str | None
    doing: str


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A piece of a compressed blob. Pieces come in order, and before the record that needs them."""

    sha256: str
    data: bytes


@dataclass(frozen=True, kw_only=True)
class Result:
    sweep_id: str
    record: JobRecord


Message = Activity | Chunk | Result
