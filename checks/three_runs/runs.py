"""The heart of a sweep: cold, warm, warm."""

from thrice.jobs.observed import Observed
from thrice.jobs.workspace import RunFailedError, Workspace, hash_seed
from thrice.results.graders.drift import drift_between, drift_in_three
from thrice.results.records.job import Cause, RunKind

RUNS = ((RunKind.COLD, "cold"), (RunKind.WARM, "first warm"), (RunKind.WARM, "second warm"))


def variables_of(workspace: Workspace, kind: RunKind, seed: int) -> dict[str, str]:
    warm = workspace.build.recipe.subject.index.warm_env if kind is RunKind.WARM else {}
    return {**hash_seed(seed), **{name: workspace.filled(it) for name, it in warm.items()}}


def run_three_times(workspace: Workspace, observed: Observed) -> None:
    """Nothing is cleaned in between: leftovers read as source are a defect to find.

    Each run has its own hash seed, as it would for a user, but the same one in every sweep,
    so that allocation counts repeat.
    """
    runs = []
    try:
        for seed, (kind, label) in enumerate(RUNS, start=1):
            runs.append(workspace.run(kind, label, variables_of(workspace, kind, seed)))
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
