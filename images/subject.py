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
    """The path of the file or folder, relative to the subject file."""
    to: InnerPath
    """Its path inside `{subject}`."""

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
            raise ValueError(f'"{code}" is not a range of exit codes. Write it like "0-63"')
        spelled_out += range(int(ends[1]), int(ends[2]) + 1) if ends else [code]
    return spelled_out


_ExitCodes = Annotated[
    tuple[int, ...], BeforeValidator(_with_ranges, json_schema_input_type=list[int | str])
]


class Index(TomlTable):
    command: Command
    """The program and its arguments. No shell is involved, and placeholders are filled in."""
    outputs: tuple[InnerPath, ...] = Field(min_length=1)
    """What is compared between the runs: files relative to the repository, `{stdout}`, `{stderr}`,
    or `{tree}` for a formatter. An output that is not parsed must not hold a time."""
    cwd: Trimmed | None = None
    """The working directory. The default is an empty folder."""
    exit_codes: _ExitCodes = (0,)
    """The exit codes that mean success. A string such as `"0-63"` is a range."""
    max_output: Size = 4 * GIB
    """The size above which an output is refused."""
    keep: tuple[InnerPath, ...] = ()
    """Patterns for files in an output's folder that are the project's settings, and so must not be
    taken for leftovers of an earlier run."""
    warm_env: dict[str, str] = Field(default_factory=dict)
    """Variables for the two warm runs, for a tool that would do nothing when no file has changed.
    The runs of `--edits` do not get them, and one more of those edits files but moves none."""


class Snapshot(TomlTable):
    file: InnerPath
    """The JSON file, relative to the repository."""
    key: Trimmed = "snapshot_id"
    """The dotted path to the value."""


class Heap(TomlTable):
    probe: HeapProbe = HeapProbe.MALLOC
    """With `malloc`, thrice measures the heap, whatever the tool runs on. With `reported`, the tool
    prints its own figure. With `none`, only RSS is measured."""
    command: Command | None = None
    """Replaces `index.command` while the heap is measured, for a tool that needs a flag to report
    it."""
    peak: Pattern | None = None
    """For `reported`: a regular expression whose one group finds the peak in the logs."""
    unit: Trimmed = "B"
    """The unit of that peak, such as `MiB`."""
    allocations: Pattern | None = None
    """For `reported`: a regular expression whose one group finds the number of allocations."""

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
    """The tool's name. Only builds that have the same name can be compared."""
    version: Trimmed | None = None
    """The value of `{version}` when no `@VERSION` is given."""
    files: tuple[Copy, ...] = ()
    """Files and folders that are copied to `{subject}`, without what git ignores. Each is a path,
    or a table that renames it."""
    pip: tuple[Trimmed, ...] = ()
    """Requirements, or paths of projects and wheels, to install in an environment on the `PATH`.
    `"{subject}"` installs the copied project."""
    apt: tuple[Trimmed, ...] = ()
    """Debian packages to install. Without Docker, the machine must already have them."""
    git: Trimmed | None = None
    """A repository that is checked out as `{subject}` at `version`. Without a version, thrice takes
    a local repository's working tree or a remote one's `HEAD`."""
    image: Trimmed | None = None
    """A Docker image to start from in place of the base image. It needs Python 3.9 or later, which
    thrice adds if the image has apt or apk."""
    build: tuple[str, ...] = ()
    """Shell commands that run once in `{subject}`, with the network and your package index
    settings. They have a `pip`, which is the image's own if the subject has `image` and no
    `pip`."""
    env: dict[str, str] = Field(default_factory=dict)
    """Environment variables for every run."""
    index: Index
    """How to run the tool on one repository."""
    facts: FactsTable | None = None
    """How to read the output of an indexer. A subject has this or `[diagnostics]`, not both."""
    diagnostics: DiagnosticsTable | None = None
    """How to read the output of a linter or type checker. A field that is given no path is looked
    for under the names that tools usually give it."""
    snapshot: Snapshot | None = None
    """One value to compare between the runs, in a JSON file that as a whole always differs."""
    heap: Heap = Heap()
    """How the heap is measured."""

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
