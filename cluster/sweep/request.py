"""All that the head node needs to run a sweep."""

from functools import cached_property
from pathlib import Path

from thrice.checks import check_of
from thrice.checks.base import Check
from thrice.cluster.options import Access
from thrice.corpus.files import Repo
from thrice.corpus.groups import Group
from thrice.images.recipe import Recipe
from thrice.results.records.accepted import Rules
from thrice.results.records.base import Record
from thrice.results.records.sweep import CheckChoice, Invocation, SubjectBuild


class Diff(Record):
    """For two builds that get a job each, in place of sharing one."""

    rules: Rules
    reuse: bool
    """Whether a stored job may stand in for a new one."""


class Request(Record):
    """Its paths are inside `shipped` when it goes to a cluster."""

    command: str
    sweep_ids: tuple[str, ...]
    recipes: tuple[Recipe, ...]
    """One for each sweep id."""
    groups: tuple[Group, ...]
    """One for each job."""
    invocation: Invocation
    access: Access
    choice: CheckChoice
    diff: Diff | None = None
    resume: bool = False
    like: SubjectBuild | None = None
    """An earlier build to use again. A resumed sweep has its own."""
    shipped: Path | None = None

    @cached_property
    def check(self) -> Check:
        return check_of(self.choice)

    @property
    def repos(self) -> list[Repo]:
        return [repo for group in self.groups for repo in group.repos]
