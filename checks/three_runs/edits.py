"""Changing the tree under a warm cache. The result must equal a cold run of the changed tree."""

import posixpath
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from thrice.corpus.tree import TreeFile
from thrice.images.subject import STDOUT
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import NewFile
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.formats.facts import describe, parse_fields, relative_path
from thrice.results.graders.drift import drift_between
from thrice.results.graders.readable import readable
from thrice.results.records.blobs import lines_of
from thrice.results.records.job import Blob, Cause, Drift, Run, RunKind, Status
from thrice.results.support.text import MIB, printable

# Dealt to the chosen files in turn.
_CHANGES = (Cause.EDIT, Cause.RENAME, Cause.DELETE, Cause.EDIT, Cause.RENAME, Cause.DELETE)
_LARGEST_FILE = 4 * MIB
_REFUSALS = (Status.CRASHED, Status.NO_OUTPUT)
_ENDING = "how the run ended"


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

    def trial(cause: Cause, chosen: Sequence[Change]) -> list[Drift] | None:
        drifts = _trial(workspace, observed, cause, chosen) if chosen else []
        return drifts and [drift for drift in drifts if drift.output not in known]

    # A tree that the subject refuses says nothing of its cache, and a milder change may.
    if (together := trial(Cause.CHANGES, changes)) != []:
        alone = [
            drift
            for cause in dict.fromkeys(_CHANGES)
            for drift in trial(cause, [it for it in changes if it.cause is cause]) or ()
        ]
        observed.drift += alone or together or []
    elif workspace.build.recipe.subject.index.warm_env:
        # A tool that skips work may do all of it again when a file comes or goes.
        observed.drift += trial(Cause.EDIT, [it for it in changes if it.cause is Cause.EDIT]) or []


def _most_telling(workspace: Workspace, observed: Observed) -> list[TreeFile]:
    """The files with most facts, or without that knowledge, files of the commonest type."""
    facts: Counter[str] = Counter()
    if found := readable(workspace.build.summary(), observed.runs[0]):
        output, layout = found
        for line in lines_of(workspace.blobs.open, output):
            path = describe(parse_fields(line), layout).path or ""
            facts[relative_path(path, workspace.name)] += 1
    files = [f for f in workspace.files if 0 < f.size <= _LARGEST_FILE and not f.is_git_metadata]
    types = Counter(posixpath.splitext(file.path)[1] for file in files)

    def rank(file: TreeFile) -> tuple[bool, int, int, int]:
        shuffled = zlib.crc32(file.path.encode(errors="replace"))
        is_unread = not workspace.project.covers(file)
        return is_unread, -facts[file.path], -types[posixpath.splitext(file.path)[1]], shuffled

    return sorted(files, key=rank)[: len(_CHANGES)]


def _trial(
    workspace: Workspace, observed: Observed, cause: Cause, changes: Sequence[Change]
) -> list[Drift] | None:
    """None if the warm and the cold run both refuse the changed tree, and in the same way."""
    what = cause.replace("_", " ")
    changed = tuple(f"{change.cause} {printable(change.file.path)}" for change in changes)

    def run(kind: RunKind) -> tuple[Run, str | None]:
        """With its reason, if the subject ended by itself and gave no result."""
        _apply(workspace, changes)
        try:
            done, reason = workspace.run(kind, f"{kind} after {what}"), None
        except RunFailedError as failure:
            if failure.status not in _REFUSALS or failure.run.exit_code < 0:
                reason = f"{failure.reason}. The changes: {', '.join(changed)}"
                raise RunFailedError(failure.status, reason, failure.run) from None
            done, reason = failure.run, failure.reason
        observed.trials.append(done)
        return done, reason

    if cause is not Cause.CHANGES:
        workspace.start_afresh()
        workspace.run(RunKind.COLD, f"cold before {what}")
    warm, warm_refusal = run(RunKind.WARM)
    workspace.start_afresh()
    cold, cold_refusal = run(RunKind.COLD)
    if not (warm_refusal or cold_refusal):
        drifts = drift_between(cold, warm, cause, workspace.blobs.open)
    elif warm_refusal and cold_refusal and _ending(workspace, warm) == _ending(workspace, cold):
        observed.notes.append(f"Warm and cold alike refuse {', '.join(changed)}: {cold_refusal}")
        return None
    else:
        drifts = [
            Drift(
                cause=cause,
                first=cold.label,
                second=warm.label,
                output=_ENDING,
                removed=1,
                added=1,
                removed_lines=(cold_refusal or f"the {cold.label} run gave a result",),
                added_lines=(warm_refusal or f"the {warm.label} run gave a result",),
            )
        ]
    return [drift.model_copy(update={"changed_files": changed}) for drift in drifts]


def _ending(workspace: Workspace, run: Run) -> tuple[int, Blob | None]:
    """A log may differ between any two runs, so stdout counts only where it is an output."""
    subject = workspace.build.recipe.subject
    if subject.table and subject.table.is_parsed and subject.table.file == STDOUT:
        # Its summary may hold a duration, and its lines may come in any order.
        return run.exit_code, None
    return run.exit_code, run.stdout if STDOUT in subject.index.outputs else None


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
