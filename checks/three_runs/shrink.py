"""Reducing a repository to the few files that still fail in the same way."""

import io
import re
import tarfile
import tempfile
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.records.blobs import chunks_of
from thrice.results.records.job import Blob, Shrunk
from thrice.results.support.text import plural, printable

T = TypeVar("T")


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
    deadline, attempts = time.monotonic() + budget_s, 0
    evidence = [blob for run in (*original.runs, *original.trials) for _, blob in run.blobs()]

    def still_fails(files: list[TreeFile]) -> bool:
        nonlocal attempts
        attempts += 1
        workspace.announce(f"trying {plural(len(files), 'file')}")
        observed, trees = Observed(), [replace(workspace.trees[0], files=files)]
        smaller = replace(workspace, trees=trees, notes=[], fact_counts={}, announce=lambda _: None)
        with observed.until_a_run_fails():
            examine(smaller, observed)
        workspace.blobs.keep_only(evidence)
        return bool(_symptoms(observed) & _symptoms(original))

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
