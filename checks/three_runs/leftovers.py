"""Keeping the cold run cold in a repository that the subject has been run on before.

A name only makes a file suspect. What the subject writes when the suspects are gone shows which
of them are its own.
"""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from thrice.corpus.tree import TreeFile
from thrice.images.subject import STREAMS, Subject
from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.formats.diagnostics import TREE
from thrice.results.records.job import Run, RunKind, Status
from thrice.results.support.patterns import covers
from thrice.results.support.text import plural, printable

_CACHE_MARK = "CACHEDIR.TAG"


def leave_out_leftovers(workspace: Workspace, known: frozenset[str] | None) -> frozenset[str]:
    """Returns the files that are from an earlier run of the subject. An earlier round knows them.

    Raises RunFailedError if they cannot be told from the repository's own files.
    """
    found = _find(workspace) if known is None else known
    if found:
        workspace.notes.append(
            f"Left out {_listed(found)}, which the subject writes itself, so that the cold run is "
            "cold."
        )
    first, *others = workspace.trees
    workspace.trees = [replace(first, files=_without(first.files, found)), *others]
    return found


def _find(workspace: Workspace) -> frozenset[str]:
    subject = workspace.build.recipe.subject
    outputs = _outputs(subject)
    places = dict(_suspects(workspace.files, subject))
    if not places:
        return frozenset()
    bare, has_failed = _try_without(workspace, places, "trial without earlier output")
    if has_failed:
        # It needs some of them. Those in a folder of sources are taken to be sources.
        if doubtful := {it for it, place in places.items() if _is_hidden(place) or it in outputs}:
            _refuse_unless_it_fails_anyway(workspace, doubtful)
        return frozenset()
    paths = sorted({it for path, place in places.items() for it in _from(place, path)})
    made = {
        path for path, state in workspace.sandbox.identify(workspace.repo, paths).items() if state
    }
    own = {
        path
        for path, place in places.items()
        if made.intersection(_from(place, path)[1:] or [path])
    }
    # The rest of a hidden folder that it made is old cache or else settings, which would matter.
    doubtful = {it for it, place in places.items() if _is_hidden(place) and place in made} - own
    if doubtful:
        sources = places.keys() - own - doubtful
        kept, has_failed = _try_without(workspace, own | sources, "trial with earlier output")
        if has_failed or kept.result != bare.result:
            raise _not_cold(doubtful, kept)
    return frozenset(own | doubtful)


def _outputs(subject: Subject) -> set[str]:
    snapshot = [subject.snapshot.file] if subject.snapshot else []
    return {*subject.index.outputs, *snapshot} - {*STREAMS, TREE}


def _suspects(files: Sequence[TreeFile], subject: Subject) -> Iterator[tuple[str, str]]:
    """Each file in an output's folder or in what looks like a cache, with that place."""
    places = {_place_of(output) for output in _outputs(subject)}
    for file in files:
        top, _, rest = file.path.partition("/")
        if top.startswith(".") and ("cache" in top.lower() or rest == _CACHE_MARK):
            places.add(top)
    below = tuple(f"{place}/" for place in places)
    for file in files:
        is_inside = f"{file.path}/".startswith(below) and not file.is_git_metadata
        if is_inside and not any(covers(it, file.path) for it in subject.index.keep):
            yield file.path, min(it for it in places if f"{file.path}/".startswith(f"{it}/"))


def _place_of(output: str) -> str:
    """Its outermost hidden folder, or else its folder. One at the top stands for itself."""
    hidden = (it for it in _from("", posixpath.dirname(output)) if _is_hidden(it))
    return next(hidden, posixpath.dirname(output) or output)


def _from(place: str, path: str) -> list[str]:
    """The folders from `place` down to the path, and the path itself."""
    parts = path.split("/")
    steps = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    return [step for step in steps if len(step) >= len(place)]


def _is_hidden(path: str) -> bool:
    return posixpath.basename(path).startswith(".")


def _without(files: Sequence[TreeFile], paths: Collection[str]) -> list[TreeFile]:
    return [file for file in files if file.path not in paths]


def _try_without(workspace: Workspace, paths: Collection[str], label: str) -> tuple[Run, bool]:
    """A cold run that counts for nothing else, and whether it failed."""
    workspace.start_afresh(_without(workspace.files, paths))
    try:
        return replace(workspace, notes=[]).run(RunKind.COLD, label), False
    except RunFailedError as failure:
        return failure.run, True


def _refuse_unless_it_fails_anyway(workspace: Workspace, doubtful: Collection[str]) -> None:
    run, has_failed = _try_without(workspace, (), "trial with earlier output")
    if not has_failed:
        raise _not_cold(doubtful, run)


def _not_cold(paths: Collection[str], run: Run) -> RunFailedError:
    reason = (
        f"the subject's result depends on {_listed(paths)} where it keeps its output or its cache, "
        "so no run would be cold. Remove them from the repository, or if they are settings, list "
        "them as keep under [index]"
    )
    return RunFailedError(Status.NOT_COLD, reason, run)


def _listed(paths: Collection[str]) -> str:
    first = ", ".join(map(printable, sorted(paths)[:3]))
    return f"{plural(len(paths), 'file')} ({first}{', ...' if len(paths) > 3 else ''})"
