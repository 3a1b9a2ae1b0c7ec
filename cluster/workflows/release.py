"""The way of a release: a sweep, the other checks, the rest of the gap, and a second sweep."""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from thrice.checks import CHECKS, check_of
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.ray.remote import Cluster
from thrice.cluster.sweep.events import Event, Observer, Planned, Recorded
from thrice.cluster.sweep.session import Session, new_sweep_id, open_session
from thrice.cluster.workflows.release_state import ReleaseState, StepState, recipe_now
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.graders.steps import steps_of, sweep_step
from thrice.results.records.release import NOT_RUN, Step, StepName
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.store.ceilings import with_rss
from thrice.results.store.sweeps import Store, plan_key
from thrice.results.support.text import format_duration, plural

# A sleep does not count the time for which a laptop was shut.
_NAP_S = 10.0


class _CannotGoOnError(ThriceError):
    """Unlike trouble in one check, this ends the release."""


def run_release(
    release: ReleaseState, options: Options, store: Store, observe: Observer
) -> ReleaseState:
    """Do what is left of it, saving as it goes. With nothing left, it is only graded again."""
    runner = _Runner(release, options, store, observe)
    if left := runner.steps_left():
        with open_session(options, runner.observe) as session:
            runner.start(session)
            for number, step in enumerate(left, start=1):
                session.notify(f"Step {number} of {len(left)}: {step}.")
                runner.take(step, session)
    runner.save()
    return runner.release


def graded(
    release: ReleaseState, sweeps: Mapping[str, Sweep], store: Store, compared: Step | None = None
) -> tuple[Step, ...]:
    """Every step as it stands. `sweeps` are the release's own, by step.

    `compared` is the comparison, if it is known already. Working it out reads every fact.
    """
    counted = {step: sweep for step, sweep in sweeps.items() if step not in release.skipped}
    compares = release.against and StepName.COMPARISON not in release.skipped and not compared
    steps = steps_of(
        store.open_blob,
        # A check that came after the release began is no step of it.
        {work.checks.kind: type(work.check) for work in release.work.values()},
        first=counted.get(StepName.FIRST_SWEEP),
        second=counted.get(StepName.SECOND_SWEEP),
        earlier=store.sweep(release.against) if release.against and compares else None,
        checks=[sweep for step, sweep in counted.items() if step in CHECKS],
        ceilings=release.ceilings and with_rss(release.ceilings, store),
        accepted=release.accepted,
        only=Options.model_validate(release.options).repos,
    )
    return tuple(
        compared if compared and step.name == compared.name else _amended(step, release)
        for step in steps
    )


def _amended(step: Step, release: ReleaseState) -> Step:
    """With what no sweep can tell: that it was skipped, cut down, or could not run."""
    if step.name in release.skipped:
        return Step(name=step.name, verdict=NOT_RUN, summary="skipped")
    work = release.work.get(step.name, StepState())
    what = work.check.entry_noun
    if work.is_empty:
        summary = f"the corpus lacks the repositories of every {what}"
        return Step(name=step.name, verdict=Verdict.NOT_APPLICABLE, summary=summary)
    step, notes = work.result or step, []
    if work.error and step.verdict is NOT_RUN:
        return Step(name=step.name, verdict=Verdict.ERROR, summary=work.error)
    if work.error:
        notes.append(work.error)
    if work.left_out:
        notes.append(f"the corpus lacks the repositories of {plural(len(work.left_out), what)}")
    return step.model_copy(update={"summary": "; ".join([step.summary, *notes])})


class _Runner:
    def __init__(self, release: ReleaseState, options: Options, store: Store, observe: Observer):
        self.release, self._options, self._store, self._observe = release, options, store, observe
        self._sweeps: dict[str, Sweep] = {}
        self._step = ""
        self._compared: dict[tuple[int, ...], Step | None] = {}
        """The comparison, by how many records the two sweeps had."""
        for step in release.work:
            self._load(step)

    def steps_left(self) -> list[str]:
        done = {step for step, sweep in self._sweeps.items() if sweep.complete}
        return [
            step
            for step, work in self.release.work.items()
            if not (step in done or step in self.release.skipped or work.is_empty or work.result)
        ]

    def start(self, session: Session) -> None:
        self._require_same_recipe()
        pins, before = {it.name: it.pin for it in session.groups(ThreeRuns())}, self.release.pins
        if before and pins != before:
            names = sorted(name for name in pins | before if pins.get(name) != before.get(name))
            raise ThriceError(
                f"Release {self.release.id} began with other repositories or pins: "
                f"{', '.join(names[:8])}. Put them back, or start a new release."
            )
        self.release = self.release.model_copy(update={"pins": pins})
        self.save()

    def take(self, step: str, session: Session) -> None:
        """One check that cannot run does not hold up the others. It is left for a resume."""
        self._step = step
        if step == StepName.SECOND_SWEEP:
            self._wait_out_the_gap(session)
        self._require_same_recipe()
        self._note(error=None)
        try:
            is_stored = self.release.work[step].check.is_stored
            (self._run_stored if is_stored else self._run_unstored)(session)
        except ThriceError as error:
            ends_it = isinstance(error, _CannotGoOnError | StoreUnavailableError)
            if ends_it or step not in CHECKS:
                raise
            self._note(error=str(error))
        self._load(step)
        self.save()
        if ended := self.release.step(step):
            session.notify(f"{step}: {ended.summary}")

    def save(self) -> None:
        ended = None if self.steps_left() else self.release.finished_at or datetime.now(UTC)
        own = (self._sweeps.get(it) for it in (StepName.FIRST_SWEEP, StepName.SECOND_SWEEP))
        progress = tuple(len(it.records) if it else -1 for it in own)
        steps = graded(self.release, self._sweeps, self._store, self._compared.get(progress))
        self.release = self.release.model_copy(update={"steps": steps, "finished_at": ended})
        self._compared[progress] = self.release.step(StepName.COMPARISON)
        self._store.save_release(self.release)

    def observe(self, event: Event) -> None:
        so_far = self.release.work[self._step].unstored if self._step else None
        if isinstance(event, Planned):
            (plan,) = event.plans
            self._require_same_build(plan)
            if not check_of(plan.checks).is_stored and not so_far:
                self._note(unstored=Sweep(plan=plan, records=()))
        elif isinstance(event, Recorded) and so_far:
            records = (*so_far.records, event.record)
            self._note(unstored=so_far.model_copy(update={"records": records}))
        self._observe(event)

    def _note(self, **changes: object) -> None:
        self.release = self.release.with_work(self._step, **changes)
        self._store.save_release(self.release)

    def _load(self, step: str) -> None:
        sweep_id = self.release.work[step].sweep
        if sweep_id and self._store.backend.exists(plan_key(sweep_id)):
            self._sweeps[step] = self._store.sweep(sweep_id)

    def _run_stored(self, session: Session) -> None:
        work = self.release.work[self._step]
        if work.sweep and self._options.address:
            cluster = Cluster(self._options.address)
            with suppress(ThriceError):  # it went on without us, unless it ended early
                cluster.follow(cluster.resolve(work.sweep), self.observe)
            self._load(self._step)
        first = self._sweeps.get(StepName.FIRST_SWEEP)
        like = first.plan.subject if first else None
        run = partial(session.run, work.check, only=work.only, like=like)
        if not (begun := self._sweeps.get(self._step)):
            sweep_id = new_sweep_id()
            self._note(sweep=sweep_id)  # first, so that no sweep is ever lost track of
            run(sweep_id=sweep_id)
        elif not begun.complete:
            run(resume=begun.id)

    def _run_unstored(self, session: Session) -> None:
        """Until such a check ends, its records are kept in the release itself."""
        work = self.release.work[self._step]
        if not work.unstored:
            session.run(work.check, only=work.only)
        elif pending := work.unstored.pending:
            check, only = work.check.remaining(pending)
            session.run(check, only=only)
        whole = self.release.work[self._step].unstored
        assert whole
        ended = whole.model_copy(update={"finished_at": datetime.now(UTC)})
        step = sweep_step(self._step, ended, CHECKS)
        repos = ", ".join(job for job in whole.plan.conditions.repos if job in work.only)
        summary = f"{step.summary}; run on {repos}" if repos else step.summary
        self._note(unstored=None, result=step.model_copy(update={"sweeps": (), "summary": summary}))

    def _wait_out_the_gap(self, session: Session) -> None:
        ended = self._sweeps[StepName.FIRST_SWEEP].finished_at
        if not ended or StepName.SECOND_SWEEP in self._sweeps:
            return
        due = (ended + timedelta(seconds=self.release.gap_s)).timestamp()
        if (left := due - time.time()) >= 1:
            until = f"{datetime.fromtimestamp(due):%H:%M:%S}"
            session.notify(f"Waiting out the gap: {format_duration(left)}, until {until}.")
        while (left := due - time.time()) > 0:
            time.sleep(min(left, _NAP_S))

    def _require_same_recipe(self) -> None:
        if (key := recipe_now(self._options).key) != self.release.build:
            raise self._another_build(f"{self._options.subject} is now {key}")

    def _require_same_build(self, plan: Plan) -> None:
        """What only a finished build shows, before any job has run with it."""
        if plan.subject.key != self.release.build:
            raise self._another_build(f"{self._options.subject} is now {plan.subject.key}")
        if not check_of(plan.checks).is_stored:
            return  # such a check may add packages of its own
        if not self._store.backend.exists(plan_key(plan.id)):
            raise _CannotGoOnError(
                f"The cluster does not write to {self._store.location}. A release needs a --store "
                f"that both reach. Stop the sweep with `thrice cancel {plan.id}`."
            )
        first = self._sweeps.get(StepName.FIRST_SWEEP)
        if first and not first.plan.runs_the_same_as(plan):
            raise self._another_build("it now has other packages, another sandbox or another base")

    def _another_build(self, how: str) -> ThriceError:
        return _CannotGoOnError(
            f"Release {self.release.id} is of build {self.release.build}, and cannot continue with "
            f"another: {how}. Put the subject back, name its old version with "
            "--subject NAME@VERSION, or start a new release."
        )
