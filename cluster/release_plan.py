"""What a release is to do and how far it has come, stored with it so that it can be resumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue

from thrice.cluster.contracts import load_contracts
from thrice.cluster.options import Options
from thrice.cluster.session import new_sweep_id
from thrice.corpus.expected import load_clusters, load_expectations
from thrice.corpus.files import Corpus, load_corpus
from thrice.images.recipe import Recipe, load_recipe
from thrice.results.cache import scratch_folder
from thrice.results.errors import StoreUnavailableError, ThriceError
from thrice.results.graders.accepted import Acceptance
from thrice.results.graders.ceilings_file import Ceilings
from thrice.results.graders.verdict import NotComparableError
from thrice.results.model import Record
from thrice.results.release import Release, Step, StepName
from thrice.results.store.sweeps import Store, plan_key, release_key
from thrice.results.sweep import Checks, ExitCode, JobKind, Sweep

GAP_S = 40 * 60
CONTRACT_REPOS = 3

# All sweeps of a release share these. The others say how to reach things, and may hold passwords.
_FIXED = {"memory", "cpus", "slots", "sandbox", "probe", "vary", "edits", "base_image"}
_KEPT = _FIXED | {"corpus", "repos", "subject", "timeout", "disk"}


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What `thrice release` takes beside the options of a sweep. None is left unsaid."""

    gap_s: float | None = None
    skip: tuple[str, ...] = ()
    against: str | None = None
    ceilings: Ceilings | None = None
    accepted: tuple[Acceptance, ...] | None = None
    expectations: Path | None = None
    clusters: Path | None = None
    contracts: Path | None = None


class Work(Record):
    """A step that runs jobs."""

    checks: Checks = Checks()
    only: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The rows or clusters whose repositories the corpus lacks."""
    sweep: str | None = None
    unstored: Sweep | None = None
    """The jobs so far, of a kind of sweep that no store keeps."""
    result: Step | None = None
    """What became of those."""
    error: str | None = None

    @property
    def is_empty(self) -> bool:
        return bool(self.left_out) and not self.only


class Underway(Release):
    """The stored release. A report reads only the fields of `Release`."""

    options: dict[str, JsonValue]
    build: str
    pins: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    gap_s: float = GAP_S
    skipped: tuple[str, ...] = ()
    against: str | None = None
    work: dict[str, Work]
    """By step, in the order in which they run: the checks fill the gap."""

    def with_work(self, step: str, **changes: object) -> "Underway":
        work = self.work | {step: self.work[step].model_copy(update=changes)}
        return self.model_copy(update={"work": work})


def recipe_now(options: Options) -> Recipe:
    """For its key and its names only: its files are gone."""
    with scratch_folder() as room:
        return load_recipe(options.subject, options.mirrors, room)


def begin(options: Options, asked: Asked, store: Store) -> Underway:
    """Every file is read now, so that a mistake in one does not surface after hours."""
    recipe = recipe_now(options)
    corpus = load_corpus(options.corpus).restricted_to(options.repos)
    name, version = recipe.subject.name, recipe.subject.version
    kept = options.model_dump(mode="json", include=_KEPT)
    release = Underway(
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
    reference: str, options: Options, asked: Asked, store: Store
) -> tuple[Underway, Options]:
    """The release, and the options to go on with. Those that were not set come from it."""
    key = release_key(store.load_release(reference).id)
    release = Underway.decode(store.read(key), f"{store.location}/{key}")
    stored, given = Options.model_validate(release.options), options.model_fields_set
    changed = [name for name in _FIXED & given if getattr(options, name) != getattr(stored, name)]
    options = options.model_copy(update={name: getattr(stored, name) for name in _KEPT - given})
    files = {
        StepName.ARCH: ("expectations", asked.expectations, load_expectations),
        StepName.COVERAGE: ("clusters", asked.clusters, load_clusters),
        StepName.CONTRACTS: ("contracts", asked.contracts, lambda it: load_contracts("", it)),
    }
    for step, (name, path, load) in files.items():
        if path and load(path) != getattr(release.work[step].checks, name):
            changed.append(name)
    if changed:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in sorted(changed))
        raise ThriceError(
            f"Release {release.id} began with another {flags}. Leave that out, or start anew."
        )
    return _with_choices(release, asked, store), options


def _with_choices(release: Underway, asked: Asked, store: Store) -> Underway:
    """These bear only on waiting and grading, so they may change on the way, and afterwards."""
    against = store.load_measured(asked.against) if asked.against else None
    if against and against.id in (work.sweep for work in release.work.values()):
        raise ThriceError(f"--against: {against.id} is a sweep of this very release.")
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


def plan_work(corpus: Corpus, subject: str, asked: Asked) -> dict[str, Work]:
    rows, clusters = load_expectations(asked.expectations), load_clusters(asked.clusters)
    contracts = load_contracts(subject, asked.contracts)
    by_size = [repo.name for repo in sorted(corpus.repos, key=lambda repo: repo.files or 0)]
    wanted = [name for name in (contracts.repos if contracts else ()) if name in by_size]
    return {
        StepName.FIRST_SWEEP: Work(),
        StepName.RATCHET: Work(checks=Checks(kind=JobKind.RATCHET)),
        StepName.ARCH: _within(
            by_size,
            Checks(kind=JobKind.ARCH, expectations=rows),
            {row.name: [row.name] for row in rows.repo},
        ),
        StepName.COVERAGE: _within(
            by_size,
            Checks(kind=JobKind.COVERAGE, clusters=clusters),
            {cluster.name: cluster.repos for cluster in clusters.cluster},
        ),
        StepName.CONTRACTS: Work(
            checks=Checks(kind=JobKind.CONTRACTS, contracts=contracts),
            only=tuple(wanted or by_size[:CONTRACT_REPOS]),
        ),
        StepName.SECOND_SWEEP: Work(),
    }


def _within(present: Sequence[str], checks: Checks, jobs: Mapping[str, Sequence[str]]) -> Work:
    only = tuple(name for name, repos in jobs.items() if set(repos) <= set(present))
    return Work(checks=checks, only=only, left_out=tuple(it for it in jobs if it not in only))
