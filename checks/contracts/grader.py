"""Whether each command did what its contract promises, and nothing else."""

import difflib
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from thrice.checks.contracts.files import OWN_FILES, Case, CaseStep, Contracts, File, Text, spelled
from thrice.checks.contracts.records import (
    SEEN_CASES,
    CachedSource,
    ChangeKind,
    SeenCase,
    SeenFile,
    SeenProcess,
    SeenStep,
    SeenText,
)
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.verdict import Graded, Verdict, trouble_with
from thrice.results.support.text import plural, printable_lines

CACHE_CASE = "the cached corpus is unchanged"
_MOST_LINES, _LONGEST_LINE = 12, 300
_DID = {
    ChangeKind.CREATED: "created {}",
    ChangeKind.MODIFIED: "modified {}",
    ChangeKind.REMOVED: "removed {}",
    ChangeKind.REWRITTEN: "wrote {} again with the same bytes",
    ChangeKind.MODE: "changed the permissions of {}",
}


class CaseGrade(Record):
    name: str
    verdict: Verdict
    step: int | None = None
    command: str | None = None
    """The first step that went wrong. What follows it would only repeat the cause."""
    differences: tuple[str, ...] = ()
    """A sentence each, with any text that it quotes on further lines."""
    wall_s: float = 0.0


class ContractsGrade(Graded):
    cases: tuple[CaseGrade, ...] = ()


def grade_contracts(record: JobRecord, contracts: Contracts | None) -> ContractsGrade:
    if trouble := trouble_with(record):
        return ContractsGrade(verdict=trouble[0], reason=trouble[1])
    ran = SEEN_CASES.of(record)
    if not contracts or not ran:
        return ContractsGrade(verdict=Verdict.ERROR, reason="the record holds no cases")
    seen = {case.name: case for case in ran.cases}
    cases = [grade_case(case, seen.get(case.name)) for case in contracts.cases_of(record.name)]
    if record.name != OWN_FILES:
        cases.append(_cache_case(ran.cached_source))
    counts = Counter(case.verdict for case in cases)
    for verdict, what in (
        (Verdict.FAIL, "failed"),
        (Verdict.ERROR, "could not be set up"),
        (Verdict.UNSUPPORTED, "cannot run in this sandbox"),
    ):
        if count := counts[verdict]:
            reason = f"{count} of {plural(len(cases), 'case')} {what}"
            if verdict is Verdict.UNSUPPORTED and any(
                it.verdict is Verdict.PASS and it.name != CACHE_CASE for it in cases
            ):
                verdict = Verdict.PARTIAL
            return ContractsGrade(verdict=verdict, reason=reason, cases=tuple(cases))
    return ContractsGrade(verdict=Verdict.PASS, cases=tuple(cases))


def _cache_case(source: CachedSource | None) -> CaseGrade:
    if not source or not source.before:
        said = "the cached source could not be hashed"
        return CaseGrade(name=CACHE_CASE, verdict=Verdict.ERROR, differences=(said,))
    if source.before == source.after:
        return CaseGrade(name=CACHE_CASE, verdict=Verdict.PASS)
    now = f"now has sha256 {source.after[:12]}" if source.after else "was removed or replaced"
    said = f"the cached source had sha256 {source.before[:12]}, and {now}"
    return CaseGrade(name=CACHE_CASE, verdict=Verdict.FAIL, differences=(said,))


def grade_case(case: Case, seen: SeenCase | None) -> CaseGrade:
    steps = seen.steps if seen else ()
    wall_s = round(sum(step.wall_s for step in steps), 3)
    for number, step in enumerate(case.step, 1):
        if number <= len(steps):
            verdict, found = Verdict.FAIL, list(_step(step, steps[number - 1]))
        elif obstacle := seen and seen.obstacle:
            verdict = Verdict.UNSUPPORTED if obstacle.is_the_sandbox else Verdict.ERROR
            found = [obstacle.reason]
        else:
            verdict, found = Verdict.ERROR, ["it was not run"]
        if found:
            return CaseGrade(
                name=case.name,
                verdict=verdict,
                step=number,
                command=_command(step),
                differences=tuple(map(printable_lines, found)),
                wall_s=wall_s,
            )
    return CaseGrade(name=case.name, verdict=Verdict.PASS, wall_s=wall_s)


def _command(step: CaseStep) -> str:
    if step.shell:
        first, *rest = step.shell.splitlines()
        return first + " ..." * bool(rest)
    return " ".join(shlex.quote(word) if " " in word else word for word in step.run or ())


def _step(step: CaseStep, seen: SeenStep) -> Iterator[str]:
    if seen.stopped:
        yield f"it {seen.stopped}"
    else:
        for number, process in enumerate(seen.processes, 1):
            which = f"run {number} of {step.at_once}: " if step.at_once > 1 else ""
            yield from (which + difference for difference in _process(step, process))
        for path, expected in step.file.items():
            yield from _file(path, expected, seen.files[path])
    for change in seen.strays:
        yield f"it {_DID[change.kind].format(change.path)}, which may_change does not allow"
    if more := seen.stray_count - len(seen.strays):
        yield f"it made {plural(more, 'more such change')}"


def _process(step: CaseStep, seen: SeenProcess) -> Iterator[str]:
    if seen.exit_code not in step.exit:
        code, wanted = seen.exit_code, " or ".join(map(str, step.exit))
        how = f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"
        name, said = ("stderr", seen.stderr) if seen.stderr.start else ("stdout", seen.stdout)
        last = (said.end or said.start).splitlines()[-_MOST_LINES // 2 :]
        yield f"it {how}, not {wanted}" + (f". Its {name} ends:{_quoted(last)}" if last else "")
    yield from _text("stdout", step.stdout, seen.stdout)
    yield from _text("stderr", step.stderr, seen.stderr)


def _file(path: str, expected: File, seen: SeenFile) -> Iterator[str]:
    if expected.exists != seen.exists:
        yield f"{path} exists, and should not" if seen.exists else f"{path} does not exist"
        return
    if expected.changed not in (None, seen.changed):
        yield f"{path} changed, and should not have" if seen.changed else f"{path} did not change"
    yield from _text(path, expected, seen.text)


def _text(name: str, expected: Text, seen: SeenText) -> Iterator[str]:
    lines = seen.start.splitlines()
    reads = f". It reads:{_quoted(lines)}" if lines else ". It is empty"
    if seen.problem:
        yield f"{name} {seen.problem}{reads if lines else ''}"
        return
    if expected.equals not in (None, seen.start):
        yield f"{name} differs:{_quoted(_diff(expected.equals or '', seen.start))}"
    faults = [
        *(f"lacks {spelled(it)}" for it in expected.has if it not in seen.phrases),
        *(f"should not have {spelled(it)}" for it in expected.lacks if it in seen.phrases),
        *(f"does not match /{it}/" for it in expected.matches if it not in seen.patterns),
    ]
    if faults:
        yield f"{name} {' and '.join(faults)}{reads}"
    for query, value in expected.queries.items():
        if (got := seen.answers[query]) != (wanted := spelled(value)):
            yield f"{name}: {query} is {_short(got)}, not {_short(wanted)}"


def _diff(expected: str, got: str) -> list[str]:
    def split(text: str) -> list[str]:
        return [
            line.removesuffix("\n").replace("\r", "\\r")
            + ("" if line.endswith("\n") else " (no newline)")
            for line in text.splitlines(keepends=True)
        ]

    lines = list(difflib.unified_diff(split(expected), split(got), "expected", "got", n=1))
    return [line.rstrip("\n") for line in lines if not line.startswith("@@")]


def _quoted(lines: Sequence[str]) -> str:
    shown = [*map(_short, lines[:_MOST_LINES]), *["..."] * (len(lines) > _MOST_LINES)]
    return "".join(f"\n  | {line}" for line in shown)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}..."
