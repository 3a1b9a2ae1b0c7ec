"""What a user can ask of any command that runs jobs."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from thrice.corpus.files import Repo
from thrice.corpus.groups import Group
from thrice.images.recipe import Recipe
from thrice.results.model import Record
from thrice.results.sweep import Checks, SubjectBuild
from thrice.results.text import GIB
from thrice.results.userfiles import DiskSpace, SlotMemory, Table


class Options(Table):
    """The flags of `thrice sweep` by the same names, and the keys of `thrice.toml`."""

    corpus: str = "quick"
    repos: tuple[str, ...] = ()
    subject: str = "graph"
    memory: SlotMemory = 2 * GIB
    disk: DiskSpace = 32 * GIB
    cpus: PositiveInt = 1
    slots: PositiveInt | None = None
    timeout: PositiveFloat = 900
    sandbox: Literal["auto", "docker", "process"] = "auto"
    probe: bool = True
    vary: bool = False
    edits: bool = False
    address: str | None = None
    store: str | None = None
    store_patience: PositiveFloat = 600
    mirrors: dict[str, str] = Field(default_factory=dict)
    base_image: str | None = None
    registry: str | None = None


class Request(Record):
    """All that a driver needs. Its paths are inside `shipped` when it goes to a cluster."""

    command: str
    sweep_ids: tuple[str, ...]
    recipes: tuple[Recipe, ...]
    """One for each sweep id."""
    corpus: str
    groups: tuple[Group, ...]
    """One for each job."""
    options: Options
    checks: Checks
    resume: bool = False
    like: SubjectBuild | None = None
    """An earlier build to use again. A resumed sweep has its own."""
    shipped: Path | None = None

    @property
    def repos(self) -> list[Repo]:
        return [repo for group in self.groups for repo in group.repos]
