"""What a job does with its slot, for each build that it was given."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from thrice.jobs.architecture import ask_architecture
from thrice.jobs.contracts import try_contracts
from thrice.jobs.coverage import ask_coverage
from thrice.jobs.edits import try_edits
from thrice.jobs.leftovers import leave_out_leftovers
from thrice.jobs.profile import profile
from thrice.jobs.ratchet import try_ratchet
from thrice.jobs.shrink import shrink
from thrice.jobs.spec import JobSpec, Side
from thrice.jobs.three_runs import Observed, run_three_times
from thrice.jobs.tokens.job import measure_tokens
from thrice.jobs.variance.trial import run_trial
from thrice.jobs.vary import try_variations
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.sweep import Checks, JobKind

OpenWorkspace = Callable[[Side, Observed, str], AbstractContextManager[Workspace]]


def observe(spec: JobSpec, open_workspace: OpenWorkspace) -> list[Observed]:
    """Every round gets a new sandbox. The order alternates, so neither build always goes first."""
    checks = spec.checks
    sides = [(side, Observed(), letter) for side, letter in zip(spec.sides, "AB", strict=False)]
    for number in range(1, checks.rounds + 1):
        for side, observed, letter in sides if number % 2 else reversed(sides):
            if observed.failure:
                continue
            prefix = f"{letter}, round {number}: " if len(sides) > 1 else ""
            with open_workspace(side, observed, prefix) as workspace:
                workspace.round = number
                _examine(workspace, observed, checks if number == 1 else Checks())
                if checks.profile and number == checks.rounds and not observed.failure:
                    observed.profile = profile(workspace)
                if checks.shrink_s and observed.status.is_subject_failure:
                    observed.shrunk = shrink(
                        workspace, observed, checks.shrink_s, lambda w, o: _examine(w, o, checks)
                    )
    return [observed for _, observed, _ in sides]


def _examine(workspace: Workspace, observed: Observed, checks: Checks) -> None:
    try:
        _KINDS[checks.kind](workspace, observed, checks)
    except RunFailedError as failure:
        observed.failure = failure
        observed.trials.append(failure.run)


def _three_runs(workspace: Workspace, observed: Observed, checks: Checks) -> None:
    leave_out_leftovers(workspace, observed)
    workspace.start_afresh()
    run_three_times(workspace, observed)
    if checks.edits and not observed.failure:
        try_edits(workspace, observed)
    if checks.vary and not observed.failure:
        try_variations(workspace, observed)


_KINDS = {
    JobKind.THREE_RUNS: _three_runs,
    JobKind.RATCHET: try_ratchet,
    JobKind.ARCH: ask_architecture,
    JobKind.COVERAGE: ask_coverage,
    JobKind.TOKENS: measure_tokens,
    JobKind.CONTRACTS: try_contracts,
    JobKind.VARIANCE: run_trial,
}
