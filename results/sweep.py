"""A sweep as it is stored: a plan written first, job records, and a manifest written last."""

from datetime import datetime
from enum import IntEnum, StrEnum

from thrice.results.architecture import Expectations
from thrice.results.contracts import Contracts
from thrice.results.coverage import Clusters
from thrice.results.facts import FactLayout
from thrice.results.model import Document, Record
from thrice.results.records import JobRecord
from thrice.results.shape import Conditions, RepoShape, Shape
from thrice.results.text import plural
from thrice.results.tokens import TokenSettings
from thrice.results.variance import Allowance, Study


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

    def is_same_build(self, other: "SubjectBuild") -> bool:
        systems = {self.system_packages, other.system_packages} - {None}
        return (self.key, self.packages) == (other.key, other.packages) and len(systems) < 2

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


class JobKind(StrEnum):
    THREE_RUNS = "three_runs"
    RATCHET = "ratchet"
    ARCH = "arch"
    COVERAGE = "coverage"
    TOKENS = "tokens"
    CONTRACTS = "contracts"
    VARIANCE = "variance"

    @property
    def command(self) -> str:
        """The command that runs nothing but jobs of this kind, and so can resume them."""
        return "sweep" if self is JobKind.THREE_RUNS else self.value

    @property
    def is_stored(self) -> bool:
        return self is not JobKind.CONTRACTS

    def counted(self, jobs: int) -> str:
        if self is JobKind.CONTRACTS:
            return plural(jobs, "job")
        if self is JobKind.COVERAGE:
            return plural(jobs, "cluster")
        if self is JobKind.VARIANCE:
            return plural(jobs, "trial")
        return plural(jobs, "repository", "repositories")


class Checks(Record):
    """What each job does: its kind, and what goes with that."""

    kind: JobKind = JobKind.THREE_RUNS
    vary: bool = False
    edits: bool = False
    rounds: int = 1
    profile: bool = False
    shrink_s: float | None = None
    language: str | None = None
    """The language of the ratchet's files, in place of each repository's main one."""
    contracts: Contracts | None = None
    expectations: Expectations | None = None
    clusters: Clusters | None = None
    """Whole, as the files were, so that a stored sweep is always graded the same."""
    tokens: TokenSettings | None = None
    study: Study | None = None
    allowance: Allowance | None = None


class Invocation(Record):
    """What was asked for, so that a resumed sweep needs no options."""

    corpus: str
    subject: str
    slots: int | None = None
    timeout_s: float
    disk_bytes: int | None = None
    probe: bool = True


class Plan(Document):
    id: str
    command: str = "sweep"
    started_at: datetime
    thrice_version: str
    invocation: Invocation
    subject: SubjectBuild
    conditions: Conditions
    checks: Checks = Checks()
    source_links: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    """For each repository that has one, a URL with {path} and {line} to fill in."""

    def runs_the_same_as(self, other: "Plan") -> bool:
        """Under another sandbox or base system, one recipe can install a different program."""
        ours, theirs = self.conditions, other.conditions
        same_system = (ours.sandbox, ours.base) == (theirs.sandbox, theirs.base)
        return same_system and self.subject.is_same_build(other.subject)

    @property
    def is_resumable(self) -> bool:
        return self.checks.kind.is_stored and self.command == self.checks.kind.command


class Manifest(Document):
    finished_at: datetime
    plan_sha256: str
    record_sha256: dict[str, str]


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
            error=not self.complete or any(r.status.is_our_failure for r in self.records),
        )

    def record(self, name: str) -> JobRecord | None:
        return next((record for record in self.records if record.name == name), None)

    def by_name(self) -> dict[str, JobRecord]:
        return {record.name: record for record in self.records}
