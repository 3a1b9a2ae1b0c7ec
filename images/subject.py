"""Subject files: all that thrice knows about a tool."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from thrice.images.conclusions import ArchitectureQuestion, CoverageQuestion
from thrice.images.fields import Command, InnerPath, Pattern, inside
from thrice.images.offer import Offer
from thrice.images.queries import Queries
from thrice.results.errors import suggestion
from thrice.results.facts import FactLayout
from thrice.results.shape import HeapProbe
from thrice.results.text import GIB, parse_size
from thrice.results.userfiles import Name, Size, Table, Trimmed

STDOUT = "{stdout}"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def filled(text: str, values: Mapping[str, str]) -> str:
    """Replace the placeholders that have a value. Other braces belong to the tool."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


class Copy(Table):
    source: Trimmed = Field(alias="from")
    to: InnerPath

    @model_validator(mode="before")
    @classmethod
    def _from_a_path(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        path = posixpath.normpath(data.strip())
        outside = path.startswith(("/", "~")) or path.split("/")[0] == ".."
        if path == "." or posixpath.basename(path) == "..":
            raise ValueError(f'"{data}" needs a name. Write {{ from = "{data}", to = "tool" }}')
        return {"from": path, "to": posixpath.basename(path) if outside else path}


class Index(Table):
    command: Command
    outputs: tuple[InnerPath, ...] = Field(min_length=1)
    cwd: Trimmed | None = None
    exit_codes: tuple[int, ...] = (0,)
    max_output: Size = 4 * GIB
    keep: tuple[InnerPath, ...] = ()


class Snapshot(Table):
    file: InnerPath
    key: Trimmed = "snapshot_id"


class Heap(Table):
    probe: HeapProbe = HeapProbe.MALLOC
    command: Command | None = None
    peak: Pattern | None = None
    unit: Trimmed = "B"
    allocations: Pattern | None = None

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str) -> str:
        parse_size(f"1{unit}")
        return unit

    @model_validator(mode="after")
    def _patterns_go_with_reported(self) -> Self:
        if self.probe is HeapProbe.REPORTED and not self.peak:
            raise ValueError('probe = "reported" needs peak, a pattern that finds the figure')
        if self.probe is not HeapProbe.REPORTED and (self.peak or self.allocations):
            raise ValueError('peak and allocations need probe = "reported"')
        return self


class FindingsLayout(Table):
    """Which output lists the findings, and which of them the gate's policy covers."""

    file: InnerPath
    key: Trimmed | None = None
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class Gate(Table):
    pin: Command
    check: Command
    policy: Trimmed | None = None
    failing_exit_codes: tuple[int, ...] = Field(default=(1,), min_length=1)
    regressions: Trimmed = "regressions"
    facts_added: Trimmed = "facts_added"
    facts_removed: Trimmed = "facts_removed"
    findings: FindingsLayout | None = None

    @model_validator(mode="after")
    def _says_what_it_does(self) -> Self:
        if self.policy and f" {self.policy} " not in f" {' '.join(self.check)} ":
            raise ValueError(f'policy "{self.policy}" is reported, so it must be part of check')
        if 0 in self.failing_exit_codes:
            raise ValueError("failing_exit_codes cannot hold 0, which is a pass")
        return self


class Subject(Table):
    name: Name
    version: Trimmed | None = None
    files: tuple[Copy, ...] = ()
    pip: tuple[Trimmed, ...] = ()
    apt: tuple[Trimmed, ...] = ()
    git: Trimmed | None = None
    image: Trimmed | None = None
    build: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    contracts: Trimmed | None = None
    index: Index
    facts: FactLayout | None = None
    snapshot: Snapshot | None = None
    heap: Heap = Heap()
    gate: Gate | None = None
    architecture: ArchitectureQuestion | None = None
    coverage: CoverageQuestion | None = None
    queries: Queries | None = None
    offer: Offer | None = None

    @field_validator("facts")
    @classmethod
    def _facts_inside(cls, facts: FactLayout | None) -> FactLayout | None:
        return facts and facts.model_copy(update={"file": inside(facts.file)})

    @model_validator(mode="after")
    def _what_is_read_is_an_output(self) -> Self:
        findings = self.gate.findings if self.gate else None
        read = {"facts": self.facts, "gate.findings": findings, "architecture": self.architecture}
        for key, layout in read.items():
            if layout and layout.file and layout.file not in self.index.outputs:
                hint = suggestion(layout.file, self.index.outputs)
                raise ValueError(f'{key}.file "{layout.file}" is not in index.outputs. {hint}')
        return self

    @property
    def installs_a_version(self) -> bool:
        return any("{version}" in text for text in (*self.pip, *self.apt, self.image or ""))
