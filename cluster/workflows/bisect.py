"""Finding the first revision of a subject that has a symptom, by one sweep per step."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from thrice.checks import find_subject
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.images.recipe import BuildError
from thrice.results.errors import ThriceError
from thrice.results.graders.symptoms import CannotTellError, Symptom
from thrice.results.records.base import Record
from thrice.results.records.sweep import Sweep
from thrice.results.store.sweeps import open_store


class Mark(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIPPED = "skipped"


class TestedRevision(Record):
    revision: str
    title: str
    mark: Mark
    reason: str | None = None
    sweep: str | None = None


class Bisection(Record):
    first_bad: str | None
    """None when skipped revisions leave more than one candidate."""
    candidates: tuple[str, ...]
    steps: tuple[TestedRevision, ...]


def search(count: int, test: Callable[[int], Mark]) -> list[int]:
    """The positions that could be the first bad one, given that 0 is good and the last is bad."""
    good, bad, skipped = 0, count - 1, set[int]()
    while untested := [index for index in range(good + 1, bad) if index not in skipped]:
        middle = (good + bad) / 2
        index = min(untested, key=lambda position: abs(position - middle))
        match test(index):
            case Mark.GOOD:
                good = index
            case Mark.BAD:
                bad = index
            case Mark.SKIPPED:
                skipped.add(index)
    return list(range(good + 1, bad + 1))


def bisect(
    good: str,
    bad: str,
    symptom: Symptom,
    options: Options,
    observe: Observer = ignore,
    *,
    between: Sequence[str] = (),
) -> Bisection:
    """`between` lists the versions between the two ends, for a subject with no git history."""
    file = find_subject(options.subject)
    history = None if between else file.history(options.mirrors)
    if history:
        revisions = [history.commit(good), *history.between(good, bad)]
    else:
        revisions = [good, *between, bad]
    steps: list[TestedRevision] = []
    baseline: Sweep | None = None
    store = open_store(options.store)
    with open_session(options, observe) as session:

        def test(index: int) -> Mark:
            nonlocal baseline
            revision, swept = revisions[index], None
            try:
                subjects = [f"{file.name}@{revision}"]
                (swept,) = session.run(ThreeRuns(), command="bisect", subjects=subjects)
                baseline = baseline or swept
                reason = symptom.find(swept, baseline, store.open_blob)
                mark = Mark.BAD if reason else Mark.GOOD
            except (BuildError, CannotTellError) as error:
                mark, reason = Mark.SKIPPED, str(error)
            title = history.title(revision) if history else ""
            sweep_id = swept.id if swept else None
            steps.append(
                TestedRevision(
                    revision=revision, title=title, mark=mark, reason=reason, sweep=sweep_id
                )
            )
            session.notify(f"{revision[:12]} is {mark}{f': {reason}' if reason else '.'}")
            return mark

        for index, name, expected in ((0, good, Mark.GOOD), (len(revisions) - 1, bad, Mark.BAD)):
            if (mark := test(index)) is not expected:
                cause = steps[-1].reason or "it does not have the symptom"
                raise ThriceError(f"{name} was given as {expected} but is {mark}: {cause}")
        candidates = [revisions[index] for index in search(len(revisions), test)]
    return Bisection(
        first_bad=candidates[0] if len(candidates) == 1 else None,
        candidates=tuple(candidates),
        steps=tuple(steps),
    )
