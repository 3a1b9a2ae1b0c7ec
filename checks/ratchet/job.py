"""Pin a baseline, then ask the subject's gate about four states of the repository."""

import posixpath
from collections import Counter
from collections.abc import Mapping

import msgspec

from thrice.checks.answers import read_answer
from thrice.checks.ratchet.injections import (
    NoInjectionError,
    injection_for,
    names_an_injected_module,
)
from thrice.checks.ratchet.records import RATCHET, GateAnswer, LeafFacts, Ratchet, State
from thrice.checks.ratchet.subject import GATE, Gate
from thrice.images.subject import STDOUT
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import NewFile
from thrice.jobs.workspace import Workspace
from thrice.results.formats.facts import describe, lookup, parse_fields, relative_path
from thrice.results.graders.readable import readable
from thrice.results.records.blobs import lines_of
from thrice.results.records.job import Run, RunKind, Unchecked
from thrice.results.support.text import excerpt, printable

_EXAMPLES = 3


def try_ratchet(workspace: Workspace, observed: Observed, language: str | None) -> None:
    gate = GATE.of(workspace.build.recipe)
    if not gate:
        observed.unchecked = Unchecked(reason="the subject file has no [gate] table")
        return
    try:
        injection = injection_for(workspace.files, workspace.content, language)
    except NoInjectionError as error:
        observed.unchecked = Unchecked(reason=str(error), applies=error.applies)
        return
    seen = Ratchet(
        language=injection.language.name,
        cycle=injection.language.between,
        policy=gate.policy,
        files={State.LEAF: tuple(injection.leaf), State.CYCLE: tuple(injection.cycle)},
    )
    job = _Job(workspace, observed, gate, seen)
    job.pin()
    job.check(State.UNCHANGED)
    job.add(injection.leaf)
    job.check(State.LEAF)
    job.compare_facts()
    job.add(injection.cycle)
    job.check(State.CYCLE)
    job.revert()
    job.check(State.REVERTED)


class _Job:
    """Each step records what it saw at once, since the next may end the job."""

    def __init__(self, workspace: Workspace, observed: Observed, gate: Gate, seen: Ratchet) -> None:
        self._workspace, self._observed, self._gate = workspace, observed, gate
        self._added: list[str] = []
        self._seen = seen
        RATCHET.keep(observed, seen)

    def pin(self) -> None:
        self._workspace.start_afresh()
        cold = self._workspace.run(RunKind.COLD, "cold")
        if layout := self._gate.findings:
            findings = read_answer(self._workspace, cold, layout.file).entries(layout.key)
            gated = sum(
                all(lookup(finding, key) in values for key, values in layout.where.items())
                for finding in findings
            )
            self._record(findings=len(findings), gated_findings=gated)
        self._observed.runs.append(cold)
        self._observed.trials.append(self._workspace.ask("pin", self._gate.pin))

    def check(self, state: State) -> None:
        gate = self._gate
        run = self._workspace.ask(f"{state} check", gate.check, (0, *gate.failing_exit_codes))
        said = read_answer(self._workspace, run, STDOUT)
        regressions = [msgspec.json.encode(it) for it in said.entries(gate.regressions)]
        old = [it for it in regressions if not names_an_injected_module(it)]
        answer = GateAnswer(
            state=state,
            failed=run.exit_code != 0,
            facts_added=said.count(gate.facts_added),
            facts_removed=said.count(gate.facts_removed),
            regressions=len(regressions),
            old_regressions=len(old),
            old_example=excerpt(old[0]) if old else None,
        )
        self._observed.trials.append(run)
        self._record(answers=(*self._seen.answers, answer))

    def add(self, files: Mapping[str, bytes]) -> None:
        new = [NewFile.holding(path, it) for path, it in files.items()]
        self._workspace.sandbox.write(self._workspace.repo, new)
        self._added += files

    def revert(self) -> None:
        sandbox, repo = self._workspace.sandbox, self._workspace.repo
        sandbox.move((f"{repo}/{path}", None) for path in self._added)
        sandbox.prune(f"{repo}/{it}" for it in sorted(self._new_folders(), reverse=True))

    def compare_facts(self) -> None:
        """Index the repository with the leaf, since a gate's count does not say whose facts."""
        if not self._workspace.build.recipe.subject.table:
            self._observed.notes.append("Without [facts], whose facts the leaf added is unknown.")
            return
        run = self._workspace.run(RunKind.WARM, "leaf index")
        self._observed.trials.append(run)
        counts_before, before = self._facts_by_file(self._observed.runs[0])
        counts, after = self._facts_by_file(run)
        own = {"", *self._added, *self._new_folders()}
        others = sorted(it for it in {*before, *after} - own if before[it] != after[it])
        facts = LeafFacts(
            own=sum(counts[path] - counts_before[path] for path in own),
            other_files=len(others),
            other_examples=tuple(printable(path)[:200] for path in others[:_EXAMPLES]),
        )
        self._record(leaf_facts=facts)

    def _facts_by_file(self, run: Run) -> tuple[Counter[str], Counter[str]]:
        """How many facts each file has, and a sum that changes with their kinds and names."""
        counts, sums = Counter[str](), Counter[str]()
        found = readable(self._workspace.build.summary(), run)
        assert found, "a run that ended well has all of its outputs"
        output, layout = found
        for line in lines_of(self._workspace.blobs.open, output):
            fact = describe(parse_fields(line), layout)
            path = relative_path(fact.path or "", self._workspace.name)
            counts[path] += 1
            sums[path] += hash(f"{fact.kind}\0{fact.name}")
        return counts, sums

    def _new_folders(self) -> set[str]:
        old = {it for file in self._workspace.files for it in _folders_above(file.path)}
        return {it for path in self._added for it in _folders_above(path)} - old

    def _record(self, **seen: object) -> None:
        self._seen = self._seen.model_copy(update=seen)
        RATCHET.keep(self._observed, self._seen)


def _folders_above(path: str) -> list[str]:
    folders = []
    while path := posixpath.dirname(path):
        folders.append(path)
    return folders
