"""Reducing a repository to the few files that still fail, or still differ, in the same way."""

import io
import re
import tarfile
import tempfile
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import TypeVar

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.graders.groups import Grouper
from thrice.results.graders.outputs import Outputs, changes_between
from thrice.results.records.blobs import chunks_of
from thrice.results.records.changes import TRIGGER_OF, Change, Changed
from thrice.results.records.job import Blob, Run, RunKind, Shrunk
from thrice.results.support.text import excerpt, plural, printable

T = TypeVar("T")

_SAME = attrgetter("change", "kind", "path", "line", "name")


def minimize(
    items: Sequence[T], still_fails: Callable[[list[T]], bool], may_go_on: Callable[[], bool]
) -> tuple[list[T], bool]:
    """Drop ever smaller stretches. Also says whether no single item can be dropped any more."""
    kept, stretch = list(items), len(items)
    while kept:
        stretch, start, before = max(min(stretch, len(kept)) // 2, 1), 0, len(kept)
        while start < len(kept):
            if not may_go_on():
                return kept, False
            rest = kept[:start] + kept[start + stretch :]
            if still_fails(rest):
                kept = rest
            else:
                start += stretch
        if stretch == 1 and len(kept) == before:
            break
    return kept, True


def shrink_repository(
    workspace: Workspace,
    original: Observed,
    budget_s: float,
    examine: Callable[[Workspace, Observed], None],
) -> Shrunk:
    def fails_alike(files: list[TreeFile]) -> bool:
        observed = Observed()
        with observed.until_a_run_fails():
            examine(_with_only(workspace, files), observed)
        return bool(_symptoms(observed) & _symptoms(original))

    return _shrink(workspace, [original], budget_s, fails_alike)


def shrink_to_change(
    workspaces: Sequence[Workspace],
    originals: Sequence[Observed],
    wanted: Mapping[Change, str],
    budget_s: float,
) -> Shrunk | None:
    """Keeps the first change between two builds that is of a wanted kind. None if there is none."""

    def first_change(
        runs: Sequence[Sequence[Run]], fits: Callable[[Changed], bool]
    ) -> Changed | None:
        old, new = (
            Outputs(repo=it.name, build=it.build.summary(), runs=own, open_blob=it.blobs.open)
            for it, own in zip(workspaces, runs, strict=True)
        )
        found: list[Changed] = []

        def note(change: Changed) -> None:
            if not found and fits(change):
                found.append(change)

        changes_between(old, new, Grouper(0), note)
        return found[0] if found else None

    runs = [it.runs for it in originals]
    if not (kept := first_change(runs, lambda it: wanted.get(it.change) in (it.kind, "*"))):
        return None

    def still_differ(files: list[TreeFile]) -> bool:
        runs, smaller = [], [_with_only(it, files) for it in workspaces]
        for workspace in smaller:
            workspace.start_afresh()
            try:
                runs.append([workspace.run(RunKind.COLD, "cold")])
            except RunFailedError:
                return False
        return first_change(runs, lambda it: _SAME(it) == _SAME(kept)) is not None

    shrunk = _shrink(workspaces[-1], originals, budget_s, still_differ)
    place = ":".join(str(part) for part in (kept.path, kept.line) if part)
    said = f"{kept.kind} {TRIGGER_OF[kept.change]} at {place}: {kept.name}"
    return shrunk.model_copy(update={"change": excerpt(said)})


def _with_only(workspace: Workspace, files: list[TreeFile]) -> Workspace:
    trees = [replace(workspace.trees[0], files=files)]
    return replace(workspace, trees=trees, notes=[], fact_counts={}, announce=lambda _: None)


def _shrink(
    workspace: Workspace,
    originals: Sequence[Observed],
    budget_s: float,
    has_symptom: Callable[[list[TreeFile]], bool],
) -> Shrunk:
    deadline, attempts = time.monotonic() + budget_s, 0
    runs = [run for it in originals for run in (*it.runs, *it.trials)]
    evidence = [blob for run in runs for _, blob in run.blobs()]

    def still_fails(files: list[TreeFile]) -> bool:
        nonlocal attempts
        attempts += 1
        workspace.announce(f"trying {plural(len(files), 'file')}")
        found = has_symptom(files)
        workspace.blobs.keep_only(evidence)
        return found

    content = [file for file in workspace.files if not file.is_git_metadata]
    git = [file for file in workspace.files if file.is_git_metadata]
    if git and still_fails(content):
        git = []
    kept, minimal = minimize(
        content, lambda files: still_fails(git + files), lambda: time.monotonic() < deadline
    )
    return Shrunk(
        files=tuple(printable(file.path) for file in kept),
        files_before=len(content),
        attempts=attempts,
        minimal=minimal,
        archive=_archive(workspace, git + kept),
    )


def _symptoms(observed: Observed) -> set[Hashable]:
    """What must recur. A smaller tree that fails for some other reason is of no use."""
    if observed.failure:
        return {(observed.status, re.sub(r"\d+|\S*/\S*", "", observed.failure.reason))}
    return {(drift.cause, drift.output, drift.order_only) for drift in observed.drift}


def _archive(workspace: Workspace, files: Sequence[TreeFile]) -> Blob:
    with tempfile.TemporaryFile() as stream:
        with tarfile.open(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT) as tar:
            for file in files:
                member = tarfile.TarInfo(file.path)
                member.size, member.mtime = file.size, FILE_TIME
                member.mode = 0o755 if file.executable else 0o644
                if file.link:
                    member.type, member.linkname = tarfile.SYMTYPE, file.link
                tar.addfile(member, io.BytesIO(b"".join(workspace.content(file))))
        stream.seek(0)
        return workspace.blobs.add(chunks_of(stream))
