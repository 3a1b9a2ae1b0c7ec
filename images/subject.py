"""Subject files: all that thrice knows about a tool."""

import posixpath
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from thrice.images.fields import Command, InnerPath, Pattern, inside
from thrice.results.errors import suggestion
from thrice.results.formats.diagnostics import TREE, OutputKind
from thrice.results.formats.facts import FactLayout
from thrice.results.formats.tables import DiagnosticsTable, FactsTable, Table
from thrice.results.records.shape import HeapProbe
from thrice.results.support.text import GIB, parse_size
from thrice.results.support.userfiles import Name, Size, TomlTable, Trimmed

STDOUT, STDERR = "{stdout}", "{stderr}"
STREAMS = (STDOUT, STDERR)

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def filled(text: str, values: Mapping[str, str]) -> str:
    """Replace the placeholders that have a value. Other braces belong to the tool."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


class Copy(TomlTable):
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


def _with_ranges(codes: object) -> object:
    """Some tools exit with the number of their findings, or with a bit for each kind."""
    if not isinstance(codes, list | tuple):
        return codes
    spelled_out: list[object] = []
    for code in codes:
        ends = re.fullmatch(r"(\d{1,3}) *- *(\d{1,3})", code) if isinstance(code, str) else None
        if ends and not int(ends[1]) <= int(ends[2]) < 256:
            raise ValueError(f'"{code}" is no range of exit codes. Write it like "0-63"')
        spelled_out += range(int(ends[1]), int(ends[2]) + 1) if ends else [code]
    return spelled_out


class Index(TomlTable):
    command: Command
    outputs: tuple[InnerPath, ...] = Field(min_length=1)
    cwd: Trimmed | None = None
    exit_codes: Annotated[tuple[int, ...], BeforeValidator(_with_ranges)] = (0,)
    max_output: Size = 4 * GIB
    keep: tuple[InnerPath, ...] = ()


class Snapshot(TomlTable):
    file: InnerPath
    key: Trimmed = "snapshot_id"


class Heap(TomlTable):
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


class CheckTable(TomlTable):
    """A table that a check adds to subject files."""

    def outputs_read(self) -> dict[str, str | None]:
        """Its keys that name an output of the index command, with their values."""
        return {}


class Subject(TomlTable):
    """How a tool is built and run. A subclass adds the checks' tables."""

    name: Name
    version: Trimmed | None = None
    files: tuple[Copy, ...] = ()
    pip: tuple[Trimmed, ...] = ()
    apt: tuple[Trimmed, ...] = ()
    git: Trimmed | None = None
    image: Trimmed | None = None
    build: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    index: Index
    facts: FactsTable | None = None
    diagnostics: DiagnosticsTable | None = None
    snapshot: Snapshot | None = None
    heap: Heap = Heap()

    @field_validator("facts", "diagnostics")
    @classmethod
    def _file_inside(cls, table: Table | None) -> Table | None:
        return table and table.model_copy(update={"file": inside(table.file)})

    @model_validator(mode="after")
    def _one_kind_of_output(self) -> Self:
        if self.facts and self.diagnostics:
            raise ValueError("a subject has [diagnostics] or [facts], and not both. Remove one")
        if self.table and TREE in self.index.outputs:
            raise ValueError(
                f'a formatter, whose output is "{TREE}", has no [diagnostics] or [facts]. '
                "Remove the table, or that output"
            )
        return self

    @model_validator(mode="after")
    def _what_is_read_is_an_output(self) -> Self:
        read = {f"{self.output_kind}.file": self.table.file if self.table else None}
        for name, table in self:
            if isinstance(table, CheckTable):
                read |= {f"{name}.{key}": file for key, file in table.outputs_read().items()}
        for key, file in read.items():
            if file and file not in self.index.outputs:
                hint = suggestion(file, self.index.outputs)
                raise ValueError(f'{key} "{file}" is not in index.outputs. {hint}')
        return self

    @property
    def table(self) -> Table | None:
        return self.diagnostics or self.facts

    @property
    def output_kind(self) -> OutputKind:
        if TREE in self.index.outputs:
            return OutputKind.TREE
        return OutputKind.DIAGNOSTICS if self.diagnostics else OutputKind.FACTS

    @property
    def layout(self) -> FactLayout | None:
        if self.table:
            return self.table.layout
        return FactLayout(file=TREE) if self.output_kind is OutputKind.TREE else None

    @property
    def installs_a_version(self) -> bool:
        return any("{version}" in text for text in (*self.pip, *self.apt, self.image or ""))
