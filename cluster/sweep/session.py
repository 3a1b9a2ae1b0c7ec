"""One command's sweeps, run here or on a cluster. All commands that run jobs use this."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from thrice.checks import find_subject
from thrice.checks.base import Check
from thrice.cluster.options import Options
from thrice.cluster.ray.executors import LocalExecutor
from thrice.cluster.ray.remote import Cluster
from thrice.cluster.sweep.driver import drive
from thrice.cluster.sweep.events import Notice, Observer, Submitted
from thrice.cluster.sweep.outcome import Outcome
from thrice.cluster.sweep.request import Diff, Request
from thrice.corpus.files import Repo, load_corpus
from thrice.corpus.groups import Group
from thrice.corpus.sources import keeping_sources, pinned
from thrice.images.recipe import Recipe, SubjectFile, load_recipe
from thrice.images.subject import Heap
from thrice.results.errors import explained
from thrice.results.records.shape import HeapProbe
from thrice.results.records.sweep import Plan, SubjectBuild, Sweep
from thrice.results.support.cache import scratch_folder


def new_sweep_id() -> str:
    """Sorts by time, down to the millisecond, and does not collide between machines."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(2)}"


class Session:
    def __init__(
        self, options: Options, earlier: Plan | None, observe: Observer, held: ExitStack
    ) -> None:
        """`earlier` is the plan of a sweep to resume, which gives the options that were not set."""
        self._invocation = options.invocation(earlier.invocation if earlier else None)
        self._corpus = load_corpus(self._invocation.corpus)
        self._repos = options.repos
        if earlier and "repos" not in options.model_fields_set:
            self._repos = tuple(earlier.conditions.repos)
        self._switches = options.model_dump(include={"vary", "edits"}, exclude_unset=bool(earlier))
        self._access = options.access()
        if options.store and "://" not in options.store:
            store = str(Path(options.store).expanduser().absolute())
            self._access = self._access.model_copy(update={"store": store})
        self._observe, self._held = observe, held
        self._pinned: dict[str, Repo] = {}
        self._machine: LocalExecutor | None = None

    def groups(self, check: Check, only: Sequence[str] = ()) -> tuple[Group, ...]:
        """One for each job. A folder is pinned once, so all of a session's sweeps see the same."""
        jobs = check.jobs(self._corpus, only or self._repos)
        wanted = {name for names in jobs.values() for name in names} - self._pinned.keys()
        self._pinned |= {it.name: pinned(it) for it in self._corpus.repos if it.name in wanted}
        return tuple(
            Group(name=job, repos=tuple(self._pinned[name] for name in names))
            for job, names in jobs.items()
        )

    def run(
        self,
        check: Check,
        *,
        command: str | None = None,
        subjects: Sequence[str] = (),
        resume: str | None = None,
        only: Sequence[str] = (),
        sweep_id: str | None = None,
        like: SubjectBuild | None = None,
        diff: Diff | None = None,
    ) -> list[Sweep]:
        """One sweep per subject, by default that of the options. Two share each job, but in a diff.

        `only` names jobs, in place of the options' `repos`. `sweep_id` is for a new sweep, and
        `like` an earlier build of the subject that it must use again, whatever the index says now.
        """
        stem, command = resume or sweep_id or new_sweep_id(), command or check.command()
        files = [find_subject(it) for it in subjects or [self._invocation.subject]]
        ids = (stem,) if len(files) == 1 else (f"{stem}-a", f"{stem}-b")
        check = check.completed(files[0])
        groups = self.groups(check, only)
        if self._switches.keys() <= type(check).model_fields.keys():
            check = check.model_copy(update=self._switches)
        elif any(self._switches.values()):
            self.notify(f"--vary and --edits have no effect on `thrice {command}`.")
        if self._invocation.instructions and not check.for_counting():
            self.notify(f"--instructions has no effect on `thrice {command}`.")
        with scratch_folder() as room:
            request = Request(
                command=command,
                sweep_ids=ids,
                recipes=tuple(check.equip(self._recipe(file, room)) for file in files),
                groups=groups,
                invocation=self._invocation.model_copy(update={"corpus": self._corpus.reference}),
                access=self._access,
                choice=check.choice(),
                resume=resume is not None,
                like=like,
                diff=diff,
            )
            if not self._access.address:
                self._machine = self._machine or LocalExecutor(request, self._held, self.notify)
                self._machine.admit(request)
                outcome = Outcome(self._observe)
                drive(request, self._machine, outcome)
                return outcome.sweeps()
            cluster = Cluster(self._access.address)
            cluster.submit(request)
        self._observe(Submitted(sweep_id=ids[0], address=cluster.address))
        return cluster.follow(ids[0], self._observe)

    def notify(self, text: str) -> None:
        self._observe(Notice(text=text))

    def _recipe(self, file: SubjectFile, room: Path) -> Recipe:
        recipe = load_recipe(file, self._access.mirrors, room)
        if self._invocation.instructions:
            recipe = recipe.counting_instructions()
        if self._invocation.probe:
            return recipe
        return recipe.with_subject(heap=Heap(probe=HeapProbe.NONE))


@contextmanager
def open_session(
    options: Options, observe: Observer, earlier: Plan | None = None
) -> Iterator[Session]:
    with explained(), keeping_sources(), ExitStack() as held:
        yield Session(options, earlier, observe, held)
