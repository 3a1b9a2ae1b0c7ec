"""What a user can ask of any command that runs jobs."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from thrice.results.records.sweep import DEFAULT_DISK, Invocation
from thrice.results.support.text import GIB
from thrice.results.support.userfiles import DiskSpace, SlotMemory, TomlTable

_STORED_AS = {"memory": "memory_bytes", "disk": "disk_bytes", "timeout": "timeout_s"}


class Access(TomlTable):
    """How to reach things. None of it is stored with a sweep, since it may hold passwords."""

    address: str | None = None
    """The cluster to run on: a cluster file, or the URL of a Ray dashboard."""
    store: str | None = None
    """Where sweeps are kept: a folder or `s3://bucket/prefix`. The default is `thrice/store` in
    your data directory."""
    store_patience: PositiveFloat = 600
    """How many seconds a finished sweep waits for a store that is down."""
    mirrors: dict[str, str] = Field(default_factory=dict)
    """A table from the prefix of a git or archive URL to the place that it is fetched from."""
    base_image: str | None = None
    """The Docker image that subjects are built on. The default is `python:3.13-slim`."""
    registry: str | None = None
    """The registry from which the default base image is pulled."""


class Options(Access):
    """The flags of `thrice sweep` by the same names, and the keys of `thrice.toml`."""

    corpus: str = "quick"
    """The name of a shipped corpus, or the path of a corpus file."""
    repos: tuple[str, ...] = ()
    """The repositories of the corpus to run on. The default is all of them."""
    subject: str = "graph"
    """The name of a shipped subject or the path of a subject file, optionally with `@VERSION`."""
    memory: SlotMemory = 2 * GIB
    """The memory limit of each job."""
    disk: DiskSpace = DEFAULT_DISK
    """The disk space that each job may use, its copy of the repository included."""
    cpus: PositiveInt = 1
    """The number of physical cores for each job."""
    slots: PositiveInt | None = None
    """The most jobs that run at once on one machine. The default is as many as fit."""
    timeout: PositiveFloat = 900
    """The time limit of each run, in seconds."""
    sandbox: Literal["auto", "docker", "process"] = "auto"
    """Whether a job runs in a container or as a plain process. `auto` means Docker, except that
    `graph` also runs on a machine without it."""
    probe: bool = True
    """Whether the heap is measured. Measuring slows a run."""
    instructions: bool = False
    """Whether the instructions that each run executes are counted."""
    vary: bool = False
    """Whether a further run changes the path, hash seed, locale, time zone and file times."""
    edits: bool = False
    """Whether further runs check that a warm run equals a cold one after files have changed."""

    @property
    def names_a_corpus(self) -> bool:
        return "corpus" in self.model_fields_set or self.corpus != Options().corpus

    def with_default_corpus(self, corpus: str | None) -> "Options":
        """A command's own default, which a flag, a settings file and a resumed sweep overrule."""
        if not corpus or self.names_a_corpus:
            return self
        changed = self.model_copy(update={"corpus": corpus})
        return Options.model_construct(self.model_fields_set, **dict(changed))

    def counting(self) -> "Options":
        return self.model_copy(update={"instructions": True})

    def access(self) -> Access:
        return Access(**self.model_dump(include=set(Access.model_fields)))

    def invocation(self, earlier: Invocation | None = None) -> Invocation:
        """For a resumed sweep, only the options that were set replace its earlier ones."""
        own = self.model_dump(exclude_unset=earlier is not None)
        asked = {_STORED_AS.get(name, name): value for name, value in own.items()}
        return Invocation.model_validate(dict(earlier or {}) | asked)
