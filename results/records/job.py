"""What one job observed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum

from pydantic import ConfigDict

from thrice.results.records.base import Document, Record
from thrice.results.records.shape import NodeShape
from thrice.results.support.text import MIB

# Up to this RSS, a program's own code and libraries can be nearly all of its memory.
PROGRAM_RSS = 16 * MIB


class Status(StrEnum):
    OK = "ok"
    DRIFT = "drift"
    OUT_OF_MEMORY = "out_of_memory"
    OUT_OF_DISK = "out_of_disk"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    NO_OUTPUT = "no_output"
    SOURCE_UNAVAILABLE = "source_unavailable"
    UNPREPARED = "unprepared"
    NOT_COLD = "not_cold"
    INFRASTRUCTURE = "infrastructure"

    @property
    def is_our_failure(self) -> bool:
        return self in (
            Status.SOURCE_UNAVAILABLE,
            Status.UNPREPARED,
            Status.NOT_COLD,
            Status.INFRASTRUCTURE,
        )

    @property
    def ran_to_the_end(self) -> bool:
        return self in (Status.OK, Status.DRIFT)

    @property
    def is_subject_failure(self) -> bool:
        return self is not Status.OK and not self.is_our_failure


class RunKind(StrEnum):
    COLD = "cold"
    WARM = "warm"


class HeapMethod(StrEnum):
    """How a heap figure, or a part of one, was obtained."""

    MALLOC = "malloc"
    ANONYMOUS = "anonymous"
    GO = "go"
    JVM = "jvm"
    NODE = "node"
    DOTNET = "dotnet"
    REPORTED = "reported"


def are_alike(one: Sequence[HeapMethod], other: Sequence[HeapMethod]) -> bool:
    """Whether each figure's main method is among the other's. Lesser parts come and go."""
    return bool(one and other) and one[0] in other and other[0] in one


class Blob(Record):
    """Content in the store, named by the hash of its uncompressed bytes."""

    sha256: str
    size: int


class Output(Blob):
    name: str
    rewritten: bool
    """False when the run left an earlier file as it was."""
    parsed: Blob | None = None
    """What was read from it, as lines of JSON that are sorted by file."""
    in_order: Blob | None = None
    """The same lines in the tool's order, if the subject says that order counts."""

    @property
    def compared(self) -> Blob:
        """What must be the same in two runs that agree."""
        return self.in_order or self.parsed or self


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
    heap_methods: tuple[HeapMethod, ...] = ()
    """The one that gave the most comes first."""
    runtimes: tuple[HeapMethod, ...] = ()
    """Those with a garbage collector that the run was seen to use."""
    instructions: int | None = None
    partial_heap_bytes: int | None = None
    partial_allocations: int | None = None
    """Of a format 1 run that names no method: malloc's count, if it missed nearly everything."""
    rss_timeline: tuple[tuple[float, int], ...] = ()
    """Seconds since the start, and the highest RSS since the point before."""
    interference: Interference | None = None
    snapshot_id: str | None = None
    outputs: tuple[Output, ...] = ()
    stdout: Blob | None = None
    stderr: Blob | None = None

    def output(self, name: str) -> Output | None:
        return next((output for output in self.outputs if output.name == name), None)

    @property
    def result(self) -> tuple[object, ...]:
        """Equal for two runs that agree."""
        return self.snapshot_id, *(output.compared.sha256 for output in self.outputs)

    def blobs(self) -> Iterator[tuple[str, Blob]]:
        named: list[tuple[str, Blob]] = [(output.name, output) for output in self.outputs]
        named += [(f"parsed {it.name}", it.parsed) for it in self.outputs if it.parsed]
        named += [(f"ordered {it.name}", it.in_order) for it in self.outputs if it.in_order]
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
    change: str | None = None
    """The difference between two builds that was kept, if it was not a failure."""


class Unchecked(Record):
    """Why a job did not try its check."""

    reason: str
    applies: bool = True
    """False when the check means nothing for this repository, whatever the subject."""


class JobRecord(Document):
    """A check adds one key for its payload, which only that check reads."""

    model_config = ConfigDict(extra="allow")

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
    reused_from: str | None = None
    """The sweep that really ran it."""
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
    instructions_by_function: Blob | None = None
    shrunk: Shrunk | None = None
    unchecked: Unchecked | None = None

    @property
    def peak_heap_bytes(self) -> int | None:
        """The highest of all runs, since a warm run can peak above a cold one."""
        return _highest([run.peak_heap_bytes for run in self.runs])

    @property
    def heap_methods(self) -> tuple[HeapMethod, ...]:
        """Of the run with the highest heap."""
        if self.peak_heap_bytes is None:
            return ()
        return max(self.runs, key=lambda run: run.peak_heap_bytes or 0).heap_methods

    @property
    def has_runtime(self) -> bool:
        return any(run.runtimes for run in self.runs)

    @property
    def peak_rss_bytes(self) -> int | None:
        return max((run.peak_rss_bytes for run in self.runs), default=None)

    def allocations(self, kind: RunKind) -> int | None:
        return _highest([run.allocations for run in self.runs if run.kind is kind])

    def instructions(self, kind: RunKind) -> int | None:
        return _highest([run.instructions for run in self.runs if run.kind is kind])

    @property
    def lacks_a_count(self) -> bool:
        """Whether it was to count instructions, and for some run could not."""
        was_to = bool(self.node and self.node.shape.instructions) and self.status.ran_to_the_end
        return was_to and any(run.instructions is None for run in self.runs)

    @property
    def cold_runs_differ(self) -> bool:
        """Only a job of several rounds has more than one."""
        return len({it.result for it in self.runs if it.kind is RunKind.COLD and it.outputs}) > 1

    def blobs(self) -> Iterator[tuple[str, Blob]]:
        """Everything this record points to, each with a name for messages."""
        for run in (*self.runs, *self.trials):
            yield from run.blobs()
        if self.allocations_by_stack:
            yield "allocation profile", self.allocations_by_stack
        if self.instructions_by_function:
            yield "instruction profile", self.instructions_by_function
        if self.shrunk:
            yield "shrunk repository", self.shrunk.archive


def _highest(values: Sequence[int | None]) -> int | None:
    return None if not values or None in values else max(value or 0 for value in values)
