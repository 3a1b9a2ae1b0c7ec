"""One job on one node: get its sources, lease a slot, run, and hand over the results."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

import docker

from thrice.corpus.files import Repo
from thrice.corpus.groups import joined_pin
from thrice.corpus.sources import Source, open_source
from thrice.corpus.tree import SourceError, list_tree
from thrice.images.build import Build
from thrice.jobs.container import open_container
from thrice.jobs.counting import SLOWDOWN, add_counts, memory_to_count_in
from thrice.jobs.cpus import capacity
from thrice.jobs.errors import PreparationError, SandboxLostError, UnfitNodeError
from thrice.jobs.leases import lease, turn
from thrice.jobs.observed import Observed
from thrice.jobs.prepared import Prepared, setup_mark
from thrice.jobs.preparing import Keeper, Preparation
from thrice.jobs.process import open_process
from thrice.jobs.project import Project, fitted, planned_pin, project_mark, require_paths
from thrice.jobs.sandbox import Counting, Sandbox
from thrice.jobs.slot import Slot
from thrice.jobs.spec import Activity, Chunk, JobSpec, Message, Result, Side
from thrice.jobs.tree import Tree
from thrice.jobs.workspace import Workspace
from thrice.results.records.blobs import BlobFolder, chunks_of
from thrice.results.records.job import JobRecord, Node, Run, Status
from thrice.results.records.shape import CountMethod, NodeShape
from thrice.results.support.cache import scratch_folder
from thrice.results.support.text import GIB, MIB, format_size, plural

TRAVEL_CHUNK = 2 * MIB
# Disturbances below this share of a job's time, or this many seconds, are ordinary noise.
NOTICEABLE_SHARE, NOTICEABLE_S = 0.1, 0.5
# A slot is sized for the subject, and pip alone may need more.
LEAST_TO_PREPARE = GIB

Say = Callable[[Message], None]


def run_job(
    spec: JobSpec, engine: docker.DockerClient | None, say: Say, keeper: Keeper | None = None
) -> None:
    """Ends with one Result per side. Pins the calling thread, so give it one of its own."""
    started_at = datetime.now(UTC)
    with ExitStack() as held:
        say(Activity(slot=None, doing="fetching"))
        sources = []
        for repo in spec.group.repos:
            try:
                sources.append(held.enter_context(open_source(repo, spec.mirrors, spec.shipped)))
            except SourceError as error:
                reason = str(error) if repo.name == spec.name else f"{repo.name}: {error}"
                for result in unrun(spec, Status.SOURCE_UNAVAILABLE, reason):
                    say(result)
                return
        blobs = BlobFolder(held.enter_context(scratch_folder()))
        with _leased(spec, engine, say) as (slot, slots):
            trees = [
                Tree(
                    name=repo.name,
                    files=list_tree(source.tar),
                    tar=held.enter_context(source.tar.open("rb")).fileno(),
                )
                for repo, source in zip(spec.group.repos, sources, strict=True)
            ]
            job = _Job(spec, engine, sources, trees, slot, slots, blobs, say)
            try:
                for side in spec.sides:
                    job.prepare(side, keeper, held)
            except PreparationError as error:
                for result in unrun(spec, Status.UNPREPARED, str(error)):
                    say(result)
                return
            start = time.monotonic()
            observations = job.observe()
            records = [
                job.record(side, observed, started_at, time.monotonic() - start)
                for side, observed in zip(spec.sides, observations, strict=True)
            ]
        for blob in {blob.sha256: blob for r in records for _, blob in r.blobs()}.values():
            with blobs.open_compressed(blob) as stream:
                for data in chunks_of(stream, TRAVEL_CHUNK):
                    say(Chunk(sha256=blob.sha256, data=data))
        for side, record in zip(spec.sides, records, strict=True):
            say(Result(sweep_id=side.sweep_id, record=record))


def unrun(spec: JobSpec, status: Status, reason: str) -> list[Result]:
    """The results of a job whose subject never got its chance."""
    return [
        Result(
            sweep_id=side.sweep_id,
            record=JobRecord(
                name=spec.name,
                status=status,
                reason=reason,
                pin=planned_pin(spec.group, side.build),
                started_at=datetime.now(UTC),
            ),
        )
        for side in spec.sides
    ]


@contextmanager
def _leased(
    spec: JobSpec, engine: docker.DockerClient | None, say: Say
) -> Iterator[tuple[Slot, int]]:
    node = capacity(engine)
    if not node.slots(spec.cpus, spec.memory_bytes):
        raise UnfitNodeError(
            f"{spec.name} needs {plural(spec.cpus, 'core')} and "
            f"{format_size(spec.memory_bytes)}, but the node has "
            f"{plural(len(node.cores), 'physical core')} and {format_size(node.memory_bytes)}."
        )
    slots = node.slots(spec.cpus, spec.invocation.memory_bytes, spec.invocation.slots)
    waiting = Activity(slot=None, doing="waiting for a free core")
    with (
        turn(spec.sides[0].sweep_id.removesuffix("-a").removesuffix("-b"), slots),
        lease(node.cores, spec.cpus, lambda: say(waiting)) as cpus,
    ):
        if node.is_this_machine and hasattr(os, "sched_setaffinity"):
            # Hashing and counting happen between this job's runs, not during a neighbour's.
            os.sched_setaffinity(0, cpus)
        yield Slot(cpus=cpus, memory_bytes=spec.memory_bytes), slots


@dataclass(frozen=True, kw_only=True)
class _Ready:
    """One repository as one build gets it."""

    tree: Tree
    pin: str
    prepared: Prepared | None
    build: Build
    notes: Sequence[str]


@dataclass
class _Job:
    spec: JobSpec
    engine: docker.DockerClient | None
    sources: Sequence[Source]
    trees: Sequence[Tree]
    slot: Slot
    slots: int
    blobs: BlobFolder
    say: Say
    sandboxes: dict[str, Sandbox] = field(default_factory=dict)
    ready: dict[str, list[_Ready]] = field(default_factory=dict)
    count_method: CountMethod | None = None

    def observe(self) -> list[Observed]:
        task, sides = self.spec.task, self.spec.sides
        again = task.for_counting() if self.spec.invocation.instructions else None
        self.count_method = self._count_method() if again else None
        observations = task.observe(sides, self.workspace)
        pairs = [(side, it) for side, it in zip(sides, observations, strict=True) if not it.failure]
        if again and pairs:
            open_workspace = partial(self.workspace, method=self.count_method)
            repeats = again.observe([side for side, _ in pairs], open_workspace)
            for (_, observed), counted in zip(pairs, repeats, strict=True):
                add_counts(observed, counted)
        return observations

    def _count_method(self) -> CountMethod:
        slot = replace(self.slot, may_count=True)
        # An older Docker refuses to start a container that may use the counters.
        with suppress(SandboxLostError), self._sandbox(self.spec.sides[0], slot, None) as sandbox:
            if sandbox.has_usable_counter():
                return CountMethod.HARDWARE
        if not (self.engine or shutil.which("valgrind")):
            raise UnfitNodeError(
                "This machine's hardware counters cannot be used, so --instructions needs "
                "valgrind. Install it, or run the jobs in Docker."
            )
        return CountMethod.VALGRIND

    def prepare(self, side: Side, keeper: Keeper | None, held: ExitStack) -> None:
        self.ready[side.sweep_id] = [
            self._prepared(side, repo, source, tree, keeper, held)
            for repo, source, tree in zip(
                self.spec.group.repos, self.sources, self.trees, strict=True
            )
        ]

    def _prepared(
        self,
        side: Side,
        repo: Repo,
        source: Source,
        tree: Tree,
        keeper: Keeper | None,
        held: ExitStack,
    ) -> _Ready:
        def open_sandbox(is_online: bool) -> AbstractContextManager[Sandbox]:
            self.say(Activity(slot=self._place, doing="preparing"))
            slot = replace(self.slot, memory_bytes=max(self.slot.memory_bytes, LEAST_TO_PREPARE))
            return self._sandbox(side, slot, "host" if is_online else None)

        build, notes = fitted(side.build, repo)
        pin = source.pin(repo) + project_mark(repo, build)
        preparation = Preparation(
            repo=repo,
            pin=pin,
            tree=tree,
            build=build,
            timeout_s=self.spec.timeout_s,
            open_sandbox=open_sandbox,
        )
        prepared = held.enter_context(preparation.result(keeper))
        if prepared and repo.setup:
            tree = replace(tree, files=prepared.below("repo"), tar=prepared.tar)
            pin += setup_mark(prepared.about)
        require_paths(repo, tree.files)
        return _Ready(tree=tree, pin=pin, prepared=prepared, build=build, notes=notes)

    @property
    def _place(self) -> str:
        return f"{socket.gethostname()} cpu {','.join(map(str, self.slot.cpus))}"

    @contextmanager
    def workspace(
        self, side: Side, observed: Observed, prefix: str, method: CountMethod | None = None
    ) -> Iterator[Workspace]:
        place, ready = self._place, self.ready[side.sweep_id]
        slot, timeout_s = self.slot, self.spec.timeout_s
        prefix += "counting, " if method else ""
        if method is CountMethod.HARDWARE:
            slot = replace(slot, may_count=True)
        elif method:
            slot = replace(slot, memory_bytes=memory_to_count_in(slot.memory_bytes))
            timeout_s *= SLOWDOWN
        # A job may have no repository, as the contracts on a tool's own files do.
        first = ready[0] if ready else None
        build = first.build if first else side.build
        observed.notes += first.notes if first else ()
        self.say(Activity(slot=place, doing=f"{prefix}starting"))
        with self._sandbox(side, slot, self.spec.task.network) as sandbox:
            self.sandboxes[side.sweep_id] = sandbox
            project = Project()
            if first:
                project = Project.of(self.spec.group.repos[0], build, first.prepared, sandbox.root)
            yield Workspace(
                sandbox=sandbox,
                build=build,
                name=self.spec.name,
                trees=[it.tree for it in ready],
                project=project,
                blobs=self.blobs,
                memory_bytes=self.slot.memory_bytes,
                timeout_s=timeout_s,
                counting=Counting(method=method, library=build.fork_marks) if method else None,
                announce=lambda label: self.say(Activity(slot=place, doing=prefix + label)),
                notes=observed.notes,
                fact_counts=observed.counted,
            )

    @contextmanager
    def _sandbox(self, side: Side, slot: Slot, network: str | None) -> Iterator[Sandbox]:
        name, image = self.spec.name, side.build.image
        with (
            open_container(
                self.engine, image, slot, sweep_id=side.sweep_id, repo=name, network=network
            )
            if self.engine and image
            else open_process(side.build.recipe.key, slot, repo=name)
        ) as sandbox:
            sandbox.disk_bytes = self.spec.invocation.disk_bytes
            yield sandbox

    def record(
        self, side: Side, observed: Observed, started_at: datetime, duration_s: float
    ) -> JobRecord:
        sandbox, layout = self.sandboxes[side.sweep_id], side.build.recipe.subject.layout
        facts = observed.runs[0].output(layout.file) if layout and observed.runs else None
        counts = observed.counted[facts.sha256] if facts else {}
        held = list(zip(self.spec.group.repos, self.sources, strict=True))
        missing = tuple(
            f"{repo.name}/{path}" if len(held) > 1 else path
            for repo, source in held
            for path in source.summary.missing_files
        )
        notes = list(dict.fromkeys(observed.notes))
        if missing:
            notes.append(
                f"The source lacks {plural(len(missing), 'file')}: {', '.join(missing[:5])}."
            )
        return JobRecord(
            name=self.spec.name,
            status=observed.status,
            reason=observed.reason,
            pin=joined_pin([it.pin for it in self.ready[side.sweep_id]]),
            missing_files=missing,
            build=sandbox.build,
            node=self._node(sandbox, observed.runs),
            started_at=started_at,
            duration_s=round(duration_s, 3),
            facts=sum(sum(kinds.values()) for kinds in counts.values()) if facts else None,
            fact_counts=counts,
            runs=tuple(observed.runs),
            trials=tuple(observed.trials),
            drift=tuple(observed.drift),
            notes=tuple(notes),
            allocations_by_stack=observed.profile,
            instructions_by_function=observed.instruction_profile,
            shrunk=observed.shrunk,
            unchecked=observed.unchecked,
            **observed.payload,
        )

    def _node(self, sandbox: Sandbox, runs: Sequence[Run]) -> Node:
        seen = [run.interference for run in runs if run.interference]
        noticeable = max(NOTICEABLE_S, NOTICEABLE_SHARE * sum(run.wall_s for run in runs))
        return Node(
            name=socket.gethostname(),
            cpus=self.slot.cpus,
            shape=NodeShape(
                cpu_model=sandbox.machine.cpu_model,
                architecture=sandbox.machine.architecture,
                cgroup_version=sandbox.machine.cgroup_version if self.engine else None,
                slots=self.slots,
                instructions=self.count_method,
            ),
            throttled=any(i.throttled for i in seen) or sum(i.stolen_s for i in seen) > noticeable,
            outside_load=sum(i.outside_cpu_s for i in seen) > noticeable,
        )
