"""A private copy of a job's repositories in a sandbox, and runs of the subject on it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.images.build import Build
from thrice.images.subject import STDERR, STDOUT, STREAMS, Heap, filled
from thrice.jobs.errors import UnfitNodeError
from thrice.jobs.parsing import Parsed, parse, trouble_in
from thrice.jobs.project import Project
from thrice.jobs.rewritten import Rewrites
from thrice.jobs.sandbox import Counting, Finished, OutputRefusedError, Probe, Sandbox, Stop
from thrice.jobs.tree import Tree
from thrice.results.formats.diagnostics import TREE, OutputKind
from thrice.results.formats.fact_lines import FactCounts, NoFactsError, count_facts
from thrice.results.formats.facts import UNLABELLED, lookup, parse_fields
from thrice.results.formats.places import BUILD, Places
from thrice.results.formats.remarks import ToolFailedError
from thrice.results.formats.tables import Table
from thrice.results.records.blobs import BlobFolder, lines_of
from thrice.results.records.job import Blob, HeapMethod, Output, Run, RunKind, Status
from thrice.results.records.shape import HeapProbe
from thrice.results.support.redaction import redacted
from thrice.results.support.text import MIB, format_size, parse_size, printable

_LARGEST_RECEIPT = 256 * MIB
_FULL_DISK = 4 * MIB
_STATUSES = {
    Stop.MEMORY: Status.OUT_OF_MEMORY,
    Stop.TIME: Status.TIMEOUT,
    Stop.OUTPUT: Status.NO_OUTPUT,
    Stop.DISK: Status.OUT_OF_DISK,
    Stop.FULL: Status.INFRASTRUCTURE,
}


class RunFailedError(Exception):
    def __init__(self, status: Status, reason: str, run: Run) -> None:
        super().__init__(reason)
        self.status, self.reason, self.run = status, reason, run


def hash_seed(seed: int) -> dict[str, str]:
    return {"PYTHONHASHSEED": str(seed), "PERL_HASH_SEED": str(seed)}


@dataclass(kw_only=True)
class Workspace:
    sandbox: Sandbox
    build: Build
    name: str
    trees: Sequence[Tree]
    """Only a cluster of services has several. `repo`, `files` and `content` mean the first."""
    blobs: BlobFolder
    memory_bytes: int
    timeout_s: float
    announce: Callable[[str], None]
    project: Project = field(default_factory=Project)
    counting: Counting | None = None
    """If set, every run counts instructions, and its other figures mean nothing."""
    round: int = 1
    notes: list[str] = field(default_factory=list)
    fact_counts: dict[str, FactCounts] = field(default_factory=dict)
    """Of each output of facts so far, by its hash."""
    repo: str = ""
    _parsed: dict[tuple[str, str], Parsed] = field(default_factory=dict, init=False)
    """By the output's hash and the repository's place, so that a repeated one is parsed once."""

    @property
    def home(self) -> str:
        return f"{self.sandbox.root}/home"

    @property
    def cwd(self) -> str:
        cwd = self.build.recipe.subject.index.cwd
        return os.path.join(self.repo, self.filled(cwd)) if cwd else f"{self.sandbox.root}/cwd"

    @property
    def files(self) -> Sequence[TreeFile]:
        return self.trees[0].files

    @property
    def probe(self) -> Probe | None:
        if self.counting or self.build.heap_probe is not HeapProbe.MALLOC:
            return None
        return Probe(library=self.build.probe_library, memory_limit=self.memory_bytes)

    @property
    def places(self) -> Places:
        root = self.sandbox.root
        others = {f"{root}/{name}": f"{{{name}}}" for name in ("home", "tmp", "cwd", "venv")}
        others[self.build.root] = BUILD
        return Places(self.repo, os.path.normpath(self.cwd), {it.path for it in self.files}, others)

    def content(self, file: TreeFile) -> Iterator[bytes]:
        return self.trees[0].content(file)

    def rewrites(self) -> Rewrites:
        outputs = self.build.recipe.subject.index.outputs

        def content(file: TreeFile) -> Iterable[bytes]:
            return self.project.as_furnished(self.repo, file, self.content(file))

        return Rewrites(self.sandbox, self.repo, self.files, content, outputs)

    def start_afresh(
        self,
        files: Sequence[TreeFile] | None = None,
        *,
        parent: str = "src",
        modified: Callable[[TreeFile], float] = lambda _: FILE_TIME,
    ) -> None:
        """A new copy of each repository, an empty home, and nothing left of any earlier run."""
        root, (first, *others) = self.sandbox.root, self.trees
        trees = [first if files is None else replace(first, files=files), *others]
        places = [f"{root}/{parent}/{tree.name}" for tree in trees]
        self.repo = places[0]
        self.sandbox.reset([*places, self.home, f"{root}/cwd", f"{root}/tmp"])
        for place, tree in zip(places, trees, strict=True):
            self.sandbox.write(place, tree.copies(modified))
        self.project.furnish(self.sandbox, self.repo, trees[0].files)

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        inherited = {
            key: value for key, value in self.sandbox.environment.items() if key != "LC_ALL"
        }
        variables = {
            **inherited,
            "PATH": f"{self.build.programs_folder}:{inherited.get('PATH', os.defpath)}",
            "HOME": self.home,
            "TMPDIR": f"{self.sandbox.root}/tmp",
            "USER": "thrice",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            **hash_seed(1),
            **self._runtime_limits(),
            **(extra or {}),
            **{key: self.filled(value) for key, value in self.build.recipe.subject.env.items()},
        }
        return self.project.environment(variables)

    def _runtime_limits(self) -> dict[str, str]:
        """Go never reads a cgroup's memory limit. .NET does, where there is one."""
        limits = {"GOMEMLIMIT": str(self.memory_bytes * 9 // 10)}
        if not self.build.image:
            limits["DOTNET_GCTotalPhysicalMemory"] = f"{self.memory_bytes:x}"
        return limits

    def execute(
        self, env: Mapping[str, str], *, timeout_s: float, probe: Probe | None = None
    ) -> Finished:
        subject = self.build.recipe.subject
        command = subject.heap.command or subject.index.command
        # The agent must hear Go's report, so the streams of such a run go to no file.
        outputs = () if probe and probe.reports else subject.index.outputs
        return self._execute(command, env, timeout_s, probe, outputs)

    def _execute(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        timeout_s: float,
        probe: Probe | None,
        outputs: Collection[str],
    ) -> Finished:
        return self.sandbox.run(
            [self.filled(word) for word in self.project.expanded(command)],
            env=env,
            cwd=self.cwd,
            timeout_s=timeout_s,
            probe=probe,
            counting=self.counting,
            stdout=f"{self.sandbox.root}/stdout" if STDOUT in outputs else None,
            stderr=f"{self.sandbox.root}/stderr" if STDERR in outputs else None,
            max_output=self.build.recipe.subject.index.max_output,
        )

    def run(self, kind: RunKind, label: str, env: Mapping[str, str] | None = None) -> Run:
        """One measured run with its outputs stored. Raises RunFailedError if the subject fails."""
        self.announce(label)
        subject = self.build.recipe.subject
        outputs = subject.index.outputs
        before = self.sandbox.identify(self.repo, outputs)
        finished = self.execute(self.environment(env), timeout_s=self.timeout_s, probe=self.probe)
        run = self._measured(kind, label, finished, subject.heap)
        with _unless_the_disk_is_full(finished):
            self._check_exit(run, finished, subject.index.exit_codes)
            after = self.sandbox.identify(self.repo, outputs)
            written = tuple(
                self._tree(run, finished)
                if name == TREE
                else self._output(run, name, name in STREAMS or before[name] != after[name])
                for name in outputs
            )
            if (table := subject.table) and table.is_parsed:
                written = tuple(
                    self._with_parsed(run, finished, it, table) if it.name == table.file else it
                    for it in written
                )
            is_empty = not any(output.compared.size for output in written)
            if is_empty and subject.output_kind is OutputKind.FACTS:
                raise RunFailedError(Status.NO_OUTPUT, f"the {label} run wrote nothing", run)
            whole = run.model_copy(update={"outputs": written, "snapshot_id": self._snapshot(run)})
            self._count_facts(whole)
            return whole

    def ask(
        self,
        label: str,
        command: Sequence[str],
        exit_codes: Sequence[int] = (0,),
        values: Mapping[str, str] | None = None,
        outputs: Sequence[str] = (STDOUT,),
    ) -> Run:
        """Run another command of the subject, with no heap probe. Its outputs are not parsed."""
        self.announce(label)
        command = [filled(word, values or {}) for word in command]
        finished = self._execute(command, self.environment(), self.timeout_s, None, outputs)
        run = self._measured(RunKind.WARM, label, finished, Heap(probe=HeapProbe.NONE))
        with _unless_the_disk_is_full(finished):
            self._check_exit(run, finished, exit_codes)
            written = tuple(self._output(run, name, True) for name in outputs)
        return run.model_copy(update={"outputs": written})

    def filled(self, text: str) -> str:
        values = {
            "repo": self.repo,
            "home": self.home,
            "python": self.project.python,
            "name": self.name,
            "subject": self.build.subject_folder,
            "version": self.build.recipe.subject.version or "",
        }
        return filled(text, values)

    def _measured(self, kind: RunKind, label: str, finished: Finished, heap: Heap) -> Run:
        figures = finished.figures
        peak, allocations = figures.peak_heap_bytes, figures.allocations
        methods = figures.heap_methods
        if heap.probe is HeapProbe.REPORTED:
            peak = finished.reported(heap.peak, parse_size(f"1{heap.unit}"))
            allocations = finished.reported(heap.allocations, 1)
            if peak is None:
                self.notes.append("The heap was not measured: heap.peak matched no output.")
            else:
                methods = (HeapMethod.REPORTED,)
        if figures.left_running:
            self.notes.append("A run left processes behind, which were ended.")
        return Run(
            kind=kind,
            label=label,
            round=self.round,
            exit_code=figures.exit_code,
            wall_s=figures.wall_s,
            cpu_s=figures.cpu_s,
            peak_rss_bytes=figures.peak_rss_bytes,
            peak_heap_bytes=peak,
            allocations=allocations,
            heap_methods=methods,
            runtimes=figures.runtimes,
            instructions=figures.instructions,
            rss_timeline=figures.rss_timeline,
            interference=figures.interference,
            stdout=self._log(finished.stdout),
            stderr=self._log(finished.stderr),
        )

    def _log(self, content: bytes) -> Blob | None:
        text = redacted(content.decode(errors="surrogateescape"))
        return self.blobs.add([text.encode(errors="surrogateescape")]) if content else None

    def limit_reached(self, finished: Finished, max_output: int) -> str | None:
        """Why the run was stopped, if it was, as the end of a sentence."""
        return {
            None: None,
            Stop.MEMORY: f"needed over {format_size(self.memory_bytes)}",
            Stop.TIME: f"was still going after {self.timeout_s:g} s",
            Stop.OUTPUT: f"printed over {format_size(max_output)}",
            Stop.DISK: f"needed over {format_size(self.sandbox.disk_bytes)} of disk",
            Stop.FULL: "was stopped before it took the rest",
        }[finished.figures.stopped_for]

    def _check_exit(self, run: Run, finished: Finished, exit_codes: Sequence[int]) -> None:
        if stop := finished.figures.stopped_for:
            status = _STATUSES[stop]
            what = self.limit_reached(finished, self.build.recipe.subject.index.max_output)
        elif run.exit_code not in exit_codes:
            status, what = Status.CRASHED, finished.ending + finished.last_words
        else:
            return
        raise RunFailedError(status, f"the {run.label} run {what}", run)

    def _read(self, run: Run, name: str, limit: int) -> Iterator[bytes]:
        root, path = (self.sandbox.root, name.strip("{}")) if name in STREAMS else (self.repo, name)
        try:
            return self.sandbox.read(root, path, limit)
        except OutputRefusedError as refusal:
            raise unusable(run, name, refusal) from None

    def _output(self, run: Run, name: str, rewritten: bool) -> Output:
        blob = self.blobs.add(self._read(run, name, self.build.recipe.subject.index.max_output))
        if not rewritten and run.kind is RunKind.COLD:
            reason = f"{name} came with the repository, and the {run.label} run did not write it"
            raise RunFailedError(Status.NO_OUTPUT, reason, run)
        if not rewritten:
            self.notes.append(f"A warm run did not rewrite {name}, so its match proves nothing.")
        return Output(name=name, sha256=blob.sha256, size=blob.size, rewritten=rewritten)

    def _tree(self, run: Run, finished: Finished) -> Output:
        self._check_logs(run, finished, TREE, None, found_nothing=False)
        rewrites = self.rewrites()
        try:
            blob = self.blobs.add(rewrites.lines(self.build.recipe.subject.index.max_output))
        except OutputRefusedError as refusal:
            raise unusable(run, TREE, refusal) from None
        files = len(rewrites.changed) + len(rewrites.created)
        if not files:
            self._require_plain_success(run, finished, "changed no file")
        self.fact_counts[blob.sha256] = {UNLABELLED: {"rewritten": files}} if files else {}
        return Output(name=TREE, sha256=blob.sha256, size=blob.size, rewritten=True)

    def _with_parsed(self, run: Run, finished: Finished, output: Output, table: Table) -> Output:
        key = (output.sha256, self.repo)
        try:
            parsed = self._parsed.get(key) or parse(output, table, self.places, self.blobs)
        except NoFactsError as error:
            # A crash explains an output that is cut off better than the output does.
            self._check_logs(run, finished, table.file, table.skip, found_nothing=False)
            raise unusable(run, table.file, error) from None
        is_clean = not parsed.counts and bool(self.build.recipe.subject.diagnostics)
        self._check_logs(run, finished, table.file, table.skip, found_nothing=is_clean)
        if is_clean:
            self._require_plain_success(run, finished, "gave no diagnostic")
        if parsed.note and not self._parsed:
            self.notes.append(f"{table.file} has {parsed.note}.")
        self._parsed[key], self.fact_counts[output.sha256] = parsed, parsed.counts
        return output.model_copy(update={"parsed": parsed.lines, "in_order": parsed.in_order})

    def _check_logs(
        self, run: Run, finished: Finished, read: str, skip: str | None, *, found_nothing: bool
    ) -> None:
        logs = {STDERR: finished.stderr, STDOUT: finished.stdout}
        logs.pop(read, None)
        if trouble := trouble_in(logs, skip, self.places, found_nothing=found_nothing):
            raise unusable(run, *trouble)

    def _require_plain_success(self, run: Run, finished: Finished, what: str) -> None:
        """Other codes than 0 are allowed for a tool that found something, and this one did not."""
        if run.exit_code and 0 in self.build.recipe.subject.index.exit_codes:
            ending = f"{finished.ending} and {what}{finished.last_words}"
            raise RunFailedError(Status.CRASHED, f"the {run.label} run {ending}", run)

    def _count_facts(self, run: Run) -> None:
        recipe = self.build.recipe
        layout = recipe.subject.layout
        if (
            not layout
            or not (output := run.output(layout.file))
            or output.sha256 in self.fact_counts
        ):
            return
        lines = partial(lines_of, self.blobs.open, output)
        try:
            self.fact_counts[output.sha256] = count_facts(lines, layout, recipe.fact_keys)
        except NoFactsError as error:
            raise unusable(run, layout.file, error) from None

    def _snapshot(self, run: Run) -> str | None:
        snapshot = self.build.recipe.subject.snapshot
        if not snapshot:
            return None
        receipt = b"".join(self._read(run, snapshot.file, _LARGEST_RECEIPT))
        value = lookup(parse_fields(receipt), snapshot.key)
        if value is None:
            reason = f'after the {run.label} run, {snapshot.file} has no JSON key "{snapshot.key}"'
            raise RunFailedError(Status.NO_OUTPUT, reason, run)
        return printable(str(value))[:200]


@contextmanager
def _unless_the_disk_is_full(finished: Finished) -> Iterator[None]:
    """A run that failed for want of space is no failure of the subject."""
    try:
        yield
    except RunFailedError as failure:
        if failure.status is not Status.OUT_OF_DISK:
            require_free_disk(finished, failure.reason)
        raise


def require_free_disk(finished: Finished, effect: str) -> None:
    if finished.figures.free_disk_bytes < _FULL_DISK:
        raise UnfitNodeError(f"The disk that holds the jobs' files is full: {effect}.") from None


def unusable(run: Run, name: str, error: Exception) -> RunFailedError:
    status = Status.CRASHED if isinstance(error, ToolFailedError) else Status.NO_OUTPUT
    reason = f"after the {run.label} run, {name} {error}"
    return RunFailedError(status, reason, run.model_copy(update={"outputs": ()}))
