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
    seen: NonNegativeFloat
    margin_pct: NonNegativeFloat
    tightened_by: str | None = None
    facts: int | None = None
    """What `seen` was divided by, where that is not the repository's own `facts`."""


class RepoCeilings(TomlTable):
    pin: str
    memory_bytes: int | None = None
    node: NodeShape | None = None
    """Only on a mixed cluster."""
    sweeps: tuple[str, ...] = ()
    build: str | None = None
    facts: int | None = None
    allocations: int | None = None
    """Of the cold run. With `facts`, this is what later changes are shown against."""
    heap_methods: tuple[HeapMethod, ...] = ()
    """How the heap was measured. With none, it was as the section's probe is named."""
    limits: dict[Measure, Limit] = Field(default_factory=dict)


class Section(TomlTable):
    id: str
    subject: str
    sandbox: SandboxKind
    heap_probe: HeapProbe
    memory_bytes: int
    cpus: int
    base: BaseSystem
    node: NodeShape | None = None
    repos: dict[str, RepoCeilings]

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
