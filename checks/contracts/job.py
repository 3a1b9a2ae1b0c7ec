"""Run each case of a contracts file in a new copy, and note what its commands did."""

import os
import posixpath
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from thrice.checks.contracts.files import Case, CaseStep, Contracts, Text
from thrice.checks.contracts.records import (
    SEEN_CASES,
    CachedSource,
    Change,
    ChangeKind,
    Obstacle,
    SeenCase,
    SeenCases,
    SeenFile,
    SeenProcess,
    SeenStep,
    SeenText,
)
from thrice.checks.contracts.texts import see_text
from thrice.images.subject import filled
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import Finished, OutputRefusedError
from thrice.jobs.tree import Tree
from thrice.jobs.workspace import Workspace, require_free_disk
from thrice.results.records.job import Unchecked
from thrice.results.support.patterns import PLACES, covers
from thrice.results.support.text import MIB, excerpt, format_size, printable

_LARGEST_TEXT = 64 * MIB
_MOST_STRAYS = 10
_NO_FILES = Tree(name="repo", files=(), tar=-1)

# Its arguments are a folder for the streams, the number of runs, and the command.
_LAUNCH = """
io=$1 n=$2; shift 2
[ "$n" = 1 ] && exec "$@" <"$io/stdin" 2>"$io/1.stderr"
while [ "$n" -gt 1 ]; do
    { "$@" <"$io/stdin" >"$io/$n.stdout" 2>"$io/$n.stderr"; echo $? >"$io/$n.exit"; } &
    n=$((n - 1))
done
"$@" <"$io/stdin" 2>"$io/1.stderr"; code=$?
wait; exit $code
"""


class _ObstacleError(Exception):
    def __init__(self, reason: str, *, is_the_sandbox: bool = False) -> None:
        self.obstacle = Obstacle(reason=printable(reason), is_the_sandbox=is_the_sandbox)


def try_contracts(workspace: Workspace, observed: Observed, contracts: Contracts | None) -> None:
    if not contracts:
        observed.unchecked = Unchecked(reason='the subject file has no contracts = "FILE"')
        return
    source = workspace.trees[0] if workspace.trees else None
    before = source and source.digest()
    cases = []
    for case in contracts.cases_of(workspace.name):
        workspace.announce(case.name)
        tree = source or _NO_FILES
        copy = replace(
            workspace, name=tree.name, trees=[replace(tree, name=case.folder or tree.name)]
        )
        cases.append(_Trial(copy, contracts).run(case))
    cached = source and CachedSource(before=before, after=source.digest())
    SEEN_CASES.keep(observed, SeenCases(cases=tuple(cases), cached_source=cached))


@dataclass(frozen=True)
class _Trial:
    workspace: Workspace
    contracts: Contracts

    def run(self, case: Case) -> SeenCase:
        self.workspace.start_afresh()
        steps = []
        try:
            for name in case.use:
                self._plant(self.contracts.files[name])
            for step in case.step:
                steps.append(self._step(step))
                if steps[-1].stopped:
                    break
        except _ObstacleError as error:
            return SeenCase(name=case.name, steps=tuple(steps), obstacle=error.obstacle)
        return SeenCase(name=case.name, steps=tuple(steps))

    def _step(self, step: CaseStep) -> SeenStep:
        sandbox = self.workspace.sandbox
        self._prepare(step)
        sandbox.changes()
        finished = self._launch(step)
        changes = {self._named(path): ChangeKind(kind) for path, kind in sandbox.changes()}
        changes = {path: kind for path, kind in changes.items() if not self._is_ours(path)}
        allowed = (*self.contracts.may_change, *step.may_change)
        strays = [path for path in changes if not any(covers(it, path) for it in allowed)]
        stopped = self.workspace.limit_reached(finished, _LARGEST_TEXT)
        seen = SeenStep(
            processes=() if stopped else tuple(self._processes(step, finished)),
            stopped=stopped,
            files={path: self._file(path, it, changes) for path, it in step.file.items()},
            strays=tuple(
                Change(path=printable(path), kind=changes[path]) for path in strays[:_MOST_STRAYS]
            ),
            stray_count=len(strays),
            wall_s=finished.figures.wall_s,
        )
        if step.read_only:
            self._shell("chmod -R u+w .")
        return seen

    def _prepare(self, step: CaseStep) -> None:
        self._plant({**step.files, f"{self._io}/stdin": step.stdin})
        if step.setup and (done := self._shell(step.setup)).figures.exit_code:
            how = self.workspace.limit_reached(done, _LARGEST_TEXT)
            how = how or f"exited with {done.figures.exit_code}"
            said = [excerpt(line) for line in done.stderr.strip().splitlines()[-1:]]
            raise _ObstacleError(": ".join([f"its setup {how}", *said]))
        # Whether the bits hold is seen by trying: they mean nothing to root.
        if step.read_only and self._shell("chmod -R a-w .; test ! -w .").figures.exit_code:
            reason = "the subject could write to a read-only tree, as root can. Use Docker"
            raise _ObstacleError(reason, is_the_sandbox=True)

    def _plant(self, files: Mapping[str, str]) -> None:
        texts = {self._located(path): text for path, text in files.items()}
        if refusal := self.workspace.sandbox.plant(texts):
            raise _ObstacleError(refusal.removeprefix(f"{self.workspace.repo}/"))

    def _shell(self, script: str) -> Finished:
        return self._run(self._script(script), self.workspace.repo)

    def _script(self, script: str) -> list[str]:
        return ["sh", "-ec", script, "sh", *map(self._filled, self.contracts.program)]

    def _launch(self, step: CaseStep) -> Finished:
        workspace = self.workspace
        if step.shell:
            command, cwd = self._script(step.shell), workspace.repo
        else:
            words = (*self.contracts.program, *(step.run or ()))
            command, cwd = [self._filled(word) for word in words], workspace.cwd
        if step.cwd:
            cwd = posixpath.join(workspace.repo, self._filled(step.cwd))
        launch = ["sh", "-c", _LAUNCH, "sh", self._io, str(step.at_once)]
        return self._run([*launch, *command], cwd)

    def _run(self, command: Sequence[str], cwd: str) -> Finished:
        workspace = self.workspace
        env = {key: self._filled(value) for key, value in self.contracts.env.items()}
        finished = workspace.sandbox.run(
            command,
            env=workspace.environment() | env,
            cwd=cwd,
            timeout_s=workspace.timeout_s,
            stdout=f"{self._io}/1.stdout",
            max_output=_LARGEST_TEXT,
        )
        require_free_disk(finished, "a case cannot be trusted")
        return finished

    def _processes(self, step: CaseStep, first: Finished) -> list[SeenProcess]:
        seen = [
            SeenProcess(
                exit_code=first.figures.exit_code,
                stdout=self._text(f"{self._io}/1.stdout", step.stdout),
                stderr=self._first_stderr(step, first),
            )
        ]
        for stem in (f"{self._io}/{number}" for number in range(2, step.at_once + 1)):
            code = self._text(f"{stem}.exit", Text()).start.strip()
            seen.append(
                SeenProcess(
                    # It has no exit code if it was killed together with its shell.
                    exit_code=int(code) if code.isdecimal() else -signal.SIGKILL,
                    stdout=self._text(f"{stem}.stdout", step.stdout),
                    stderr=self._text(f"{stem}.stderr", step.stderr),
                )
            )
        return seen

    def _first_stderr(self, step: CaseStep, first: Finished) -> SeenText:
        """From a file, since a log lacks its middle. A command that never started has only that."""
        if first.stderr:
            return see_text(first.stderr, step.stderr, self._places)
        return self._text(f"{self._io}/1.stderr", step.stderr)

    def _file(self, path: str, expected: Text, changes: Mapping[str, ChangeKind]) -> SeenFile:
        place = self._located(path)
        exists = self.workspace.sandbox.identify("/", [place])[place] is not None
        return SeenFile(
            exists=exists,
            changed=any(
                f"{it}/".startswith(f"{path}/") and kind is not ChangeKind.REWRITTEN
                for it, kind in changes.items()
            ),
            text=self._text(place, expected)
            if exists and expected.is_about_content
            else SeenText(),
        )

    def _text(self, path: str, expected: Text) -> SeenText:
        sandbox = self.workspace.sandbox
        try:
            raw = sandbox.read(sandbox.root, os.path.relpath(path, sandbox.root), _LARGEST_TEXT)
        except OutputRefusedError as refusal:
            too_large = "max_output" in str(refusal)
            problem = f"is over {format_size(_LARGEST_TEXT)}" if too_large else str(refusal)
            return SeenText(problem=problem)
        return see_text(b"".join(raw), expected, self._places)

    @property
    def _io(self) -> str:
        return f"{self.workspace.sandbox.root}/io"

    @property
    def _places(self) -> dict[str, str]:
        root = self.workspace.sandbox.root
        return {"{repo}": self.workspace.repo} | {it: f"{root}/{it[1:-1]}" for it in PLACES}

    def _filled(self, text: str) -> str:
        places = {name[1:-1]: path for name, path in self._places.items()}
        return self.workspace.filled(filled(text, places))

    def _located(self, path: str) -> str:
        first, slash, rest = path.partition("/")
        return posixpath.join(self.workspace.repo, self._places.get(first, first) + slash + rest)

    def _named(self, path: str) -> str:
        """As a contract would spell it."""
        for name, place in self._places.items():
            if f"{path}/".startswith(f"{place}/"):
                return f"{name}{path.removeprefix(place)}".removeprefix("{repo}/")
        is_near = f"{path}/".startswith(f"{self.workspace.sandbox.root}/")
        return os.path.relpath(path, self.workspace.repo) if is_near else path

    def _is_ours(self, path: str) -> bool:
        return posixpath.dirname(path) == self._named(self._io)
