"""A check's own parts of a subject file and of a job's record, which shared code only carries."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from thrice.images.recipe import Recipe
from thrice.jobs.observed import Observed
from thrice.results.records.job import JobRecord

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class SubjectTable(Generic[M]):
    key: str
    model: type[M]
    description: str
    """For the manual and the schema of subject files."""
    is_part_of_the_build: bool = True
    """If so, a subject with another value here is another build."""

    def of(self, recipe: Recipe) -> M | None:
        table = recipe.tables.get(self.key)
        return None if table is None else self.model.model_validate(table)


@dataclass(frozen=True)
class Payload(Generic[M]):
    key: str
    model: type[M]

    def of(self, record: JobRecord) -> M | None:
        seen = (record.model_extra or {}).get(self.key)
        return None if seen is None else self.model.model_validate(seen)

    def keep(self, observed: Observed, seen: M) -> None:
        observed.payload = {self.key: seen.model_dump(mode="json")}
