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
    order: tuple[Tier, ...]
    """Outermost first."""
    order_from: Literal["project", "framework"] | None = None
    enforced_by: Trimmed | None = None

    @model_validator(mode="after")
    def _is_an_order(self) -> Self:
        if len(self.order) < 2:
            raise ValueError('order needs two tiers or more, as in [["ui"], ["data"]]')
        require_distinct("layer", (layer for tier in self.order for layer in tier))
        return self


class Row(TomlTable):
    name: Name
    expect: Expect
    says: Trimmed | None = None
    source: Trimmed | None = None
    not_graded: tuple[Trimmed, ...] = ()
    known_gap: Trimmed | None = None
    architecture: tuple[Documented, ...] = ()

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.architecture) != (self.expect is Expect.LABELS):
            verb = "cannot have" if self.architecture else "needs"
            raise ValueError(f'expect = "{self.expect}" {verb} a [[repo.architecture]] table')
        if self.expect is Expect.NOTHING and self.not_graded:
            raise ValueError('expect = "nothing" allows no label. Remove not_graded')
        if self.expect is Expect.NO_TAXONOMY and not self.known_gap:
            raise ValueError('expect = "no_taxonomy" needs known_gap, the planned work')
        require_distinct("label", (*(it.label for it in self.architecture), *self.not_graded))
        return self


class Expectations(TomlTable):
    labelling: Trimmed | None = None
    framework_sources: dict[str, str] = Field(default_factory=dict)
    repo: tuple[Row, ...] = ()
    pinned_violations: dict[Trimmed, dict[Trimmed, Count]] = Field(default_factory=dict)
    """Subject, then repository."""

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
