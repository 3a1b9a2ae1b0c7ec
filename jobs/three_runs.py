"""The heart of a sweep: cold, warm, warm."""

from dataclasses import dataclass, field

from thrice.jobs.workspace import RunFailedError, Workspace, hash_seed
from thrice.results.architecture import Architectures
from thrice.results.conduct import Conduct
from thrice.results.coverage import Coverage
from thrice.results.drift import drift_in_three, summarize
from thrice.results.ratchet import Ratchet
from thrice.results.records import Blob, Drift, Run, RunKind, Shrunk, Status, Unchecked
from thrice.results.tokens import TokenCosts
from thrice.results.variance import Conversation

RUNS = ((RunKind.COLD, "cold"), (RunKind.WARM, "first warm"), (RunKind.WARM, "second warm"))


@dataclass(kw_only=True)
class Observed:
    """What a job has seen of one build so far."""

    runs: list[Run] = field(default_factory=list)
    trials: list[Run] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failure: RunFailedError | None = None
    profile: Blob | None = None
    shrunk: Shrunk | None = None
    unchecked: Unchecked | None = None
    ratchet: Ratchet | None = None
    architectures: Architectures | None = None
    coverage: Coverage | None = None
    tokens: TokenCosts | None = None
    conduct: Conduct | None = None
    conversation: Conversation | None = None

    @property
    def status(self) -> Status:
        return self.failure.status if self.failure else Status.DRIFT if self.drift else Status.OK

    @property
    def reason(self) -> str | None:
        return self.failure.reason if self.failure else summarize(self.drift) or None


def run_three_times(workspace: Workspace, observed: Observed) -> None:
    """Nothing is cleaned in between: leftovers read as source are a defect to find.

    Each run has its own hash seed, as it would for a user, but the same one in every sweep,
    so that allocation counts repeat.
    """
    runs = []
    try:
        for seed, (kind, label) in enumerate(RUNS, start=1):
            runs.append(workspace.run(kind, label, hash_seed(seed)))
    except RunFailedError as failure:
        observed.failure = failure
        runs.append(failure.run)
    else:
        observed.drift = observed.drift or drift_in_three(runs, workspace.blobs.open)
    observed.runs += runs
