"""Each trial's answer against its key, and what the trials of one question and arm share."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import combinations, takewhile
from statistics import fmean

from thrice.checks.variance.records import (
    ANSWER_MARK,
    CONVERSATION,
    Arm,
    Conversation,
    Question,
    Study,
)
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Graded, Verdict, trouble_with

# As it was asked for, or as a heading in any case.
_MARK = re.compile(rf"{ANSWER_MARK}|^[#*_` ]*(?i:files)[*_`]*(?::|$)", re.MULTILINE)
_BULLET = re.compile(r"^\s*([-*+•]|\d+[.)])\s+")
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
_POSITION = re.compile(r"(:\d[\d:-]*|#L\d[\dL-]*)$")
_PATH = re.compile(r"\w/|\.[A-Za-z]")


class TrialGrade(Graded):
    """A trial passes when it can be scored, however poor its answer."""

    question: str
    arm: Arm
    files: tuple[str, ...] | None = None
    f1: float | None = None


class Cell(Record):
    """The trials of one question in one arm. Only `cost` counts those that were not scored."""

    question: str
    arm: Arm
    trials: int
    scored: int
    invalid: int
    unanswered: int
    f1: float | None
    agreement: float | None
    identically_wrong: bool
    cost: float | None
    turns: float | None
    used_graph: int
    graph_calls: int
    seen_and_left_out: dict[str, int]


class ArmSummary(Record):
    """Means over the questions that have a scored trial in this arm."""

    arm: Arm
    questions: int
    scored: int
    f1: float | None
    agreement: float | None
    identically_wrong: int
    cost: float | None
    turns: float | None
    used_graph: int


def files_in_answer(answer: str, key: Set[str] = frozenset()) -> tuple[str, ...] | None:
    """The paths after the last mark, however they are dressed. None if there is no mark.

    The key only tells that a name with no dot or slash, or with a space, is a path.
    """
    *before, listed = _MARK.split(answer)
    if not before:
        return None
    found: set[str] = set()
    for line in listed.splitlines():
        item = _LINK.sub(r"\1", _BULLET.sub("", line)).lstrip("*` ")
        words = [item] if _bare(item) in key else item.replace(",", " ").split()
        # What follows a line's paths is a remark, even if it names other files.
        found.update(takewhile(lambda it: it in key or _PATH.search(it), map(_bare, words)))
    return tuple(sorted(found))


def _bare(word: str) -> str:
    plain = word.lstrip(" \t`*\"'").rstrip(" \t`*\"'.:;")
    return posixpath.normpath(_POSITION.sub("", plain))


def f1(first: Set[str], second: Set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1.0


def grade_trial(record: JobRecord, study: Study) -> TrialGrade:
    seen = CONVERSATION.of(record)
    trial = study.trial(record.name)
    question, arm = trial.question.name, trial.arm
    if unscored := trouble_with(record) or _why_unscored(seen, arm, study):
        return TrialGrade(question=question, arm=arm, verdict=unscored[0], reason=unscored[1])
    assert seen
    key = set(trial.question.key)
    files = files_in_answer(seen.answer, key)
    score = f1(set(files or ()), key)
    return TrialGrade(question=question, arm=arm, verdict=Verdict.PASS, files=files, f1=score)


def _why_unscored(seen: Conversation | None, arm: Arm, study: Study) -> tuple[Verdict, str] | None:
    if not seen:
        return Verdict.ERROR, "the record lacks the conversation"
    if seen.failure:
        return Verdict.ERROR, seen.failure
    if seen.server_attached is False:
        return Verdict.ERROR, "the agent never listed the MCP server's tools, so it had no graph"
    if arm is Arm.RULES and not seen.canary_repeated:
        return Verdict.NOT_COMPARABLE, "invalid: the agent never repeated the rules' canary"
    if arm is Arm.HOOKS and not seen.hook_fired:
        return Verdict.NOT_COMPARABLE, "invalid: the hook left no marker"
    if arm is Arm.GRAPH_ONLY and seen.calls.keys() & set(study.agent.search_tools):
        return Verdict.NOT_COMPARABLE, "invalid: the agent still searched the text"
    return None


def cells_of(sweep: Sweep, study: Study) -> list[Cell]:
    """Those that have a record, question by question."""
    graded: dict[tuple[str, Arm], list[tuple[TrialGrade, Conversation]]] = {}
    for record in sweep.records:
        grade = grade_trial(record, study)
        pair = (grade, CONVERSATION.of(record) or Conversation())
        graded.setdefault((grade.question, grade.arm), []).append(pair)
    return [
        _cell(question, arm, trials)
        for question in study.questions
        for arm in study.arms
        if (trials := graded.get((question.name, arm)))
    ]


def _cell(question: Question, arm: Arm, trials: Sequence[tuple[TrialGrade, Conversation]]) -> Cell:
    scored = [(grade, seen) for grade, seen in trials if grade.verdict is Verdict.PASS]
    # To give no answer twice is neither to agree nor to be wrong in the same way.
    given = [frozenset(grade.files) for grade, _ in scored if grade.files is not None]
    left_out = Counter(
        path
        for grade, seen in scored
        for path in seen.seen
        if grade.files is not None and path not in grade.files
    )
    always_the_same = len(given) == len(scored) > 1 and len(set(given)) == 1
    return Cell(
        question=question.name,
        arm=arm,
        trials=len(trials),
        scored=len(scored),
        invalid=sum(grade.verdict is Verdict.NOT_COMPARABLE for grade, _ in trials),
        unanswered=len(scored) - len(given),
        f1=_mean(grade.f1 for grade, _ in scored),
        agreement=_mean(f1(*pair) for pair in combinations(given, 2)),
        identically_wrong=always_the_same and given[0] != set(question.key),
        cost=_mean(seen.cost for _, seen in trials),
        turns=_mean(seen.turns for _, seen in scored),
        used_graph=sum(bool(seen.graph_calls) for _, seen in scored),
        graph_calls=sum(seen.graph_calls for _, seen in scored),
        seen_and_left_out=dict(sorted(left_out.items())),
    )


def arms_of(cells: Sequence[Cell]) -> list[ArmSummary]:
    by_arm = {arm: [cell for cell in cells if cell.arm is arm] for arm in Arm}
    return [
        ArmSummary(
            arm=arm,
            questions=sum(bool(cell.scored) for cell in its),
            scored=sum(cell.scored for cell in its),
            f1=_mean(cell.f1 for cell in its),
            agreement=_mean(cell.agreement for cell in its),
            identically_wrong=sum(cell.identically_wrong for cell in its),
            cost=_mean(cell.cost for cell in its),
            turns=_mean(cell.turns for cell in its),
            used_graph=sum(cell.used_graph for cell in its),
        )
        for arm, its in by_arm.items()
        if its
    ]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 6) if known else None
