"""The result of comparing two sweeps. It is what `compare --json` and `diff --json` print."""

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.facts import TEXT, UNLABELLED
from thrice.results.records.accepted import Acceptance
from thrice.results.records.base import Record
from thrice.results.records.changes import Change, Trigger
from thrice.results.records.costs import Cost, Shift, Trend
from thrice.results.records.job import Drift, Status
from thrice.results.records.shape import Difference
from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import Verdict, exit_code_of
from thrice.results.support.text import plural

NOUNS = {OutputKind.FACTS: "fact", OutputKind.DIAGNOSTICS: "diagnostic", OutputKind.TREE: "hunk"}


class Example(Record):
    repo: str
    file: str | None
    line: int | None
    name: str | None
    link: str | None
    text: str
    becomes: str | None = None


class Group(Record):
    change: Change
    language: str
    kind: str | None
    """None when whole files came or went, with facts of every kind."""
    count: int
    repos: dict[str, int]
    folder: str | None
    """The deepest folder that holds them all."""
    fields: tuple[str, ...]
    """What differs in the examples of changed facts."""
    examples: tuple[Example, ...]


class Count(Record):
    repo: str
    language: str
    kind: str
    before: int
    after: int
    went: int = 0
    """Those that are no longer there, however many others came."""
    came: int = 0
    changed: int = 0
    flaky: int = 0
    failing: tuple[Trigger, ...] = ()
    """Which of its changes fail the comparison."""
    accepted: str | None = None
    """The reason, if all that would fail was intended."""

    def size(self, trigger: Trigger) -> int:
        return {Trigger.WENT: self.went, Trigger.CAME: self.came, Trigger.CHANGED: self.changed}[
            trigger
        ]

    @property
    def loss(self) -> str:
        if self.kind == TEXT:
            return f"{plural(self.went, 'line')} of text"
        labels = [it for it in (self.language, self.kind) if it != UNLABELLED]
        return " ".join([f"{self.went:,}", *labels]) if labels else plural(self.went, "fact")


class ComparedRepo(Record):
    name: str
    verdict: Verdict
    reason: str | None = None
    facts_before: int | None = None
    facts_after: int | None = None
    added: int = 0
    removed: int = 0
    changed: int = 0
    flaky: int = 0
    """Diagnostics that differ between one build's own runs, and so are no change."""
    outputs_differing: tuple[str, ...] = ()
    drift: tuple[Drift, ...] = ()
    """Between two sweeps of one build."""
    time_ratio: float | None = None
    """Only from the paired rounds of an A/B. One run says little about time."""
    heap_ratio: float | None = None
    """From such rounds, or measured by thrice in like ways under equal shapes."""
    unlike_heaps: str | None = None
    """Why the two heaps were not compared, if they were measured in unlike ways."""


class NewFailure(Record):
    """The repositories on which the new build fails in one way, and the old one did not."""

    status: Status
    cause: str
    repos: tuple[str, ...]


class Comparison(Record):
    before: str
    after: str
    output_kind: OutputKind = OutputKind.FACTS
    same_build: bool
    shape_differences: tuple[Difference, ...]
    repos: tuple[ComparedRepo, ...]
    counts: tuple[Count, ...]
    """Each one with any change, those that fail first."""
    groups: tuple[Group, ...]
    new_failures: tuple[NewFailure, ...] = ()
    unused_acceptances: tuple[Acceptance, ...]
    costs_compared: tuple[Cost, ...] = ()
    shifts: tuple[Shift, ...] = ()
    """Those that fail first, and then the largest."""
    trend: Trend | None = None
    """None if no cost was compared."""

    @property
    def exit_code(self) -> ExitCode:
        verdicts = {repo.verdict for repo in self.repos} - {Verdict.NOT_APPLICABLE}
        return exit_code_of(verdicts or [Verdict.NOT_COMPARABLE])
