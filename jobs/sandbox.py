"""Talking to the agent in a sandbox. Whatever comes back is checked before it is believed."""

import json
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar

from thrice.jobs.errors import SandboxLostError
from thrice.results.records.base import Record
from thrice.results.records.blobs import CHUNK
from thrice.results.records.job import HeapMethod, Interference
from thrice.results.records.shape import CountMethod
from thrice.results.support.text import MIB, excerpt, printable

BOOTSTRAP = """
import json, sys, types
sys.modules["agent"] = package = types.ModuleType("agent")
package.__path__ = []
for name, source in json.loads(sys.stdin.buffer.readline()):
    sys.modules["agent." + name] = module = types.ModuleType("agent." + name)
    module.__package__ = "agent"
    setattr(package, name, module)
    exec(compile(source, name, "exec"), module.__dict__)
package.serve.main(sys.argv[1])
"""
# Each after those that it imports.
_AGENT_MODULES = (
    *("machine", "processes", "programs", "counters", "nettrace", "reports", "heap"),
    *("cachegrind", "hardware", "disk", "measure", "files", "watch", "serve"),
)
_FILES_PER_ORDER = 500
HIDDEN = b"[key]"

T = TypeVar("T")


class Machine(Record):
    """The sandbox as seen from inside."""

    cpu_model: str
    architecture: str
    cgroup_version: int | None
    memory: int | None
    can_swap: bool
    processes: int | None
    cpus: tuple[int, ...]
    is_root: bool
    has_counters: bool
    """Whether the kernel knows a counter of instructions, which we may not be let to use."""
    capabilities: int
    can_gain_privileges: bool
    has_network: bool
    root_is_writable: bool


class Stop(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    OUTPUT = "output"
    DISK = "disk"
    FULL = "full"
    """The machine's disk, before the job's own limit was reached."""


class Figures(Record):
    exit_code: int
    stopped_for: Stop | None
    wall_s: float
    cpu_s: float
    peak_rss_bytes: int
    rss_timeline: tuple[tuple[float, int], ...]
    left_running: int
    free_disk_bytes: int
    interference: Interference
    peak_heap_bytes: int | None = None
    allocations: int | None = None
    heap_methods: tuple[HeapMethod, ...] = ()
    runtimes: tuple[HeapMethod, ...] = ()
    instructions: int | None = None


class Probe(Record):
    """How a run's heap is measured."""

    library: str | None
    memory_limit: int
    reports: bool = False
    """Whether runtimes are told to report. That can reach the run's outputs, and slows it."""


class Counting(Record):
    """How a run's instructions are counted."""

    method: CountMethod
    library: str | None
    functions: str | None = None
    """A file for valgrind's count of each function."""


@dataclass(frozen=True, kw_only=True)
class Finished:
    figures: Figures
    stdout: bytes
    stderr: bytes

    @property
    def ending(self) -> str:
        if (code := self.figures.exit_code) >= 0:
            return f"exited with {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"

    @property
    def last_words(self) -> str:
        """As the end of a sentence, if there are any."""
        last = (self.stderr.strip() or self.stdout.strip()).splitlines()[-1:]
        return f": {excerpt(last[0], 200)}" if last else ""

    def reported(self, pattern: str | None, unit: int) -> int | None:
        """The highest figure that the pattern finds in the logs."""
        text = (self.stdout + b"\n" + self.stderr).decode(errors="replace")
        found = re.findall(pattern, text) if pattern else []
        numbers = [float(match) for match in found if re.fullmatch(r"\d{1,18}(\.\d+)?", match)]
        return round(max(numbers) * unit) if numbers else None


@dataclass(frozen=True, slots=True, kw_only=True)
class NewFile:
    path: str
    size: int
    content: Iterable[bytes]
    executable: bool = False
    link: str | None = None
    modified: float | None = None

    @classmethod
    def holding(cls, path: str, content: bytes) -> "NewFile":
        return cls(path=path, size=len(content), content=[content])


class OutputRefusedError(Exception):
    pass


@cache
def _agent_source() -> bytes:
    folder = Path(__file__).with_name("agent")
    sources = [(name, (folder / f"{name}.py").read_text("utf-8")) for name in _AGENT_MODULES]
    return json.dumps(sources).encode() + b"\n"


class Sandbox:
    """A container or a process with the agent in it. Both kinds are driven by this class."""

    def __init__(
        self,
        send: Callable[[bytes], object],
        answers: IO[bytes],
        *,
        root: str,
        build: str,
        pin_to: Sequence[int] = (),
        watch_memory: int | None = None,
    ) -> None:
        self._send_bytes, self._answers, self._watch_memory = send, answers, watch_memory
        self.root, self.build = root, build
        self.disk_bytes = sys.maxsize
        """A run is stopped once the job's files take more."""
        self._secrets: list[bytes] = []
        self._send([_agent_source()])
        hello = self._ask("describe", cpus=pin_to)
        self.machine = Machine.model_validate(hello["machine"])
        self.environment: Mapping[str, str] = hello["environment"]

    def hide(self, secrets: Iterable[str]) -> None:
        """From now on, no log or file comes out with one of these in it, plain or as JSON."""
        forms = {form for it in secrets for form in (it, json.dumps(it)[1:-1])}
        forms |= {form.replace("/", "\\/") for form in forms}
        self._secrets = sorted(map(os.fsencode, forms), key=len, reverse=True)

    def has_usable_counter(self) -> bool:
        return self.machine.has_counters and self._ask("try_counter")["works"] is True

    def reset(self, folders: Sequence[str]) -> None:
        """Remove all that earlier runs wrote, and make these folders."""
        self._ask("reset", folders=folders)

    def write(self, root: str, files: Sequence[NewFile]) -> None:
        for start in range(0, len(files), _FILES_PER_ORDER):
            batch = files[start : start + _FILES_PER_ORDER]
            rows = [(f.path, f.size, f.executable, f.link, f.modified) for f in batch]
            self._ask("write", chain.from_iterable(f.content for f in batch), root=root, files=rows)

    def move(self, paths: Iterable[tuple[str, str | None]]) -> None:
        """Rename files, or delete those with no new name."""
        self._ask("move", paths=list(paths))

    def prune(self, folders: Iterable[str]) -> None:
        """Remove, in this order, those of the folders that are empty."""
        self._ask("prune", folders=list(folders))

    def identify(self, root: str, names: Sequence[str]) -> dict[str, object]:
        found: list[object] = []
        for start in range(0, len(names), _FILES_PER_ORDER):
            batch = names[start : start + _FILES_PER_ORDER]
            found += self._ask("identify", root=root, names=batch)["files"]
        return dict(zip(names, found, strict=True))

    def plant(self, texts: Mapping[str, str]) -> str | None:
        """Write small files by their paths. Returns what stood in the way, if anything did."""
        refusal = self._ask("plant", texts=texts)["refused"]
        return str(refusal)[:1000] if refusal else None

    def changes(self) -> list[tuple[str, str]]:
        """Each path in the job's folders that changed since the last call, and how."""
        found = b"".join(self._receive(self._ask("changes")["size"], 256 * MIB))
        return [(path, kind) for path, kind in json.loads(found)]

    def survey(self, root: str) -> dict[str, str]:
        """The hash of each file below a folder, or for a link, where it leads."""
        found = b"".join(self._receive(self._ask("survey", root=root)["size"], 256 * MIB))
        return {str(path): str(state) for path, state in json.loads(found).items()}

    def run(
        self,
        command: Sequence[str],
        *,
        env: Mapping[str, str],
        cwd: str,
        timeout_s: float,
        probe: Probe | None = None,
        counting: Counting | None = None,
        stdout: str | None = None,
        stderr: str | None = None,
        max_output: int = 0,
    ) -> Finished:
        answer = self._ask(
            "run",
            command=command,
            env=env,
            cwd=cwd,
            timeout_s=timeout_s,
            probe=probe and dict(probe),
            counting=counting and dict(counting),
            streams=(stdout, stderr),
            max_output=max_output,
            memory=self._watch_memory,
            disk=self.disk_bytes,
            scratch=self.root,
        )
        out, err = (self._hidden(self._receive(size, MIB)) for size in answer["sizes"])
        return Finished(figures=Figures.model_validate(answer["figures"]), stdout=out, stderr=err)

    def read(self, root: str, name: str, limit: int) -> Iterator[bytes]:
        """A plain file's bytes. They must all be taken before the next order."""
        answer = self._ask("read", root=root, name=name, limit=limit)
        if "refused" in answer:
            raise OutputRefusedError(printable(str(answer["refused"]))[:300])
        chunks = self._receive(answer["size"], limit)
        return iter([self._hidden(chunks)]) if self._secrets else chunks

    def _hidden(self, chunks: Iterable[bytes]) -> bytes:
        """Whole, since a secret can lie across two chunks."""
        content = b"".join(chunks)
        for secret in self._secrets:
            content = content.replace(secret, HIDDEN)
        return content

    def _ask(self, verb: str, content: Iterable[bytes] = (), **fields: object) -> dict[str, Any]:
        self._send(chain([json.dumps({"verb": verb, **fields}).encode() + b"\n"], content))
        line = self._guarded(lambda: self._answers.readline(MIB))
        try:
            answer: dict[str, Any] = json.loads(line)
        except ValueError:
            said = f": {printable(line[:300].decode(errors='replace')).strip()}" if line else ""
            raise SandboxLostError(f"the sandbox ended unexpectedly{said}") from None
        if "error" in answer:
            raise SandboxLostError(printable(str(answer["error"]))[:300])
        return answer

    def _send(self, pieces: Iterable[bytes]) -> None:
        waiting = bytearray()
        for piece in pieces:
            waiting += piece
            if len(waiting) >= CHUNK:
                self._guarded(partial(self._send_bytes, bytes(waiting)))
                waiting.clear()
        self._guarded(partial(self._send_bytes, bytes(waiting)))

    def _receive(self, size: object, limit: int) -> Iterator[bytes]:
        if not isinstance(size, int) or not 0 <= size <= limit:
            raise SandboxLostError("the sandbox announced more than was asked for")
        while size:
            chunk = self._guarded(partial(self._answers.read, min(size, CHUNK)))
            if not chunk:
                raise SandboxLostError("the sandbox ended unexpectedly")
            size -= len(chunk)
            yield chunk

    @staticmethod
    def _guarded(exchange: Callable[[], T]) -> T:
        try:
            return exchange()
        except OSError as error:
            raise SandboxLostError(f"the sandbox ended unexpectedly: {error}") from error
