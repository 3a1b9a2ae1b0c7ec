"""Cold runs that each change one thing that should not matter."""

import zlib
from collections.abc import Mapping

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.jobs.three_runs import Observed
from thrice.jobs.workspace import Workspace, hash_seed
from thrice.results.drift import drift_between
from thrice.results.records import Cause, Drift, RunKind

_ENVIRONMENTS: Mapping[Cause, Mapping[str, str]] = {
    Cause.PATH: {},
    Cause.HASH_SEED: hash_seed(2),
    # Turkish has its own rules for case. Where it is not installed, libc falls back to ASCII.
    Cause.LOCALE: {"LANG": "tr_TR.UTF-8", "LC_ALL": "tr_TR.UTF-8"},
    # Spelled out, so that it needs no zone database: fourteen hours ahead of UTC.
    Cause.TIME_ZONE: {"TZ": "LINT-14"},
    Cause.FILE_TIMES: {},
    Cause.CREATION_ORDER: {},
}


def try_variations(workspace: Workspace, observed: Observed) -> None:
    found = [drift for cause in _ENVIRONMENTS for drift in _trial(workspace, observed, cause)]
    if found:
        # An output that differs between any two runs says nothing about what was varied.
        control = _trial(workspace, observed, Cause.NOTHING)
        unstable = {drift.output for drift in control}
        observed.drift += [*control, *(drift for drift in found if drift.output not in unstable)]


def _trial(workspace: Workspace, observed: Observed, cause: Cause) -> list[Drift]:
    if cause is Cause.PATH:
        workspace.start_afresh(parent="some/other/place")
    elif cause is Cause.FILE_TIMES:
        workspace.start_afresh(modified=_scattered)
    elif cause is Cause.CREATION_ORDER:
        workspace.start_afresh(workspace.files[::-1])
    else:
        workspace.start_afresh()
    label = "second cold" if cause is Cause.NOTHING else f"other {cause.replace('_', ' ')}"
    run = workspace.run(RunKind.COLD, label, _ENVIRONMENTS.get(cause))
    observed.trials.append(run)
    return drift_between(observed.runs[0], run, cause, workspace.blobs.open)


def _scattered(file: TreeFile) -> float:
    return FILE_TIME + 1 + zlib.crc32(file.path.encode(errors="replace")) % 100_000_000
