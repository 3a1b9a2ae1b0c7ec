"""The clusters of services that a file defines, and what a subject said of their calls."""

import posixpath
from enum import StrEnum
from typing import Self

from pydantic import Field, field_validator, model_validator

from thrice.checks.parts import Payload
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.support.userfiles import (
    Count,
    Name,
    TomlTable,
    Trimmed,
    require_distinct,
    require_known,
)


class ServiceClass(StrEnum):
    CONNECTED = "connected"
    ISOLATED = "isolated"
    COVERAGE_GAP = "coverage_gap"


class Service(TomlTable):
    name: Name
    """The name of the service."""
    repo: Name
    """The repository of the corpus that holds it."""
    folder: str = ""
    """The part of that repository that is the service. The default is all of it."""
    hosts: tuple[Trimmed, ...] = ()
    """The host names by which others call it, for tools that can be told."""
    base_urls: tuple[Trimmed, ...] = ()
    """The URLs or paths under which it is served, for tools that can be told."""
    expect: ServiceClass
    """The class that the tool must give it."""
    known_gap: Trimmed | None = None
    """The work that is missing, if the tool is known to give another class. It excuses nothing
    else."""

    @field_validator("folder")
    @classmethod
    def _inside_the_repository(cls, folder: str) -> str:
        normal = posixpath.normpath(folder.strip().replace("\\", "/"))
        if normal.startswith("/") or normal.split("/")[0] == "..":
            raise ValueError(f'"{folder}" should be a relative path inside the repository')
        return "" if normal == "." else normal

    @field_validator("hosts")
    @classmethod
    def _no_urls(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if url := next((host for host in hosts if "/" in host), None):
            raise ValueError(f'"{url}" is not a host name. Put a URL in base_urls')
        return hosts

    @property
    def path(self) -> str:
        """From the folder that holds the cluster's repositories."""
        return f"{self.repo}/{self.folder}" if self.folder else self.repo


class ServiceCluster(TomlTable):
    name: Name
    """The name of the group, by which `--repos` and `thrice logs` know it."""
    says: Trimmed | None = None
    """What the documentation says about these services."""
    source: Trimmed | None = None
    """Where it says so."""
    known_gap: Trimmed | None = None
    """A known gap for every service of the group."""
    service: tuple[Service, ...] = ()
    """One table for each of at least two services."""

    @model_validator(mode="after")
    def _distinct_services(self) -> Self:
        if len(self.service) < 2:
            raise ValueError("needs two [[cluster.service]] tables or more")
        require_distinct("service", (it.name for it in self.service))
        require_distinct("folder", (it.path for it in self.service))
        return self

    @property
    def repos(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(it.repo for it in self.service))


class Counts(TomlTable):
    detected: Count
    """The number of calls that the tool finds."""
    resolved: Count
    """The number that it can follow to another service."""
    unresolved: Count
    """The number that it cannot follow."""

    def __str__(self) -> str:
        return ", ".join(f"{number:,} {what}" for what, number in self)


class Clusters(TomlTable):
    labelling: Trimmed | None = None
    """Who or what wrote the expectations."""
    cluster: tuple[ServiceCluster, ...] = ()
    """One table for each group of services that call one another."""
    pinned: dict[Trimmed, dict[Trimmed, dict[Trimmed, Counts]]] = Field(default_factory=dict)
    """The expected counts, by subject, then group, then service. `--pin` writes them."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not self.cluster:
            raise ValueError("has no cluster. Add a [[cluster]] table")
        names = [it.name for it in self.cluster]
        require_distinct("cluster", names)
        for subject, clusters in self.pinned.items():
            require_known(f"pinned.{subject}", "cluster", clusters, names)
            for name, pins in clusters.items():
                services = [it.name for it in self.named(name).service]
                require_known(f"pinned.{subject}.{name}", "service", pins, services)
        return self

    def named(self, name: str) -> ServiceCluster:
        return next(it for it in self.cluster if it.name == name)


class UnresolvedCall(Record):
    file: str | None = None
    line: int | None = None
    method: str | None = None
    url: str | None = None
    reason: str | None = None


class ServiceSeen(Record):
    classification: ServiceClass
    counts: Counts
    unresolved_calls: tuple[UnresolvedCall, ...] | None = None
    """None if the subject does not list them."""


class Coverage(Record):
    services: dict[str, ServiceSeen]
    """By their names in the clusters file. One that the subject left out is absent."""


COVERAGE = Payload("coverage", Coverage)


def services_of(record: JobRecord) -> dict[str, ServiceSeen]:
    return seen.services if (seen := COVERAGE.of(record)) else {}
