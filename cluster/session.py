"""One command's sweeps, run here or on a cluster. All commands that run jobs use this."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from thrice.cluster.driver import drive
from thrice.cluster.events import Notice, Observer, Submitted
from thrice.cluster.options import Options, Request
from thrice.cluster.outcome import Outcome
from thrice.cluster.remote import Cluster
from thrice.cluster.selection import select, with_shipped_files
from thrice.cluster.venue import ThisMachine
from thrice.corpus.files import Repo, load_corpus
from thrice.corpus.groups import Group
from thrice.corpus.sources import keeping_sources, pinned
from thrice.images.recipe import Recipe, load_recipe
from thrice.images.subject import Heap
from thrice.jobs.profile import PROFILER
from thrice.jobs.tokens.scripts import equipped
from thrice.jobs.variance.equipment import with_agent
from thrice.results.cache import scratch_folder
from thrice.results.errors import explained
from thrice.results.shape import HeapProbe
from thrice.results.sweep import Checks, JobKind, SubjectBuild, Sweep
from thrice.results.tokens import TokenSettings


def new_sweep_id() -> str:
    """Sorts by time, down to the millisecond, and does not collide between machines."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(2)}"


class Session:
    def __init__(self, options: Options, observe: Observer, held: ExitStack) -> None:
        self._corpus = load_corpus(options.corpus)
        self._pinned: dict[str, Repo] = {}
        if options.store and "://" not in options.store:
            store = str(Path(options.store).expanduser().absolute())
            options = options.model_copy(update={"store": store})
        self._options, self._observe, self._held = options, observe, held
        self._machine: ThisMachine | None = None

    def groups(self, checks: Checks, only: Sequence[str] = ()) -> tuple[Group, ...]:
        """One for each job. A folder is pinned once, so all of a session's sweeps see the same."""
        jobs = select(self._corpus, checks, only or self._options.repos)
        wanted = {name for names in jobs.values() for name in names} - self._pinned.keys()
        self._pinned |= {it.name: pinned(it) for it in self._corpus.repos if it.name in wanted}
        return tuple(
            Group(name=job, repos=tuple(self._pinned[name] for name in names))
            for job, names in jobs.items()
        )

    def run(
        self,
        command: str,
        subjects: Sequence[str],
        checks: Checks | None = None,
        *,
        resume: str | None = None,
        only: Sequence[str] = (),
        sweep_id: str | None = None,
        like: SubjectBuild | None = None,
    ) -> list[Sweep]:
        """One sweep per subject. Two subjects share each repository's slot.

        `only` names jobs, in place of the options' `repos`. `sweep_id` is for a new sweep, and
        `like` an earlier build of the subject that it must use again, whatever the index says now.
        """
        options, stem = self._options, resume or sweep_id or new_sweep_id()
        ids = (stem,) if len(subjects) == 1 else (f"{stem}-a", f"{stem}-b")
        checks = with_shipped_files(checks or Checks())
        groups = self.groups(checks, only)
        if checks.kind is JobKind.THREE_RUNS:
            checks = checks.model_copy(update={"vary": options.vary, "edits": options.edits})
        elif options.vary or options.edits:
            self.notify(f"--vary and --edits have no effect on `thrice {command}`.")
        with scratch_folder() as room:
            request = Request(
                command=command,
                sweep_ids=ids,
                recipes=tuple(self._recipe(subject, checks, room) for subject in subjects),
                corpus=self._corpus.reference,
                groups=groups,
                options=options,
                checks=checks,
                resume=resume is not None,
                like=like,
            )
            if not options.address:
                self._machine = self._machine or ThisMachine(options, self._held, self.notify)
                self._machine.admit(request)
                outcome = Outcome(self._observe)
                drive(request, self._machine, outcome)
                return outcome.sweeps()
            cluster = Cluster(options.address)
            cluster.submit(request)
        self._observe(Submitted(sweep_id=ids[0], address=cluster.address))
        return cluster.follow(ids[0], self._observe)

    def notify(self, text: str) -> None:
        self._observe(Notice(text=text))

    def _recipe(self, subject: str, checks: Checks, room: Path) -> Recipe:
        recipe = load_recipe(subject, self._options.mirrors, room)
        if not self._options.probe:
            recipe = recipe.with_subject(heap=Heap(probe=HeapProbe.NONE))
        if needs := checks.contracts:
            own = recipe.subject
            recipe = recipe.with_subject(pip=(*own.pip, *needs.pip), apt=(*own.apt, *needs.apt))
        if checks.profile:
            recipe = recipe.with_subject(pip=(*recipe.subject.pip, PROFILER))
        if checks.kind is JobKind.TOKENS:
            recipe = equipped(recipe, checks.tokens or TokenSettings())
        if checks.study:
            recipe = with_agent(recipe, checks.study.agent)
        return recipe


@contextmanager
def open_session(options: Options, observe: Observer) -> Iterator[Session]:
    with explained(), keeping_sources(), ExitStack() as held:
        yield Session(options, observe, held)
