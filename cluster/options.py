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
    store: str | None = None
    store_patience: PositiveFloat = 600
    mirrors: dict[str, str] = Field(default_factory=dict)
    base_image: str | None = None
    registry: str | None = None


class Options(Access):
    """The flags of `thrice sweep` by the same names, and the keys of `thrice.toml`."""

    corpus: str = "quick"
    repos: tuple[str, ...] = ()
    subject: str = "graph"
    memory: SlotMemory = 2 * GIB
    disk: DiskSpace = DEFAULT_DISK
    cpus: PositiveInt = 1
    slots: PositiveInt | None = None
    timeout: PositiveFloat = 900
    sandbox: Literal["auto", "docker", "process"] = "auto"
    probe: bool = True
    instructions: bool = False
    vary: bool = False
    edits: bool = False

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
