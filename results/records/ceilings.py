"""The ceilings file: one section per shape. Rewriting it keeps people's comments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import Field, NonNegativeFloat

from thrice.results.records.job import HeapMethod
from thrice.results.records.measures import Measure
from thrice.results.records.shape import (
    BaseSystem,
    Conditions,
    HeapProbe,
    NodeShape,
    RepoShape,
    SandboxKind,
)
from thrice.results.support.disk import atomic_write
from thrice.results.support.text import format_size
from thrice.results.support.userfiles import TomlTable, read_file, read_text

CEILINGS_FORMAT = 1

_HEADER = f"""\
# Ceilings, written by `thrice ceilings pin`. Each [[shape]] applies only to sweeps that
# ran under the same conditions. A ceiling is the highest figure seen, plus the margin.
format = {CEILINGS_FORMAT}

"""


class Limit(TomlTable):
    ceiling: NonNegativeFloat
    """The highest value that passes. You may edit it."""
    seen: NonNegativeFloat
    """The highest value in the pinned sweeps."""
    margin_pct: NonNegativeFloat
    """The margin that was added to it, in percent."""
    tightened_by: str | None = None
    """The sweep from which `--tighten` lowered the ceiling."""
    facts: int | None = None
    """The number of facts that `seen` was divided by, if that is not the repository's own
    `facts`."""


class RepoCeilings(TomlTable):
    pin: str
    """The exact content of the repository."""
    memory_bytes: int | None = None
    """The repository's own memory limit, if it has one."""
    node: NodeShape | None = None
    """The machine that ran it, on a cluster of unlike machines."""
    sweeps: tuple[str, ...] = ()
    """The sweeps that the ceilings were pinned from."""
    build: str | None = None
    """The build of the subject that they ran."""
    facts: int | None = None
    """The number of facts that it gave."""
    allocations: int | None = None
    """The allocations of the cold run. Later changes are shown against this and `facts`."""
    heap_methods: tuple[HeapMethod, ...] = ()
    """How the heap was measured. The default is the method that `heap_probe` names."""
    limits: dict[Measure, Limit] = Field(default_factory=dict)
    """The ceilings, by figure."""


class Section(TomlTable):
    id: str
    """The hash by which reports name this shape."""
    subject: str
    """The subject's name."""
    sandbox: SandboxKind
    """The kind of sandbox."""
    heap_probe: HeapProbe
    """The subject's `heap.probe`, or `none` for a sweep with `--no-probe`."""
    memory_bytes: int
    """The memory limit of a job."""
    cpus: int
    """The physical cores of a job."""
    base: BaseSystem
    """The system inside the sandbox."""
    node: NodeShape | None = None
    """The machine that ran the jobs."""
    repos: dict[str, RepoCeilings]
    """The ceilings of each repository, by its name."""

    @property
    def conditions(self) -> Conditions:
        repos = {
            name: RepoShape(pin=repo.pin, memory_bytes=repo.memory_bytes)
            for name, repo in self.repos.items()
        }
        return Conditions.model_validate({**dict(self), "repos": repos})

    def heap_methods_of(self, name: str) -> tuple[HeapMethod, ...]:
        implied = () if self.heap_probe is HeapProbe.NONE else (HeapMethod(self.heap_probe),)
        return self.repos[name].heap_methods or implied

    def node_of(self, name: str) -> NodeShape | None:
        return self.repos[name].node or self.node


class Ceilings(TomlTable):
    shape: tuple[Section, ...] = ()
    """One table for each shape. It applies only to sweeps that ran under the same conditions."""


def read_ceilings(path: Path) -> Ceilings:
    return read_file(path, Ceilings, newest_format=CEILINGS_FORMAT)


def write_section(path: Path, section: Section, position: int | None) -> None:
    """Replace the section at `position`, or add one."""
    document: Any = tomlkit.parse(read_text(path) if path.exists() else _HEADER)
    table = tomlkit.table()
    for key, value in section.model_dump(mode="json", exclude={"repos"}, exclude_none=True).items():
        table[key] = _inline(value)
    table["repos"] = repos = tomlkit.table(is_super_table=True)
    for name, repo in section.repos.items():
        repos[name] = entry = tomlkit.table()
        for key, value in repo.model_dump(
            mode="json", exclude={"limits"}, exclude_defaults=True
        ).items():
            entry[key] = _inline(value)
        if repo.limits:
            entry["limits"] = {
                str(measure): _limit(measure, limit) for measure, limit in repo.limits.items()
            }
    if position is None:
        document.setdefault("shape", tomlkit.aot()).append(table)
    else:
        document["shape"][position] = table
    _save(path, document)


def write_limits(path: Path, limits: Mapping[tuple[int, str, Measure], Limit]) -> None:
    """Change single limits, each named by its section's position, repository and measure."""
    document: Any = tomlkit.parse(read_text(path))
    for (position, name, measure), limit in limits.items():
        document["shape"][position]["repos"][name]["limits"][str(measure)] = _limit(measure, limit)
    _save(path, document)


def _inline(value: object) -> Any:
    if not isinstance(value, dict):
        return list(value) if isinstance(value, tuple) else value
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _limit(measure: Measure, limit: Limit) -> Any:
    fields = limit.model_dump(exclude_none=True)
    table = _inline(fields | {key: measure.rounded(fields[key]) for key in ("ceiling", "seen")})
    return table.comment(format_size(limit.ceiling)) if measure.is_size else table


def _save(path: Path, document: tomlkit.TOMLDocument) -> None:
    with atomic_write(path.resolve()) as stream:
        stream.write(tomlkit.dumps(document).encode())
