"""Running a new tool once, and finding where its results are and how to read them."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from thrice.checks.trial.records import TRIED, Tried
from thrice.images.subject import STDERR, STDOUT, STREAMS
from thrice.jobs.observed import Observed
from thrice.jobs.parsing import trouble_in
from thrice.jobs.workspace import RunFailedError, Workspace, unusable
from thrice.results.formats.diagnostics import TREE, OutputKind, as_printed
from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.guessing import EXAMPLES, Guess, guess
from thrice.results.formats.remarks import ToolFailedError
from thrice.results.records.blobs import lines_of
from thrice.results.records.job import Run, Status
from thrice.results.support.text import excerpt

# A shell gives these two to a command that it cannot start.
_ANY_EXIT = [code for code in range(256) if code not in (126, 127)]
_LEFT_AS_IT_WAS = re.compile(rb"\bfiles? (?:left unchanged|already formatted)")


def try_the_tool(workspace: Workspace, observed: Observed) -> None:
    command = workspace.build.recipe.subject.index.command
    tried = None
    if _may_take_paths(command, workspace):
        with suppress(RunFailedError):
            tried = _attempt(workspace, (*command, "{args}", "{paths}"))
    TRIED.keep(observed, tried or _attempt(workspace, command))


def _may_take_paths(command: Sequence[str], workspace: Workspace) -> bool:
    """Whether the command says nothing yet of what to work on."""
    tops = {file.path.partition("/")[0] for file in workspace.files} | {".", "-", "{paths}"}
    return not any(
        "{repo}" in word or " " in word or posixpath.normpath(word).partition("/")[0] in tops
        for word in command[1:]
    )


def _attempt(workspace: Workspace, command: Sequence[str]) -> Tried:
    subject = workspace.build.recipe.subject
    named = [it for it in subject.index.outputs if it not in (*STREAMS, TREE)]
    workspace.start_afresh()
    run = workspace.ask("trial", command, _ANY_EXIT, outputs=[*STREAMS, *named])
    logs = {name: _log(workspace, run, name) for name in (STDERR, STDOUT)}
    tried = partial(Tried, command=tuple(command), exit_code=run.exit_code)
    file, found = _best_output(workspace, run)
    if isinstance(found, Guess) and found.count:
        _require_no_trouble(workspace, run, logs, file, found_nothing=False)
        examples = tuple(excerpt(as_printed(it.decode())) for it in found.examples)
        kind = subject.output_kind
        return tried(kind=kind, file=file, keys=found.keys, count=found.count, examples=examples)
    changed = workspace.rewrites().changed
    says_so = any(map(_LEFT_AS_IT_WAS.search, logs.values()))
    if not found or (subject.diagnostics and file == STDOUT and (changed or says_so)):
        _require_no_trouble(workspace, run, logs, TREE, found_nothing=False)
        # Some formatters exit with 1 when they have changed a file.
        if run.exit_code > bool(changed):
            raise _gave_up(run, logs)
        examples = tuple(map(excerpt, changed[:EXAMPLES]))
        return tried(
            kind=OutputKind.TREE, file=TREE, keys={}, count=len(changed), examples=examples
        )
    _require_no_trouble(workspace, run, logs, file, found_nothing=True)
    if isinstance(found, NoFactsError):
        raise unusable(run, file, found)
    if run.exit_code:
        raise _gave_up(run, logs)
    # Silence or a summary does not show the form that diagnostics would take.
    keys = {} if found.keys.get("format") == "text" else found.keys
    return tried(kind=subject.output_kind, file=file, keys=keys, count=0, examples=())


def _best_output(workspace: Workspace, run: Run) -> tuple[str, Guess | NoFactsError | None]:
    """The table's output, or stderr if only that holds diagnostics. None for a formatter."""
    subject = workspace.build.recipe.subject
    if not (table := subject.table):
        return TREE, None

    def read(name: str) -> Guess | NoFactsError:
        output = run.output(name)
        assert output, "the run was asked for it"
        try:
            return guess(partial(lines_of, workspace.blobs.open, output), table, workspace.places)
        except NoFactsError as error:
            return error

    found = read(table.file)
    is_settled = isinstance(found, ToolFailedError) or (isinstance(found, Guess) and found.count)
    if not is_settled and subject.diagnostics and table.file == STDOUT:
        other = read(STDERR)
        # Python's own warnings have the form of diagnostics.
        if isinstance(other, Guess) and any(b"Warning: " not in it for it in other.examples):
            return STDERR, other
    return table.file, found


def _log(workspace: Workspace, run: Run, name: str) -> bytes:
    if not (blob := run.stderr if name == STDERR else run.stdout):
        return b""
    with workspace.blobs.open(blob) as stream:
        return stream.read()


def _require_no_trouble(
    workspace: Workspace, run: Run, logs: Mapping[str, bytes], read: str, *, found_nothing: bool
) -> None:
    others = {name: log for name, log in logs.items() if name != read}
    if trouble := trouble_in(others, None, workspace.places, found_nothing=found_nothing):
        raise unusable(run, *trouble)


def _gave_up(run: Run, logs: Mapping[str, bytes]) -> RunFailedError:
    last = (logs[STDERR].strip() or logs[STDOUT].strip()).splitlines()[-3:]
    said = f": {excerpt(b' '.join(last), 300)}" if last else ""
    return RunFailedError(Status.CRASHED, f"the trial run exited with {run.exit_code}{said}", run)
