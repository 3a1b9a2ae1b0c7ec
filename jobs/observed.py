"""What a job has seen of one build so far. It becomes the job's record."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from thrice.jobs.workspace import RunFailedError
from thrice.results.formats.fact_lines import FactCounts
from thrice.results.graders.drift import summarize
from thrice.results.records.job import Blob, Drift, Run, Shrunk, Status, Unchecked


@dataclass(kw_only=True)
class Observed:
    runs: list[Run] = field(default_factory=list)
    trials: list[Run] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    counted: dict[str, FactCounts] = field(default_factory=dict)
    """The facts of each output, by its hash."""
    failure: RunFailedError | None = None
    profile: Blob | None = None
    instruction_profile: Blob | None = None
    shrunk: Shrunk | None = None
    unchecked: Unchecked | None = None
    payload: dict[str, Any] = field(default_factory=dict)
    """The check's own key of the record, as JSON."""

    @property
    def status(self) -> Status:
        return self.failure.status if self.failure else Status.DRIFT if self.drift else Status.OK

    @property
    def reason(self) -> str | None:
        return self.failure.reason if self.failure else summarize(self.drift) or None

    @contextmanager
    def until_a_run_fails(self) -> Iterator[None]:
        """A run that fails ends the block, and is kept as the job's result."""
        try:
            yield
        except RunFailedError as failure:
            self.failure = failure
            self.trials.append(failure.run)
