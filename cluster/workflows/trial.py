"""Trying a new tool on a few repositories, so that its subject file says what it really does."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from thrice.checks.trial import Trial
from thrice.checks.trial.records import TRIED, Tried
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.corpus.files import load_corpus
from thrice.corpus.starter import STARTERS
from thrice.images.starter import Tool
from thrice.results.errors import ThriceError
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.records.job import JobRecord

_FLAGS = range(0, 32, 2)


@dataclass(frozen=True, kw_only=True)
class Findings:
    tried: dict[str, Tried] = field(default_factory=dict)
    """By repository, as are the next."""
    failures: dict[str, str] = field(default_factory=dict)
    """Where the tool failed, or printed what cannot be read."""
    obstacles: tuple[str, ...] = ()
    """What kept it from being tried, on some repositories or on all."""

    @classmethod
    def of(cls, records: Collection[JobRecord]) -> "Findings":
        return cls(
            tried={it.name: seen for it in records if (seen := TRIED.of(it))},
            failures={it.name: it.reason or "" for it in records if it.status.is_subject_failure},
            obstacles=tuple(
                f"{it.name}: {it.reason}" for it in records if it.status.is_our_failure
            ),
        )

    @property
    def best(self) -> tuple[str, Tried] | None:
        """The repository that tells most."""
        return max(self.tried.items(), key=lambda it: it[1].count, default=None)

    def applied_to(self, tool: Tool) -> Tool:
        """What the user gave is kept."""
        if not self.best:
            return tool
        _, best = self.best
        return replace(
            tool,
            command=best.command,
            kind=best.kind,
            outputs=tuple(dict.fromkeys((best.file, *tool.outputs[1:]))),
            keys=best.keys or tool.keys,
            exit_codes=tool.exit_codes or exit_codes(best.kind, self.tried.values()),
        )


def try_tool(options: Options, observe: Observer = ignore) -> Findings:
    """On the first few repositories of the corpus, since one alone may be clean."""
    try:
        first = [repo.name for repo in load_corpus(options.corpus).repos[:STARTERS]]
        with open_session(options, observe) as session:
            (done,) = session.run(Trial(), only=first)
    except ThriceError as error:
        return Findings(obstacles=(str(error),))
    return Findings.of(done.records)


def exit_codes(kind: OutputKind, tried: Collection[Tried]) -> tuple[int, ...]:
    """Those that were seen, and those that the same habit would give on other repositories."""
    seen = {0, *(it.exit_code for it in tried)}
    if kind is not OutputKind.DIAGNOSTICS:
        return tuple(sorted(seen))
    finding = [it for it in tried if it.count]
    if max(seen) > 2 and all(it.exit_code == it.count % 256 for it in finding):
        return tuple(range(256))  # the number of diagnostics
    if max(seen) > 2 and seen <= set(_FLAGS):
        return tuple(_FLAGS)  # a bit for each severity, of which the lowest is for fatal ones
    return (0, 1) if seen == {0} else tuple(sorted(seen))
