"""Which of a store's sweeps a report is about, and the steps that they make."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.graders.compare import compare
from thrice.results.graders.steps import GradedCheck, KnownChecks, chosen_check, diff_step, steps_of
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.comparison import Comparison
from thrice.results.records.release import Release, Row, Step, StepName, overall
from thrice.results.records.shape import condition_differences
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Verdict
from thrice.results.report.site.changes import WORDS, Changes, Words
from thrice.results.store.ceilings import with_rss
from thrice.results.store.sweeps import READERS, Store

TREND_SWEEPS = 30
_UNDECIDED = (Verdict.NOT_COMPARABLE, Verdict.ERROR)

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class Contents:
    sweep: Sweep
    """The one whose figures are shown."""
    release: Release | None
    steps: tuple[Step, ...]
    ceilings: Ceilings | None
    sweeps: dict[str, Sweep]
    """Those that the steps name, as far as the store has them."""
    history: tuple[Sweep, ...]
    """Of the same subject, oldest first."""
    pair: tuple[Sweep, Sweep] | None
    """This build, and another subject or the other side of an A/B."""
    compared: tuple[Sweep, Sweep] | None
    """Those of the comparison step, the earlier first."""
    changes: Changes
    diff: Comparison | None
    """What `thrice diff` made of them, if they are its two sides."""
    checks: KnownChecks
    notices: tuple[str, ...]
    unreadable: tuple[ThriceError, ...]

    @property
    def verdict(self) -> Verdict:
        return self.release.verdict if self.release else overall(self.steps)

    @property
    def is_diff(self) -> bool:
        return _is_diff(self.sweep.plan)

    @property
    def words(self) -> Words:
        return WORDS[self.sweep.plan.subject.output_kind]

    @property
    def uncompared(self) -> list[str]:
        """The repositories that have no changes only because none could be worked out."""
        if not self.compared:
            return []
        wrote = [
            {it.name for it in sweep.records if it.runs and it.runs[0].outputs}
            for sweep in self.compared
        ]
        rows = (row for it in self.steps if it.name == StepName.COMPARISON for row in it.rows)
        return [
            row.name
            for row in rows
            if row.name not in self.changes.by_repo
            and (row.verdict in _UNDECIDED or not all(row.name in side for side in wrote))
        ]

    @property
    def lacking_steps(self) -> list[Step]:
        """A release's steps for checks that the subject lacks. They count, and say no more."""
        lacking = self.sweep.plan.lacking_checks if self.release else None
        idle = (Verdict.UNSUPPORTED, Verdict.NOT_APPLICABLE)
        return [it for it in self.steps if it.name in (lacking or ()) and it.verdict in idle]

    @property
    def shown_steps(self) -> list[Step]:
        return [it for it in self.steps if it not in self.lacking_steps]

    def check_of(self, plan: Plan) -> GradedCheck:
        return chosen_check(plan.checks, self.checks)

    def rows_of(self, step: Step) -> dict[str, Row]:
        """With the passes, which a step only counts."""
        has_passes = step.sweeps and Verdict.PASS in step.counts  # some checks store no sweep
        last = self.sweeps.get(step.sweeps[-1]) if has_passes else None
        names = last.plan.conditions.repos if last else ()
        passes = [Row(name=name, verdict=Verdict.PASS) for name in names]
        return {row.name: row for row in (*passes, *step.rows)}


def gather(
    store: Store,
    checks: KnownChecks,
    reference: str | None = None,
    release: Release | None = None,
    ceilings: Ceilings | None = None,
) -> Contents:
    """`reference` names a sweep of any kind, or a release."""
    if reference and not release and (release_id := store.release_id_meant_by(reference)):
        release, reference = store.release(release_id), None
    reader = _StoreReader(store)
    if release and not reference:
        chosen = _chosen_in(release, reader)
    else:
        chosen = store.plan(store.resolve(reference or "latest"))
        release = release or next((it for it in reader.releases if chosen.id in it.sweeps), None)
    # A check makes no cold and warm runs, so the figures come from a sweep that did.
    # A diff may have taken its jobs from another sweep, so it is no evidence beside that one.
    of_build = [it for it in reader.plans if _same_build(it, chosen) and not _is_diff(it)]
    peers = [it for it in of_build if it.id in release.sweeps] if release else of_build
    shown = chosen if _is_measured(chosen) else _newest(filter(_is_measured, peers)) or chosen
    changes, diff = Changes(shown.subject.output_kind), None
    if release:
        steps, own = release.steps, release.ceilings and with_rss(release.ceilings, store)
        if ceilings and own and ceilings != own:
            reader.notices.append("The ceilings are those of the release, not the file given.")
        ceilings = own or ceilings
    elif _is_diff(chosen):
        a, b = (it and reader.sweep(it.id) for it in _sides(chosen, reader.plans))
        if a and b:
            shown, diff = b.plan, compare(a, b, store.open_blob, examples=0, sink=changes.add)
        steps = (diff_step(diff),)
    else:
        # A check that was asked for by its id is shown, whatever the subject lacks.
        lacking = set(shown.lacking_checks or ()) - {chosen.checks.kind}
        known = {kind: check for kind, check in checks.items() if kind not in lacking}
        steps = _worked_out(reader, known, shown, [*of_build, chosen], ceilings, changes)
    named = reader.load_all(dict.fromkeys(it for step in steps for it in step.sweeps))
    sweeps = {it.id: it for it in named}
    compared = _compared(steps, sweeps)
    if release and compared:  # its steps are stored, but not their changes
        before, after = compared
        with reader.noting_damage():
            compared = None
            compare(before, after, store.open_blob, examples=0, sink=changes.add)
            compared = before, after
    trend = [
        it for it in reader.plans if _is_measured(it) and it.subject.name == shown.subject.name
    ]
    history = reader.load_all([it.id for it in trend if it.id <= shown.id][-TREND_SWEEPS:])
    pair = reader.load_all(it.id for it in _pair(shown, reader.plans))
    return Contents(
        sweep=reader.sweep(shown.id),
        release=release,
        steps=steps,
        ceilings=ceilings,
        sweeps=sweeps,
        history=tuple(it for it in history if it.complete),
        pair=(pair[0], pair[1]) if len(pair) == 2 else None,
        compared=compared,
        changes=changes if compared else Changes(shown.subject.output_kind),
        diff=diff,
        checks=checks,
        notices=tuple(dict.fromkeys(reader.notices)),
        unreadable=tuple(reader.unreadable),
    )


def unlike(one: Plan, other: Plan) -> list[str]:
    """What keeps the time and memory of two subjects from being divided by each other."""
    found = condition_differences(one.conditions, other.conditions)
    fields = dict.fromkeys(it.field.partition(".")[0] for it in found)
    return [field for field in fields if field not in ("subject", "repos")]


class _StoreReader:
    """A store read once. What is damaged becomes a notice, and does not hide the rest."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.notices: list[str] = []
        self.unreadable: list[ThriceError] = []
        self._sweeps: dict[str, Sweep] = {}
        self.plans = self._readable(store.plan, store.sweep_ids())
        self.releases = self._readable(store.release, reversed(store.release_ids()))
        """Newest first."""

    def sweep(self, sweep_id: str) -> Sweep:
        if sweep_id not in self._sweeps:
            self._sweeps[sweep_id] = self.store.sweep(sweep_id)
        return self._sweeps[sweep_id]

    def load_all(self, ids: Iterable[str]) -> list[Sweep]:
        return self._readable(self.sweep, ids)

    def _readable(self, read: Callable[[str], R], ids: Iterable[str]) -> list[R]:
        found = []
        with ThreadPoolExecutor(READERS) as pool:
            for reading in [pool.submit(read, it) for it in ids]:
                with self.noting_damage():
                    found.append(reading.result())
        return found

    @contextmanager
    def noting_damage(self) -> Iterator[None]:
        try:
            yield
        except StoreUnavailableError:
            raise
        except ThriceError as error:
            self.notices.append(f"Left out: {error}")
            self.unreadable.append(error)


def _is_measured(plan: Plan) -> bool:
    """Not under a profiler, on a shrunk tree, or at some revision that a bisection tried."""
    options = plan.run_options
    if not options or options.profile or options.shrink_s is not None:
        return False
    return plan.command != "bisect"


def _is_diff(plan: Plan) -> bool:
    return plan.command == "diff"


def _sides(plan: Plan, plans: Sequence[Plan]) -> tuple[Plan | None, Plan | None]:
    """A and B of the diff or the A/B that it belongs to, as far as the store has them."""
    stem = plan.id.rpartition("-")[0] if plan.command in ("ab", "diff") else None
    by_id = {it.id: it for it in plans if stem}
    return by_id.get(f"{stem}-a"), by_id.get(f"{stem}-b")


def _compared(steps: Sequence[Step], sweeps: dict[str, Sweep]) -> tuple[Sweep, Sweep] | None:
    ids = next((it.sweeps for it in steps if it.name == StepName.COMPARISON), ())
    found = [sweeps[it] for it in ids if it in sweeps]
    return (found[0], found[1]) if len(found) == 2 else None


def _same_build(one: Plan, other: Plan) -> bool:
    return one.subject.is_same_build(other.subject)


def _shared(one: Plan, other: Plan) -> int:
    theirs = other.conditions.repos
    return sum(theirs.get(name) == repo for name, repo in one.conditions.repos.items())


def _newest(plans: Iterable[Plan]) -> Plan | None:
    return max(plans, key=lambda plan: plan.id, default=None)


def _chosen_in(release: Release, reader: _StoreReader) -> Plan:
    chosen = _newest(it for it in reader.plans if it.id in release.sweeps)
    if not chosen:
        raise ThriceError(
            f"{reader.store.location} holds no sweep of the release {release.id}, "
            "so there is nothing to report yet."
        )
    return chosen


def _worked_out(
    reader: _StoreReader,
    known: KnownChecks,
    shown: Plan,
    of_build: Sequence[Plan],
    ceilings: Ceilings | None,
    changes: Changes,
) -> tuple[Step, ...]:
    """Of the checks in `of_build`, the last of each kind counts."""
    steps = [kind for kind, check in known.items() if check.in_release]
    checks = {it.checks.kind: it for it in of_build if it.checks.kind in steps}
    own: list[Plan | None] = [None, None]
    earlier = later = None
    if shown.run_options:
        twins = (it for it in of_build if _is_measured(it) and it.conditions == shown.conditions)
        twin = _newest(it for it in twins if it.id != shown.id)
        own = [*sorted((shown, twin), key=lambda it: it.id)] if twin else [shown, None]
        earlier, later = _sides(shown, reader.plans)
        if not (earlier and later and earlier.subject.name == later.subject.name):
            earlier, later = _earlier(reader, shown), None
    first, second, before, after = (
        reader.sweep(it.id) if it else None for it in (*own, earlier, later)
    )
    return steps_of(
        reader.store.open_blob,
        known,
        first=first,
        second=second,
        earlier=before,
        later=after,
        checks=[reader.sweep(plan.id) for plan in checks.values()],
        ceilings=ceilings,
        sink=changes.add,
    )


def _earlier(reader: _StoreReader, shown: Plan) -> Plan | None:
    """Of the last release that passed, or else of the build before. A fuller one comes first."""
    candidates = [
        it
        for it in reader.plans
        if _is_measured(it)
        and it.id < shown.id
        and it.subject.name == shown.subject.name
        and not _same_build(it, shown)
    ]
    released = {it for release in reader.releases if not release.exit_code for it in release.sweeps}
    return max(
        candidates,
        key=lambda it: (it.id in released, _shared(it, shown), it.id),
        default=None,
    )


def _pair(shown: Plan, plans: Sequence[Plan]) -> tuple[Plan, ...]:
    """Both sides of a diff or an A/B, or else the two with most in common."""
    measured = [it for it in plans if _is_measured(it)]
    if others := [it for it in _sides(shown, measured) if it and it.id != shown.id]:
        return shown, others[0]
    pairs = [
        (own, other)
        for own in measured
        if _same_build(own, shown)
        for other in measured
        if other.subject.name != shown.subject.name and _shared(own, other)
    ]
    return max(
        pairs, key=lambda it: (_shared(*it), not unlike(*it), it[1].id, it[0].id), default=()
    )
