"""The three runs again, for a tool whose runtime must be asked about its heap.

Go can answer only on standard error, and a JVM announces that it was asked. A tool may pass either
on to its outputs. So the runs that answer are others than those that are timed and compared.
"""

from thrice.checks.three_runs.runs import RUNS, variables_of
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace

# The collectors work harder in these runs.
_SLOWDOWN = 5


def ask_runtimes(workspace: Workspace, observed: Observed) -> None:
    """Replace the last three runs' figures, which are of anonymous memory, garbage and all."""
    runs, probe = observed.runs[-len(RUNS) :], workspace.probe
    if not (probe and any(run.runtimes and run.allocations is None for run in runs)):
        return
    workspace.start_afresh()
    asking, answered = probe.model_copy(update={"reports": True}), []
    for seed, run in enumerate(runs, start=1):
        workspace.announce(f"heap of the {run.label} run")
        environment = workspace.environment(variables_of(workspace, run.kind, seed))
        done = workspace.execute(
            environment, timeout_s=workspace.timeout_s * _SLOWDOWN, probe=asking
        )
        if done.figures.stopped_for or done.figures.exit_code != run.exit_code:
            observed.notes.append(
                "The heap is given as anonymous memory: when its runtime was told to report, "
                f"the {run.label} run {done.ending}."
            )
            return
        heap = done.figures.model_dump(include={"peak_heap_bytes", "heap_methods", "allocations"})
        answered.append(run.model_copy(update=heap))
    observed.runs[-len(RUNS) :] = answered
