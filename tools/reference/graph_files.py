"""The extractor's two TOML files, as models.

The extractor reads them without pydantic, which takes too long to import. Tests hold these models
to its parsers.
"""

from typing import Annotated, Literal

from pydantic import Field

from thrice.extractor.constraints.providers import DEFAULT_SECONDS, MOST_SECONDS
from thrice.results.support.userfiles import TomlTable, Trimmed

Texts = Trimmed | Annotated[list[Trimmed], Field(min_length=1)]


class Component(TomlTable):
    name: Trimmed
    """The name that rules use for it."""
    paths: Texts | None = None
    """Its files and folders, from the repository's root. `*` and `?` match within a name, and `**`
    matches any run of folders."""
    exclude: Texts | None = None
    """Files and folders to leave out of `paths`."""
    external: Texts | None = None
    """In place of `paths`: outside packages, as imports spell them. Only `forbid` can name such a
    component."""


class Rule(TomlTable):
    name: Trimmed
    """The name that a breach is reported under."""
    reason: Trimmed
    """Why the rule exists. It is shown with each breach."""
    sources: Texts | None = Field(default=None, alias="from")
    """The components that `forbid` or `allow_only` limits."""
    layers: list[Texts] | None = None
    """Components, outermost first. None may use an earlier one. Those in an inner list share a tier
    and may not use each other."""
    forbid: Texts | None = None
    """The components that those in `from` may not use."""
    allow_only: Trimmed | list[Trimmed] | None = None
    """The only other components that those in `from` may use. Outside packages stay allowed."""
    no_cycles: Texts | None = None
    """Components among which there may be no cycle."""
    include_tests: bool = False
    """Whether tests are held to the rule too."""


class Provider(TomlTable):
    name: Trimmed
    """The name that its facts and warnings are reported under."""
    command: list[str] = Field(min_length=1)
    """The program and its arguments. No shell is involved."""
    timeout: float = Field(default=DEFAULT_SECONDS, gt=0, le=MOST_SECONDS)
    """Its time limit, in seconds."""


class Config(TomlTable):
    version: Literal[1]
    """The version of this file format."""
    pages: Trimmed | list[Trimmed] | None = None
    """The Markdown pages whose front matter declares more components and rules. The default is
    every `*.intent.md`."""
    component: list[Component] | Component = Field(default_factory=list[Component])
    """One table for each named part of the repository."""
    rule: list[Rule] | Rule = Field(default_factory=list[Rule])
    """One table for each rule. It has exactly one of `layers`, `forbid`, `allow_only` and
    `no_cycles`."""
    provider: list[Provider] | Provider = Field(default_factory=list[Provider])
    """One table for each outside program that adds facts."""


class Service(TomlTable):
    repo: Trimmed
    """The root of a repository, relative to this file."""
    name: str = ""
    """The service's name, which also counts as a host name. The default is its folder's name."""
    folder: str = ""
    """The part of the repository that is this service. The default is all of it."""
    hosts: tuple[Trimmed, ...] = ()
    """Its host names, with or without a port. A call to one is matched only against this
    service."""
    base_urls: tuple[str, ...] = ()
    """The URLs or paths under which a gateway serves the service's root."""


class Cluster(TomlTable):
    version: Literal[1]
    """The version of this file format."""
    service: list[Service] = Field(min_length=1)
    """One table for each service."""
