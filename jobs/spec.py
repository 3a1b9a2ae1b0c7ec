"""What a job is told, and what it says back."""

from dataclasses import dataclass
from pathlib import Path

from thrice.corpus.groups import Group
from thrice.images.build import Build
from thrice.results.records import JobRecord
from thrice.results.sweep import Checks, JobKind


@dataclass(frozen=True, kw_only=True)
class Side:
    """A build and the sweep that its record goes to. An A/B job has two."""

    sweep_id: str
    build: Build


@dataclass(frozen=True, kw_only=True)
class JobSpec:
    group: Group
    sides: tuple[Side, ...]
    memory_bytes: int
    disk_bytes: int
    cpus: int
    timeout_s: float
    checks: Checks
    sweep_memory_bytes: int
    """The sweep's own slot, which decides how many a node has. A repository may get more."""
    slots: int | None
    mirrors: dict[str, str]
    shipped: Path | None = None

    @property
    def name(self) -> str:
        return self.group.name

    @property
    def network(self) -> str | None:
        """Only an agent's trial has one, and only if the user named it."""
        allowance = self.checks.allowance
        return allowance.network if allowance and self.checks.kind is JobKind.VARIANCE else None


@dataclass(frozen=True, kw_only=True)
class Step:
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


Message = Step | Chunk | Result
