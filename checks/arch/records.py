"""The architectures that an expectations file asks for, and those that a subject named."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from thrice.checks.parts import Payload
from thrice.results.records.base import Record
from thrice.results.support.userfiles import (
    Count,
    Name,
    TomlTable,
    Trimmed,
    require_distinct,
    require_known,
)

UNLABELLED = ""

Tier = Annotated[tuple[Trimmed, ...], Field(min_length=1)]


class Expect(StrEnum):
    LABELS = "labels"
    NOTHING = "nothing"
    NO_TAXONOMY = "no_taxonomy"


class Documented(TomlTable):
    label: Trimmed
    """The name of the architecture, such as `rails-mvc`."""
    order: tuple[Tier, ...]
    """Tiers of layers, outermost first. The tool must name layers of at least two tiers, and put
    any two of different tiers in this order."""
    order_from: Literal["project", "framework"] | None = None
    """Whose documentation gives the order."""
    enforced_by: Trimmed | None = None
    """What fails the project's own build on a violation. If this is set, the tool must report
    none."""

    @model_validator(mode="after")
    def _is_an_order(self) -> Self:
        if len(self.order) < 2:
            raise ValueError('order needs two tiers or more, as in [["ui"], ["data"]]')
        require_distinct("layer", (layer for tier in self.order for layer in tier))
        return self


class Row(TomlTable):
    name: Name
    """The name of a repository in the corpus."""
    expect: Expect
    """With `labels`, the tool must name exactly the architectures below. With `nothing`, it must
    name none. `no_taxonomy` is a known gap, which any label closes."""
    says: Trimmed | None = None
    """What the project's documentation says about its architecture."""
    source: Trimmed | None = None
    """Where it says so."""
    not_graded: tuple[Trimmed, ...] = ()
    """Labels that are neither asked for nor wrong."""
    known_gap: Trimmed | None = None
    """The work that is missing, for an expectation that is known not to be met. It holds for every
    subject, and excuses no crash and no changed count."""
    architecture: tuple[Documented, ...] = ()
    """The architectures that the tool must name."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.architecture) != (self.expect is Expect.LABELS):
            verb = "cannot have" if self.architecture else "needs"
            raise ValueError(f'expect = "{self.expect}" {verb} a [[repo.architecture]] table')
        if self.expect is Expect.NOTHING and self.not_graded:
            raise ValueError('expect = "nothing" allows no label. Remove not_graded')
        if self.expect is Expect.NO_TAXONOMY and not self.known_gap:
            raise ValueError('expect = "no_taxonomy" needs known_gap, to say what is missing')
        require_distinct("label", (*(it.label for it in self.architecture), *self.not_graded))
        return self


class Expectations(TomlTable):
    labelling: Trimmed | None = None
    """Who or what wrote the expectations."""
    framework_sources: dict[str, str] = Field(default_factory=dict)
    """For each framework, where its order of layers is documented."""
    repo: tuple[Row, ...] = ()
    """One table for each repository to check."""
    pinned_violations: dict[Trimmed, dict[Trimmed, Count]] = Field(default_factory=dict)
    """The expected number of violations, by subject and then by repository. `--pin` writes it."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not self.repo:
            raise ValueError("has no row. Add a [[repo]] table")
        names = [row.name for row in self.repo]
        require_distinct("repository", names)
        for subject, pins in self.pinned_violations.items():
            require_known(f"pinned_violations.{subject}", "row", pins, names)
        return self

    def row(self, name: str) -> Row:
        return next(row for row in self.repo if row.name == name)


class Named(Record):
    label: str
    order: tuple[tuple[str, ...], ...] | None = None
    """Outermost first. None if the subject does not say."""


class Architectures(Record):
    named: tuple[Named, ...]
    violations: dict[str, int] | None = None
    """By label, or under UNLABELLED. None if the subject does not say."""

    @property
    def labels(self) -> list[str]:
        return sorted({it.label for it in self.named})

    @property
    def violation_count(self) -> int | None:
        return None if self.violations is None else sum(self.violations.values())


ARCHITECTURES = Payload("architectures", Architectures)
