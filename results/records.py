"""What one job observed."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from thrice.results.architecture import Architectures
from thrice.results.conduct import Conduct
from thrice.results.coverage import Coverage
from thrice.results.model import Document, Record
from thrice.results.ratchet import Ratchet
from thrice.results.shape import NodeShape
from thrice.results.tokens import TokenCosts
from thrice.results.variance import Conversation


class Status(StrEnum):
    OK = "ok"
    DRIFT = "drift"
    OUT_OF_MEMORY = "out_of_memory"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    NO_OUTPUT = "no_output"
    SOURCE_UNAVAILABLE = "source_unavailable"
    INFRASTRUCTURE = "infrastructure"

    @property
    def is_our_failure(self) -> bool:
        return self in (Status.SOURCE_UNAVAILABLE, Status.INFRASTRUCTURE)

    @property
    def is_subject_failure(self) -> bool:
        return self is not Status.OK and not self.is_our_failure


class RunKind(StrEnum):
    COLD = "cold"
    WARM = "warm"


class Blob(Record):
    """Content in the store, named by the hash of its uncompressed bytes."""

    sha256: str
    size: int


class Output(Blob):
    name: str
    rewritten: bool
    """False when the run left an earlier file as it was."""


class Interference(Record):
    """What else happened on the slot's CPUs during a run."""

    outside_cpu_s: float
    stolen_s: float
    throttled: bool


class Run(Record):
    kind: RunKind
    label: str
    round: int = 1
    exit_code: int
    """Negative for a signal."""
    wall_s: float
    cpu_s: float
    peak_rss_bytes: int
    peak_heap_bytes: int | None
    allocations: int | None
    rss_timeline: tuple[tuple[float, int], ...] = ()
    """Seconds since the start, and the highest RSS since the point before."""
    interference: Interference | None = None
    snapshot_id: str | None = None
    outputs: tuple[Output, ...] = ()
    stdout: Blob | None = None
    stderr: Blob | None = None

    def output(self, name: str) -> Output | None:
        return next((output for output in self.outputs if output.name == name), None)

    def blobs(self) -> Iterator[tuple[str, Blob]]:
        named = [(output.name, output) for output in self.outputs]
        for name, blob in (*named, ("stdout", self.stdout), ("stderr", self.stderr)):
            if blob:
                yield f"{name} of the {self.label} run", blob


class Cause(StrEnum):
    """What was different between two runs that should have agreed."""

    CACHE = "cold_against_warm"
    REPETITION = "warm_against_warm"
    NOTHING = "cold_against_cold"
    SWEEPS = "sweep_against_sweep"
    PATH = "path"
    HASH_SEED = "hash_seed"
    LOCALE = "locale"
    TIME_ZONE = "time_zone"
    FILE_TIMES = "file_times"
    CREATION_ORDER = "creation_order"
    VARIATIONS = "combined_variations"
    EDIT = "edit"
    RENAME = "rename"
    DELETE = "delete"
    CHANGES = "combined_changes"


class Drift(Record):
    """One output, or the snapshot id, differing between two runs."""

    cause: Cause
    first: str
    second: str
    output: str
    order_only: bool = False
    removed: int = 0
    added: int = 0
    removed_lines: tuple[str, ...] = ()
    added_lines: tuple[str, ...] = ()
    """The first few of each. When only the order differs, the first line out of place."""
    changed_files: tuple[str, ...] = ()


class Node(Record):
    name: str
    cpus: tuple[int, ...]
    shape: NodeShape
    throttled: bool = False
    outside_load: bool = False


class Shrunk(Record):
    """The fewest files found that still fail the same way."""

    files: tuple[str, ...]
    files_before: int
    attempts: int
    minimal: bool
    """False when the budget ran out before every file was shown to be needed."""
    archive: Blob


class Unchecked(Record):
    """Why a job did not try its check."""

    reason: str
    applies: bool = True
    """False when the check means nothing for this repository, whatever the subject."""


class JobRecord(Document):
    name: str
    status: Status
    reason: str | None = None
    pin: str
    missing_files: tuple[str, ...] = ()
    build: str | None = None
    """The id of the image that really ran, or the build's key in a process sandbox."""
    node: Node | None = None
    started_at: datetime
    duration_s: float = 0.0
    attempts: int = 1
    facts: int | None = None
    fact_counts: dict[str, dict[str, int]] = {}  # noqa: RUF012 - pydantic copies defaults
    """Language, then kind."""
    runs: tuple[Run, ...] = ()
    trials: tuple[Run, ...] = ()
    """Further runs: in a varied environment, on a changed tree, or of another command.

    Their figures are never graded.
    """
    drift: tuple[Drift, ...] = ()
    notes: tuple[str, ...] = ()
    allocations_by_stack: Blob | None = None
    shrunk: Shrunk | None = None
    unchecked: Unchecked | None = None
    ratchet: Ratchet | None = None
    architectures: Architectures | None = None
    coverage: Coverage | None = None
    tokens: TokenCosts | None = None
    conduct: Conduct | None = None
    conversation: Conversation | None = None

    @property
    def peak_heap_bytes(self) -> int | None:
        """The highest of all runs, since a warm run can peak above a cold one."""
        peaks = [run.peak_heap_bytes for run in self.runs]
        return None if not peaks or None in peaks else max(peak or 0 for peak in peaks)

    @property
    def peak_rss_bytes(self) -> int | None:
        return max((run.peak_rss_bytes for run in self.runs), default=None)

    def allocations(self, kind: RunKind) -> int | None:
        counts = [run.allocations for run in self.runs if run.kind is kind]
        return None if not counts or None in counts else max(count or 0 for count in counts)

    def blobs(self) -> Iterator[tuple[str, Blob]]:
        """Everything this record points to, each with a name for messages."""
        for run in (*self.runs, *self.trials):
            yield from run.blobs()
        if self.allocations_by_stack:
            yield "allocation profile", self.allocations_by_stack
        if self.shrunk:
            yield "shrunk repository", self.shrunk.archive
