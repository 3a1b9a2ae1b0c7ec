"""Cold runs that change things that should not matter."""

import zlib
from collections.abc import Mapping

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace, hash_seed
from thrice.results.graders.drift import drift_between
from thrice.results.records.job import Cause, Drift, RunKind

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
_LABELS = {Cause.NOTHING: "second cold", Cause.VARIATIONS: "all varied"}


def try_variations(workspace: Workspace, observed: Observed) -> None:
    """All of them together first. Only if that drifts, each alone, to name the culprit."""
    together = _trial(workspace, observed, Cause.VARIATIONS)
    if not together:
        return
    # An output that differs between any two runs says nothing about what was varied or edited.
    control = _trial(workspace, observed, Cause.NOTHING)
    unstable = {drift.output for drift in control}
    alone = [drift for cause in _ENVIRONMENTS for drift in _trial(workspace, observed, cause)]
    explained = unstable | {drift.output for drift in alone}
    observed.drift = [
        *(it for it in observed.drift if not (it.changed_files and it.output in unstable)),
        *control,
        *(drift for drift in alone if drift.output not in unstable),
        *(drift for drift in together if drift.output not in explained),
    ]


def _trial(workspace: Workspace, observed: Observed, cause: Cause) -> list[Drift]:
    varied = set(_ENVIRONMENTS) if cause is Cause.VARIATIONS else {cause}
    workspace.start_afresh(
        workspace.files[::-1] if Cause.CREATION_ORDER in varied else None,
        parent="some/other/place" if Cause.PATH in varied else "src",
        modified=_scattered if Cause.FILE_TIMES in varied else lambda _: FILE_TIME,
    )
    environment = {key: it for one in varied for key, it in _ENVIRONMENTS.get(one, {}).items()}
    label = _LABELS.get(cause, f"other {cause.replace('_', ' ')}")
    run = workspace.run(RunKind.COLD, label, environment)
    observed.trials.append(run)
    return drift_between(observed.runs[0], run, cause, workspace.blobs.open)


def _scattered(file: TreeFile) -> float:
    return FILE_TIME + 1 + zlib.crc32(file.path.encode(errors="replace")) % 100_000_000
