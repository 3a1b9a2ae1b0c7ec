"""What a check is. Most of this has a default, so a check writes only what sets it apart."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from thrice.checks.parts import Payload, SubjectTable
from thrice.corpus.files import Corpus
from thrice.images.recipe import Recipe, SubjectFile
from thrice.jobs.observed import Observed
from thrice.jobs.spec import OpenWorkspace, Side
from thrice.jobs.workspace import Workspace
from thrice.results.errors import ThriceError, suggestion
from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import CheckChoice, Plan, Sweep
from thrice.results.records.verdict import Graded, Verdict, exit_code_of
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Report, outcome
from thrice.results.report.sweeps import note_lines, package_lines, sweep_document
from thrice.results.support.text import plural

Jobs = Mapping[str, Sequence[str]]
"""The name of each job, with those of its repositories."""


class Budget(Protocol):
    """A limit on what a sweep's jobs may spend together."""

    def affords(self, jobs: int) -> bool: ...

    def add(self, record: JobRecord) -> None: ...

    def outlook(self, jobs_left: int) -> str: ...

    def exhausted(self, jobs_left: int) -> str: ...


class Check(Record):
    """Its fields are its options. A field with a description is also a flag of its command."""

    kind: ClassVar[str]
    title: ClassVar[str]
    subject_table: ClassVar[SubjectTable[Any] | None] = None
    payload: ClassVar[Payload[Any] | None] = None
    job_nouns: ClassVar[tuple[str, str]] = ("repository", "repositories")
    """What one job is counted as, and what several are."""
    entry_noun: ClassVar[str] = "entry"
    """What its file calls one of `own_jobs`."""
    default_corpus: ClassVar[str | None] = None
    file_option: ClassVar[str | None] = None
    """The option that `with_file` sets."""
    may_change_on_resume: ClassVar[tuple[str, ...]] = ()
    is_stored: ClassVar[bool] = True
    in_release: ClassVar[bool] = True
    runs_other_code: ClassVar[bool] = False
    """Whether its jobs run more than the subject, such as a user's scripts or an agent."""

    @classmethod
    def of(cls, choice: CheckChoice) -> Self:
        return cls.model_validate(dict(choice))

    def choice(self) -> CheckChoice:
        return CheckChoice(kind=self.kind, **self.model_dump(mode="json"))

    @classmethod
    def command(cls) -> str:
        return cls.kind

    @classmethod
    def counted(cls, jobs: int) -> str:
        return plural(jobs, *cls.job_nouns)

    def flags(self) -> list[str]:
        """The flags that give its command these options again."""
        fields = type(self).model_fields
        chosen = self.model_dump(exclude_defaults=True)
        flagged = {name: it for name, it in chosen.items() if fields[name].description}
        return [word for name, it in flagged.items() for word in (flag_for(name), str(it))]

    # Planning, before any job runs.

    def with_file(self, path: Path) -> Self:
        raise ThriceError(f"`thrice {self.command()}` reads no file.")

    def completed(self, subject: SubjectFile) -> Self:
        """With what the user left out taken from the subject, or from the shipped files."""
        return self

    def own_jobs(self) -> Jobs | None:
        """The jobs that its options name. None gives one job to each repository of the corpus."""
        return None

    def jobs(self, corpus: Corpus, only: Sequence[str]) -> Jobs:
        if (own := self.own_jobs()) is None:
            return {repo.name: [repo.name] for repo in corpus.restricted_to(only).repos}
        what, known = self.entry_noun, [repo.name for repo in corpus.repos]
        refuse(f'There is no {what} "{it}". {suggestion(it, own)}' for it in only if it not in own)
        jobs = {name: repos for name, repos in own.items() if not only or name in only}
        refuse(
            f'The {what} "{name}" needs a repository "{repo}", which the corpus '
            f"{corpus.reference} lacks. {suggestion(repo, known)}"
            for name, repos in jobs.items()
            for repo in repos
            if repo not in known
        )
        return jobs

    def release_jobs(self, corpus: Corpus) -> tuple[str, ...]:
        """What `only` is in a release: those of its own jobs that the corpus can serve."""
        known = {repo.name for repo in corpus.repos}
        return tuple(name for name, repos in (self.own_jobs() or {}).items() if set(repos) <= known)

    def remaining(self, pending: Sequence[str]) -> tuple[Self, tuple[str, ...]]:
        """The check and the `only` that run just these jobs, where no stored sweep can resume."""
        return self, tuple(pending)

    def equip(self, recipe: Recipe) -> Recipe:
        """The subject with whatever else the jobs need in its image."""
        return recipe

    def budget(self, earlier: Iterable[JobRecord]) -> Budget | None:
        return None

    # On a node.

    @property
    def network(self) -> str | None:
        return None

    def for_counting(self) -> Self | None:
        """What a job does again to count its runs' instructions, if anything."""
        return self

    def observe(self, sides: Sequence[Side], open_workspace: OpenWorkspace) -> list[Observed]:
        (side,), observed = sides, Observed()
        with open_workspace(side, observed, "") as workspace, observed.until_a_run_fails():
            self.examine(workspace, observed)
        return [observed]

    @abstractmethod
    def examine(self, workspace: Workspace, observed: Observed) -> None:
        """Do one job in its sandbox. It notes what happens, and judges nothing."""

    # From stored records alone.

    @abstractmethod
    def grade(self, record: JobRecord, plan: Plan) -> Graded: ...

    @abstractmethod
    def blocks(self, sweep: Sweep) -> Iterable[Block]:
        """The table that it shows."""

    def summary(self, sweep: Sweep) -> dict[str, object]:
        """The keys that it adds at the top of the JSON."""
        return {}

    def outcomes(self, sweep: Sweep) -> list[str]:
        """A word for each record, for tallies."""
        return [self.grade(record, sweep.plan).verdict for record in sweep.records]

    def report(self, sweep: Sweep) -> Report:
        grades = [self.grade(record, sweep.plan) for record in sweep.records]
        verdicts = [grade.verdict for grade in grades]
        repos = [dict(record) | dict(it) for record, it in zip(sweep.records, grades, strict=True)]
        own = {**self.summary(sweep), "repos": repos, "verdicts": Counter(verdicts)}
        return Report(
            document=sweep_document(sweep) | own,
            blocks=self._all_blocks(sweep, grades),
            exit_code=exit_code_of(verdicts if sweep.complete else [*verdicts, Verdict.ERROR]),
        )

    def _all_blocks(self, sweep: Sweep, grades: Sequence[Graded]) -> Iterator[Block]:
        yield Line(f"{sweep.plan.command.capitalize()} {sweep.id}: {sweep.plan.subject}", "bold")
        yield from package_lines(sweep.plan.subject)
        yield from self.blocks(sweep)
        alike: dict[tuple[Verdict, str], list[str]] = {}
        for record, grade in zip(sweep.records, grades, strict=True):
            if grade.reason:
                alike.setdefault((grade.verdict, grade.reason), []).append(record.name)
        for (verdict, reason), names in alike.items():
            yield Line(f"{figures.some(names)}: {reason}", outcome(verdict).style)
        yield from self.closing_lines(sweep)

    def closing_lines(self, sweep: Sweep) -> Iterator[Line]:
        yield from note_lines(sweep)
        yield Line(figures.tally(self.outcomes(sweep)) or "No records", "bold")
        if not sweep.complete:
            yield Line(
                f"Incomplete: {self.counted(len(sweep.pending))} to go. If it is not still "
                f"running, finish it with `thrice {self.command()} --resume {sweep.id}`.",
                "yellow",
            )


def flag_for(option: str) -> str:
    return f"--{option.replace('_', '-')}"


def refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise ThriceError("\n".join(found[:10]))
