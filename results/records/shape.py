"""The conditions a sweep ran under. Memory is graded only between equal shapes."""

import json
from collections.abc import Iterator, Mapping
from enum import StrEnum

from pydantic import BaseModel, computed_field

from thrice.results.records.base import Record
from thrice.results.support.disk import sha256_of


class SandboxKind(StrEnum):
    DOCKER = "docker"
    PROCESS = "process"


class HeapProbe(StrEnum):
    MALLOC = "malloc"
    """The default. It also measures the programs that bypass malloc, each as suits it."""
    REPORTED = "reported"
    NONE = "none"


class CountMethod(StrEnum):
    HARDWARE = "hardware"
    VALGRIND = "valgrind"


class BaseSystem(Record):
    os: str
    """The release of the operating system."""
    libc: str
    """The version of the C library."""
    python: str
    """The version of Python."""


class NodeShape(Record):
    """The part of a shape that belongs to the machine."""

    cpu_model: str
    """The model of the processor."""
    architecture: str
    """Its architecture."""
    cgroup_version: int | None = None
    """The version of the kernel's control groups."""
    slots: int
    """How many jobs could run at once."""
    instructions: CountMethod | None = None
    """How instructions were counted, if they were."""


class RepoShape(Record):
    pin: str
    memory_bytes: int | None = None
    """Set when the repository asked for more than the sweep's slot."""


class Conditions(Record):
    """The part of a shape that all jobs of a sweep share."""

    sandbox: SandboxKind
    memory_bytes: int
    cpus: int
    base: BaseSystem
    subject: str
    heap_probe: HeapProbe
    repos: dict[str, RepoShape]


class Shape(Conditions):
    node: NodeShape | None = None
    """None on a mixed cluster, where only each job's record has it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        fields = self.model_dump(mode="json", exclude={"id"}, exclude_none=True)
        return sha256_of(json.dumps(fields, sort_keys=True).encode())[:12]


class Difference(Record):
    field: str
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.field}: {self.found}, expected {self.expected}"


def condition_differences(expected: Conditions, found: Conditions) -> list[Difference]:
    fields = set(Conditions.model_fields)
    return list(_walk("", expected.model_dump(include=fields), found.model_dump(include=fields)))


def differences(expected: BaseModel, found: BaseModel, prefix: str = "") -> list[Difference]:
    return list(_walk(prefix, expected.model_dump(), found.model_dump()))


def _walk(path: str, expected: object, found: object) -> Iterator[Difference]:
    expected, found = _by_name(expected), _by_name(found)
    if isinstance(expected, Mapping) and isinstance(found, Mapping):
        for key in {**expected, **found}:
            yield from _walk(f"{path}.{key}" if path else key, expected.get(key), found.get(key))
    elif expected != found:
        yield Difference(field=path, expected=_shown(expected), found=_shown(found))


def _by_name(value: object) -> object:
    """Tables that have names are compared one by one."""
    if isinstance(value, tuple) and value and isinstance(value[0], Mapping) and "name" in value[0]:
        return {it["name"]: it for it in value}
    return value


def _shown(value: object) -> str:
    return "absent" if value is None else "present" if isinstance(value, Mapping) else str(value)
