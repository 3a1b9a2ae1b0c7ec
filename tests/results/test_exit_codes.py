"""Every command that compares two sweeps, held to a small model of what its exit code must be."""

import json
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sweeps import NOW, fact, job, plan_for, put_sweep
from thrice.checks import CHECKS
from thrice.cli.main import thrice
from thrice.cluster.workflows.release_state import ReleaseState, StepState
from thrice.results.graders.symptoms import CannotTellError, Symptom
from thrice.results.records.job import Status
from thrice.results.records.sweep import CheckChoice
from thrice.results.report.site.contents import gather
from thrice.results.store.sweeps import open_store

FACTS = [fact(name, kind) for name in "abc" for kind in ("symbol", "route")]
CODES = {"pass": 0, "fail": 1, "error": 2, "not_comparable": 3}


@dataclass(frozen=True)
class Story:
    """What becomes of one repository between the two sweeps."""

    fate: str
    old_status: Status
    new_status: Status
    edits: tuple[str, ...]
    """One for each fact."""
    gained: int

    @property
    def new_facts(self):
        copied = FACTS[-1]
        made = {
            "kept": lambda it: it,
            "moved": lambda it: it | {"line": 9},
            "copy": lambda _: copied,
        }
        edited = [
            made[how](it) for it, how in zip(FACTS, self.edits, strict=False) if how != "lost"
        ]
        return [*edited, copied, *(fact(f"new {n}", "route") for n in range(self.gained))]

    @property
    def lost(self):
        return sum(how in ("lost", "copy") for how in self.edits)

    def code(self, accepted=False):
        """The model. None where there is nothing to say."""
        if self.fate == "dropped":
            return 3
        if self.new_status is not Status.OK:
            return 2 if self.new_status is Status.INFRASTRUCTURE else 1
        if self.fate == "added":
            return None
        if self.fate == "repinned" or self.old_status is Status.CRASHED:
            return 3
        return int(bool(self.lost) and not accepted)


def expected(stories, accepted=False):
    codes = {story.code(accepted) for story in stories} - {None}
    return next((code for code in (1, 2, 3, 0) if code in codes), 3)


def mostly(usual, *others):
    return st.sampled_from([usual] * 3 * len(others) + list(others))


def stories(*fates):
    story = st.builds(
        Story,
        fate=mostly("kept", *fates) if fates else st.just("kept"),
        old_status=mostly(Status.OK, Status.CRASHED),
        new_status=mostly(Status.OK, Status.CRASHED, Status.DRIFT, Status.INFRASTRUCTURE),
        edits=st.tuples(*[mostly("kept", "moved", "lost", "copy")] * (len(FACTS) - 1)),
        gained=st.integers(0, 6),
    )
    return st.lists(story, min_size=1, max_size=3).filter(
        lambda told: all({it.fate for it in told} - {fate} for fate in ("added", "dropped"))
    )


@contextmanager
def swept(told, rounds=1):
    with tempfile.TemporaryDirectory() as folder:
        store, old, new = open_store(folder), [], []
        for number, it in enumerate(told):
            if it.fate != "added":
                old.append(job(store, f"r{number}", FACTS, status=it.old_status))
            if it.fate != "dropped":
                pin = "other" if it.fate == "repinned" else "sha256:0"
                new.append(job(store, f"r{number}", it.new_facts, status=it.new_status, pin=pin))
        plans = [plan_for(old, build="old"), plan_for(new, build="new")]
        plans = [it.model_copy(update={"checks": CheckChoice(rounds=rounds)}) for it in plans]
        yield store, put_sweep(store, plans[0], old), put_sweep(store, plans[1], new)


def run(store, *arguments):
    words = [*map(str, arguments), "--store", store.location]
    done = CliRunner().invoke(thrice, words, standalone_mode=False, catch_exceptions=False)
    return done.return_value, done.stdout


def accepting(store, accepted):
    file = Path(store.location, "accepted.toml")
    file.write_text('[[accept]]\nrepo = "*"\nreason = "Meant."\n')
    return ("--accept", file) if accepted else ()


ANY = stories("added", "dropped", "repinned")
FORMS = st.sampled_from([(), ("--markdown",), ("--json",)])


@settings(max_examples=150)
@given(ANY, st.booleans(), FORMS, st.booleans())
def test_compare(told, accepted, form, only_the_first):
    with swept(told) as (store, old, new):
        flags = (*accepting(store, accepted), *form, *(("--repos", "r0") * only_the_first))
        code, _ = run(store, "compare", old.id, new.id, *flags)
    assert code == expected(told[:1] if only_the_first else told, accepted)


@given(stories(), st.booleans(), FORMS)
def test_ab(told, accepted, form):
    with (
        swept(told, 2) as (store, *sweeps),
        mock.patch("thrice.cluster.workflows.ab.run_ab", return_value=sweeps),
    ):
        code, _ = run(store, "ab", "a", "b", *accepting(store, accepted), *form)
    assert code == expected(told, accepted)


@settings(max_examples=60)
@given(ANY, st.booleans())
def test_release(told, accepted):
    with (
        swept(told) as (store, old, new),
        mock.patch("thrice.cli.commands.release._write_report") as site,
    ):
        site.return_value = None, None
        work = {"first_sweep": StepState(sweep=new.id), "second_sweep": StepState(sweep=new.id)}
        store.save_release(
            ReleaseState(id="r", subject="tool", started_at=NOW, options={}, build="new", work=work)
        )
        flags = ("--against", old.id, *accepting(store, accepted), "--json")
        code, printed = run(store, "release", "--resume", "r", *flags)
    (step,) = (it for it in json.loads(printed)["steps"] if it["name"] == "comparison")
    assert CODES[step["verdict"]] == expected(told, accepted)
    # Its other steps were not run, which only a failure outranks.
    assert code == (1 if expected(told, accepted) == 1 else 2)


@given(ANY)
def test_report(told):
    with swept(told) as (store, _, new):
        (step,) = (it for it in gather(store, CHECKS, new.id).steps if it.name == "comparison")
    assert CODES[step.verdict] == expected(told)


@given(
    stories().filter(lambda told: all(it.new_status is not Status.INFRASTRUCTURE for it in told))
)
def test_bisect(told):
    told = [Story(**vars(it) | {"old_status": Status.OK}) for it in told]
    with swept(told) as (store, old, new):
        try:
            mark = "bad" if Symptom(loses="*").find(new, old, store.open_blob) else "good"
        except CannotTellError:
            mark = "skipped"
    crashed = [it for it in told if it.new_status is Status.CRASHED]
    lost = any(it.lost for it in told if it not in crashed)
    assert mark == ("bad" if lost else "skipped" if crashed else "good")
