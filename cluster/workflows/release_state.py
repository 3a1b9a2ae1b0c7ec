"""What a release is to do and how far it has come, stored with it so that it can be resumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue

from thrice.checks import CHECKS, check_of, find_subject
from thrice.checks.base import Check
from thrice.cluster.options import Options
from thrice.cluster.sweep.session import new_sweep_id
from thrice.corpus.files import Corpus, load_corpus
from thrice.images.recipe import Recipe, load_recipe
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.records.accepted import Acceptance
from thrice.results.records.base import Record
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.release import Release, Step, StepName
from thrice.results.records.sweep import CheckChoice, ExitCode, Sweep
from thrice.results.records.verdict import NotComparableError
from thrice.results.store.sweeps import Store, plan_key, release_key
from thrice.results.support.cache import scratch_folder

GAP_S = 40 * 60

# All sweeps of a release share these. The others say how to reach things, and may hold passwords.
_FIXED = {"memory", "cpus", "slots", "sandbox", "base_image"}
_FIXED |= {"probe", "instructions", "vary", "edits"}
_KEPT = _FIXED | {"corpus", "repos", "subject", "timeout", "disk"}


@dataclass(frozen=True, kw_only=True)
class ReleaseOptions:
    """What `thrice release` takes beside the options of a sweep. None means not given."""

    gap_s: float | None = None
    skip: tuple[str, ...] = ()
    against: str | None = None
    ceilings: Ceilings | None = None
    accepted: tuple[Acceptance, ...] | None = None
    files: Mapping[str, Path | None] = field(default_factory=dict)
    """The checks' own files, by each one's `file_option`."""


class StepState(Record):
    """A step that runs jobs."""

    checks: CheckChoice = CheckChoice()
    only: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The jobs whose repositories the corpus lacks."""
    sweep: str | None = None
    unstored: Sweep | None = None
    """The jobs so far, of a kind of sweep that no store keeps."""
    result: Step | None = None
    """The step that those jobs made, once all had ended."""
    error: str | None = None

    @property
    def check(self) -> Check:
        return check_of(self.checks)

    @property
    def is_empty(self) -> bool:
        return bool(self.left_out) and not self.only


class ReleaseState(Release):
    """The stored release. A report reads only the fields of `Release`."""

    options: dict[str, JsonValue]
    build: str
    pins: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    gap_s: float = GAP_S
    skipped: tuple[str, ...] = ()
    against: str | None = None
    work: dict[str, StepState]
    """By step, in the order in which they run: the checks fill the gap."""

    def with_work(self, step: str, **changes: object) -> "ReleaseState":
        work = self.work | {step: self.work[step].model_copy(update=changes)}
        return self.model_copy(update={"work": work})


def recipe_now(options: Options) -> Recipe:
    """For its key and its names only: its files are gone."""
    with scratch_folder() as room:
        return load_recipe(find_subject(options.subject), options.mirrors, room)


def begin(options: Options, asked: ReleaseOptions, store: Store) -> ReleaseState:
    """Every file is read now, so that a mistake in one does not surface after hours."""
    recipe = recipe_now(options)
    corpus = load_corpus(options.corpus).restricted_to(options.repos)
    name, version = recipe.subject.name, recipe.subject.version
    kept = options.model_dump(mode="json", include=_KEPT)
    release = ReleaseState(
        id=new_sweep_id(),
        subject=f"{name}@{version}" if version else name,
        started_at=datetime.now(UTC),
        options=kept | {"subject": recipe.reference, "corpus": corpus.reference},
        build=recipe.key,
        against=None if asked.against else last_passed(store, name, corpus),
        work=plan_work(corpus, options.subject, asked),
    )
    return _with_choices(release, asked, store)


def reopen(
    reference: str, options: Options, asked: ReleaseOptions, store: Store
) -> tuple[ReleaseState, Options]:
    """The release, and the options to go on with. Those that were not set come from it."""
    key = release_key(store.load_release(reference).id)
    release = ReleaseState.decode(store.read(key), f"{store.location}/{key}")
    stored, given = Options.model_validate(release.options), options.model_fields_set
    changed = [name for name in _FIXED & given if getattr(options, name) != getattr(stored, name)]
    options = options.model_copy(update={name: getattr(stored, name) for name in _KEPT - given})
    for check in (work.check for work in release.work.values()):
        if check.file_option and _with_given_file(check, asked) != check:
            changed.append(check.file_option)
    if changed:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in sorted(changed))
        raise ThriceError(
            f"Release {release.id} began with another {flags}. Leave that out, or start a new one."
        )
    return _with_choices(release, asked, store), options


def _with_choices(release: ReleaseState, asked: ReleaseOptions, store: Store) -> ReleaseState:
    """These bear only on waiting and grading, so they may change on the way, and afterwards."""
    against = store.load_measured(asked.against) if asked.against else None
    if against and against.id in (work.sweep for work in release.work.values()):
        raise ThriceError(f"--against: {against.id} is a sweep of this same release.")
    if against and (tool := against.plan.subject.name) != release.subject.partition("@")[0]:
        raise NotComparableError(f"--against: {against.id} is a sweep of another tool, {tool}.")
    if against and not against.complete:
        raise ThriceError(f"--against: {against.id} is incomplete. Resume it, or name another.")
    choices = {
        "gap_s": asked.gap_s,
        "skipped": asked.skip or None,
        "against": against and against.id,
        "ceilings": asked.ceilings,
        "accepted": asked.accepted,
    }
    return release.model_copy(update={k: v for k, v in choices.items() if v is not None})


def last_passed(store: Store, subject: str, corpus: Corpus) -> str | None:
    """The later sweep of this subject's last release that ended with exit code 0.

    One that had more of these repositories comes first, so that a small release hides no loss.
    """
    names, found, most = {repo.name for repo in corpus.repos}, None, -1
    for release_id in reversed(store.release_ids()):
        try:
            release = store.release(release_id)
            step = release.step(StepName.SECOND_SWEEP)
            is_ours = release.subject.partition("@")[0] == subject
            if not (is_ours and release.exit_code is ExitCode.PASS and step and step.sweeps):
                continue
            if found and not store.backend.exists(plan_key(step.sweeps[0])):
                continue  # an older sweep that was dropped
            sweep = store.sweep(step.sweeps[0])
        except StoreUnavailableError:
            raise
        except ThriceError as error:
            raise ThriceError(
                f"Release {release_id} cannot be compared with: {error} "
                "Name a sweep to compare with, with --against."
            ) from error
        if (shared := len(names & sweep.plan.conditions.repos.keys())) > most:
            found, most = sweep.id, shared
        if most == len(names):
            break
    return found


def plan_work(corpus: Corpus, subject: str, asked: ReleaseOptions) -> dict[str, StepState]:
    checks = (_with_given_file(check(), asked) for check in CHECKS.values() if check.in_release)
    return {
        StepName.FIRST_SWEEP: StepState(),
        **{it.kind: _step_of(it.completed(find_subject(subject)), corpus) for it in checks},
        StepName.SECOND_SWEEP: StepState(),
    }


def _with_given_file(check: Check, asked: ReleaseOptions) -> Check:
    path = asked.files.get(check.file_option or "")
    return check.with_file(path) if path else check


def _step_of(check: Check, corpus: Corpus) -> StepState:
    only = check.release_jobs(corpus)
    left_out = tuple(name for name in check.own_jobs() or () if name not in only)
    return StepState(checks=check.choice(), only=only, left_out=left_out)
