"""A sweep as it is stored: a plan written first, job records, and a manifest written last."""

from datetime import datetime
from enum import IntEnum
from typing import Any

from pydantic import ConfigDict, model_validator

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.facts import FactLayout
from thrice.results.records.accepted import Rules
from thrice.results.records.base import Document, Record
from thrice.results.records.changes import Change
from thrice.results.records.job import JobRecord, Status
from thrice.results.records.shape import Conditions, RepoShape, Shape
from thrice.results.support.text import GIB

THREE_RUNS = "three_runs"
DEFAULT_DISK = 32 * GIB


class ExitCode(IntEnum):
    PASS = 0
    FAILED = 1
    ERROR = 2
    NOT_COMPARABLE = 3

    @classmethod
    def of(cls, *, failed: bool, error: bool = False, not_comparable: bool = False) -> "ExitCode":
        if failed:
            return cls.FAILED
        return cls.ERROR if error else cls.NOT_COMPARABLE if not_comparable else cls.PASS


class SubjectBuild(Record):
    name: str
    version: str | None = None
    key: str
    """A hash of everything that the user chose: the subject file, its files, its packages."""
    image: str | None = None
    packages: tuple[str, ...] = ()
    system_packages: tuple[str, ...] | None = None
    """The versions that `apt` got, and the id of `image`. None where they were not recorded."""
    facts: FactLayout | None = None
    """Its `[facts]` or `[diagnostics]` table."""
    output_kind: OutputKind = OutputKind.FACTS

    def is_same_build(self, other: "SubjectBuild") -> bool:
        systems = {self.system_packages, other.system_packages} - {None}
        return (self.key, self.packages) == (other.key, other.packages) and len(systems) < 2

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


class RunOptions(Record):
    """The options of an ordinary sweep, whose jobs make a cold run and two warm ones."""

    vary: bool = False
    edits: bool = False
    rounds: int = 1
    profile: bool = False
    shrink_s: float | None = None
    shrink_to: dict[Change, str] | None = None
    """In place of a failure, the kinds of change from the first of two builds to keep."""


class CheckChoice(Record):
    """The check that a sweep's jobs run. The other keys are its options, which only it reads.

    Files among them are stored whole, so that a sweep is always graded the same.
    """

    model_config = ConfigDict(extra="allow")

    kind: str = THREE_RUNS


class Invocation(Record):
    """What was asked for. It is all that a resumed sweep needs."""

    corpus: str
    subject: str
    memory_bytes: int
    cpus: int
    sandbox: str
    slots: int | None = None
    timeout_s: float
    disk_bytes: int = DEFAULT_DISK
    probe: bool = True
    instructions: bool = False


class Plan(Document):
    id: str
    command: str = "sweep"
    started_at: datetime
    thrice_version: str
    invocation: Invocation
    subject: SubjectBuild
    conditions: Conditions
    checks: CheckChoice = CheckChoice()
    rules: Rules | None = None
    """For a side of a diff, what the two sides were judged by."""
    source_links: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    """For each repository that has one, a URL with {path} and {line} to fill in."""
    origins: dict[str, dict[str, str]] = {}  # noqa: RUF012 - pydantic copies defaults
    """For each repository, the keys of its corpus entry that say where its content is."""
    lacking_checks: tuple[str, ...] | None = None
    """The kinds of check that the subject file has no table for. None if it was not recorded."""

    def runs_the_same_as(self, other: "Plan") -> bool:
        """Under another sandbox or base system, one recipe can install a different program."""
        ours, theirs = self.conditions, other.conditions
        same_system = (ours.sandbox, ours.base) == (theirs.sandbox, theirs.base)
        return same_system and self.subject.is_same_build(other.subject)

    @property
    def run_options(self) -> RunOptions | None:
        """None for a check that does not make the three runs, and so measures nothing."""
        is_measured = self.checks.kind == THREE_RUNS
        return RunOptions.model_validate(dict(self.checks)) if is_measured else None

    @property
    def rounds(self) -> int:
        return self.run_options.rounds if self.run_options else 1

    @model_validator(mode="before")
    @classmethod
    def _whole_invocation(cls, data: Any) -> Any:
        """A plan of format 1 may have the slot and the sandbox only among its conditions."""
        if isinstance(data, dict) and isinstance(asked := data.get("invocation"), dict):
            shape = dict(data["conditions"])
            shared = {key: shape[key] for key in ("memory_bytes", "cpus", "sandbox")}
            return data | {"invocation": shared | asked}
        return data


class Summary(Record):
    """As much of a sweep as a list of them shows."""

    command: str
    check: str
    started_at: datetime
    subject: str
    shape: str
    repos: int
    statuses: dict[Status, int]


class Manifest(Document):
    finished_at: datetime
    plan_sha256: str
    record_sha256: dict[str, str]
    record_bytes: int | None = None
    summary: Summary | None = None
    """With the size of all the records, it spares a list reading them. Earlier ones lack both."""


class Sweep(Record):
    plan: Plan
    records: tuple[JobRecord, ...]
    finished_at: datetime | None = None

    @property
    def id(self) -> str:
        return self.plan.id

    @property
    def complete(self) -> bool:
        return self.finished_at is not None

    @property
    def pending(self) -> list[str]:
        done = {record.name for record in self.records}
        return [name for name in self.plan.conditions.repos if name not in done]

    @property
    def shape(self) -> Shape:
        """The plan's conditions, with what only the jobs could see: nodes and missing files."""
        repos = dict(self.plan.conditions.repos)
        for record in self.records:
            repos[record.name] = RepoShape(
                pin=record.pin, memory_bytes=repos[record.name].memory_bytes
            )
        nodes = {record.node.shape for record in self.records if record.node}
        node = nodes.pop() if len(nodes) == 1 else None
        return Shape(**{**dict(self.plan.conditions), "repos": repos}, node=node)

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.of(
            failed=any(record.status.is_subject_failure for record in self.records),
            error=not self.complete
            or any(it.status.is_our_failure or it.lacks_a_count for it in self.records),
        )

    def record(self, name: str) -> JobRecord | None:
        return next((record for record in self.records if record.name == name), None)

    def by_name(self) -> dict[str, JobRecord]:
        return {record.name: record for record in self.records}
