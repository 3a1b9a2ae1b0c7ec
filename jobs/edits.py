"""Changing the tree under a warm cache. The result must equal a cold run of the changed tree."""

import posixpath
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from thrice.corpus.tree import TreeFile
from thrice.jobs.sandbox import NewFile
from thrice.jobs.three_runs import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.blobs import lines_of
from thrice.results.drift import drift_between
from thrice.results.facts import describe, parse_fields, relative_path
from thrice.results.records import Cause, Drift, RunKind
from thrice.results.text import MIB, printable

# Dealt to the chosen files in turn.
_CHANGES = (Cause.EDIT, Cause.RENAME, Cause.DELETE, Cause.EDIT, Cause.RENAME, Cause.DELETE)
_LARGEST_FILE = 4 * MIB


@dataclass(frozen=True, slots=True)
class Change:
    cause: Cause
    file: TreeFile
    keeps_size: bool


def try_edits(workspace: Workspace, observed: Observed) -> None:
    """All changes together first. Only if that drifts, each kind alone, to name the culprit.

    It starts from the cache that the three runs left.
    """
    files = _most_telling(workspace, observed)
    changes = [
        Change(cause, file, keeps_size=number > 0)
        for number, (cause, file) in enumerate(zip(_CHANGES, files, strict=False))
    ]
    if not changes:
        observed.notes.append("The repository has no file that could be edited.")
        return
    # An output that already differs between cold and warm would differ here too.
    known = {d.output for d in observed.drift if d.cause is Cause.CACHE}

    def trial(cause: Cause, chosen: Sequence[Change]) -> list[Drift]:
        drifts = _trial(workspace, observed, cause, chosen) if chosen else []
        return [drift for drift in drifts if drift.output not in known]

    if together := trial(Cause.CHANGES, changes):
        alone = [
            drift
            for cause in dict.fromkeys(_CHANGES)
            for drift in trial(cause, [change for change in changes if change.cause is cause])
        ]
        observed.drift += alone or together


def _most_telling(workspace: Workspace, observed: Observed) -> list[TreeFile]:
    """The files with most facts, or without that knowledge, files of the commonest type."""
    layout = workspace.build.recipe.subject.facts
    facts: Counter[str] = Counter()
    if layout and (output := observed.runs[0].output(layout.file)):
        for line in lines_of(workspace.blobs.open, output):
            path = describe(parse_fields(line), layout).path or ""
            facts[relative_path(path, workspace.name)] += 1
    files = [f for f in workspace.files if 0 < f.size <= _LARGEST_FILE and not f.is_git_metadata]
    types = Counter(posixpath.splitext(file.path)[1] for file in files)

    def rank(file: TreeFile) -> tuple[int, int, int]:
        shuffled = zlib.crc32(file.path.encode(errors="replace"))
        return -facts[file.path], -types[posixpath.splitext(file.path)[1]], shuffled

    return sorted(files, key=rank)[: len(_CHANGES)]


def _trial(
    workspace: Workspace, observed: Observed, cause: Cause, changes: Sequence[Change]
) -> list[Drift]:
    what = cause.replace("_", " ")
    if cause is not Cause.CHANGES:
        workspace.start_afresh()
        workspace.run(RunKind.COLD, f"cold before {what}")
    _apply(workspace, changes)
    warm = workspace.run(RunKind.WARM, f"warm after {what}")
    observed.trials.append(warm)
    workspace.start_afresh()
    _apply(workspace, changes)
    cold = workspace.run(RunKind.COLD, f"cold after {what}")
    observed.trials.append(cold)
    changed = tuple(f"{change.cause} {printable(change.file.path)}" for change in changes)
    drifts = drift_between(cold, warm, cause, workspace.blobs.open)
    return [drift.model_copy(update={"changed_files": changed}) for drift in drifts]


def _apply(workspace: Workspace, changes: Sequence[Change]) -> None:
    for change in changes:
        file, path = change.file, f"{workspace.repo}/{change.file.path}"
        if change.cause is Cause.EDIT:
            content = edited(b"".join(workspace.content(file)), keeps_size=change.keeps_size)
            new = NewFile.holding(file.path, content)
            workspace.sandbox.write(workspace.repo, [new])
        else:
            folder, name = posixpath.split(path)
            renamed = f"{folder}/renamed_{name}" if change.cause is Cause.RENAME else None
            workspace.sandbox.move([(path, renamed)])


def edited(content: bytes, *, keeps_size: bool) -> bytes:
    """A change of facts in any language: every line moves down, and the last paragraph may go.

    Keeping the size defeats a cache that looks at nothing else.
    """
    if keeps_size:
        return b"\n" + content[:-1]
    paragraphs = content.rstrip().rsplit(b"\n\n", 1)
    return b"\n\n" + paragraphs[0] + b"\n"
