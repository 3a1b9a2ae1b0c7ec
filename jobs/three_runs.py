"""The heart of a sweep: cold, warm, warm."""

from dataclasses import dataclass, field

from thrice.jobs.workspace import RunFailedError, Workspace, hash_seed
from thrice.results.architecture import Architectures
from thrice.results.conduct import Conduct
from thrice.results.coverage import Coverage
from thrice.results.drift import drift_between, drift_in_three, summarize
from thrice.results.fact_lines import FactCounts
from thrice.results.ratchet import Ratchet
from thrice.results.records import Blob, Cause, Drift, Run, RunKind, Shrunk, Status, Unchecked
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
    counted: dict[str, FactCounts] = field(default_factory=dict)
    """The facts of each output, by its hash."""
    leftovers: frozenset[str] | None = None
    """The repository's files that are from an earlier run of the subject, once that is known."""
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
        found = drift_in_three(runs, workspace.blobs.open)
        if observed.runs:  # of an earlier round
            found += drift_between(observed.runs[0], runs[0], Cause.NOTHING, workspace.blobs.open)
        known = {(it.cause, it.output) for it in observed.drift}
        observed.drift += [it for it in found if (it.cause, it.output) not in known]
    observed.runs += runs
