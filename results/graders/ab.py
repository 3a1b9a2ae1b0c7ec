"""What changed between two builds that ran side by side."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from thrice.results.graders.compare import compare
from thrice.results.graders.profiles import (
    InstructionDiff,
    ProfileDiff,
    diff_instructions,
    diff_profiles,
)
from thrice.results.graders.ratios import Metric, Ratio, ratios
from thrice.results.records.accepted import Acceptance, Rules
from thrice.results.records.base import Record
from thrice.results.records.blobs import BlobOpener, lines_of
from thrice.results.records.comparison import Comparison
from thrice.results.records.costs import Cost
from thrice.results.records.job import Blob, JobRecord, Status
from thrice.results.records.sweep import ExitCode, SubjectBuild, Sweep


class AbRepo(Record):
    name: str
    status_a: Status
    status_b: Status
    ratios: tuple[Ratio, ...]
    notes: tuple[str, ...]


class AbReport(Record):
    a: SubjectBuild
    b: SubjectBuild
    rounds: int
    overall: tuple[Ratio, ...]
    repos: tuple[AbRepo, ...]
    comparison: Comparison
    profile: ProfileDiff | None
    instruction_profile: InstructionDiff | None
    profile_missing: bool

    @property
    def exit_code(self) -> ExitCode:
        code = self.comparison.exit_code
        return ExitCode.ERROR if self.profile_missing and code is ExitCode.PASS else code


def report(
    a: Sweep,
    b: Sweep,
    open_blob: BlobOpener,
    accepted: Sequence[Acceptance] = (),
    fail_above: Mapping[Cost, float | None] | None = None,
) -> AbReport:
    by_repo, overall = ratios(a, b)
    pairs = list(zip(a.records, b.records, strict=True))

    def profiles(of: Callable[[JobRecord], Blob | None]) -> list[Iterable[str]]:
        """A's and B's, over the repositories that have both."""
        both = [(one, other) for x, y in pairs if (one := of(x)) and (other := of(y))]
        sides = zip(*both, strict=True)
        return [chain.from_iterable(lines_of(open_blob, it) for it in side) for side in sides]

    stacks = profiles(lambda it: it.allocations_by_stack)
    functions = profiles(lambda it: it.instructions_by_function)
    rules = Rules(accepted=tuple(accepted), fail_above=dict(fail_above or {}), judges_costs=True)
    wants_profile = bool(a.plan.run_options and a.plan.run_options.profile)
    return AbReport(
        a=a.plan.subject,
        b=b.plan.subject,
        rounds=a.plan.rounds,
        overall=tuple(overall),
        repos=tuple(
            AbRepo(
                name=first.name,
                status_a=first.status,
                status_b=second.status,
                ratios=tuple(by_repo[first.name]),
                notes=tuple(dict.fromkeys((*first.notes, *second.notes))),
            )
            for first, second in pairs
        ),
        comparison=_with_ratios(compare(a, b, open_blob, rules=rules), by_repo),
        profile=diff_profiles(*stacks) if stacks else None,
        instruction_profile=diff_instructions(*functions) if functions else None,
        profile_missing=wants_profile and not (stacks or functions),
    )


def _with_ratios(comparison: Comparison, by_repo: Mapping[str, Sequence[Ratio]]) -> Comparison:
    """Its ratios become those of all the rounds, so that a report has one of each."""
    rows = []
    for row in comparison.repos:
        found = {it.metric: round(it.ratio, 4) for it in by_repo[row.name]}
        time, heap = found.get(Metric.COLD_TIME), found.get(Metric.PEAK_HEAP)
        rows.append(row.model_copy(update={"time_ratio": time, "heap_ratio": heap}))
    return comparison.model_copy(update={"repos": tuple(rows)})
