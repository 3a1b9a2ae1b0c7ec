"""Two sweeps, fact by fact or diagnostic by diagnostic. No gain can hide a loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thrice.results.errors import ThriceError, suggestion
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.facts import UNLABELLED
from thrice.results.graders.acceptance import accept
from thrice.results.graders.costs import Costs, judge_costs
from thrice.results.graders.drift import drift_between
from thrice.results.graders.failures import new_failures
from thrice.results.graders.groups import Grouper, Tally
from thrice.results.graders.hunks import FORMATTING
from thrice.results.graders.outputs import Outputs, changes_between
from thrice.results.graders.ratios import are_paired, ratios
from thrice.results.records.accepted import Acceptance, Rules
from thrice.results.records.blobs import BlobOpener
from thrice.results.records.changes import TRIGGER_OF, Change, ChangeSink, Trigger
from thrice.results.records.comparison import NOUNS, ComparedRepo, Comparison, Count
from thrice.results.records.costs import Cost, Trend
from thrice.results.records.job import Cause, Drift, HeapMethod, JobRecord, Run, Status
from thrice.results.records.shape import condition_differences, differences
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import Verdict, trouble_with
from thrice.results.support.text import plural

# Which of these a flaky tool shows is itself a matter of chance.
_BETWEEN_PLAIN_RUNS = (Cause.CACHE, Cause.REPETITION, Cause.NOTHING)
_MOST_NAMED = 4


@dataclass(frozen=True, kw_only=True)
class _Pair:
    """A repository whose two jobs can be held against each other."""

    old: JobRecord
    new: JobRecord
    tally: Tally | None
    """None if a side does not say how its output is read."""


def compare(
    before: Sweep,
    after: Sweep,
    open_blob: BlobOpener,
    accepted: Sequence[Acceptance] = (),
    *,
    rules: Rules | None = None,
    only: Sequence[str] = (),
    examples: int = 10,
    sink: ChangeSink | None = None,
) -> Comparison:
    """`only` names the repositories to compare, by default all. `sink` gets every change.

    Without `rules`, the two sides of one diff are judged as they were then.
    """
    stems, ends = zip(*(it.id.rpartition("-")[::2] for it in (before, after)), strict=True)
    is_one_diff = stems[0] == stems[1] and set(ends) == {"a", "b"}
    rules = rules or (after.plan.rules if is_one_diff else None) or Rules()
    judge, grouper = _Judge(before, after, open_blob, rules), Grouper(examples)
    found = {name: judge.pair(name, grouper, sink) for name in _names(before, after, only)}
    counts, unused = accept(
        [count for it in found.values() if isinstance(it, _Pair) for count in judge.counts(it)],
        (*accepted, *rules.accepted),
    )
    by_repo: dict[str, list[Count]] = {name: [] for name in found}
    for count in counts:
        by_repo[count.repo].append(count)
    old_shape, new_shape = before.shape, after.shape
    apart = condition_differences(old_shape, new_shape)
    timed = ratios(before, after)[0] if are_paired(before, after) else {}
    costs = {
        name: judge_costs(
            it.old,
            it.new,
            rules,
            timed.get(name, ()),
            # The two builds of one command share a slot. Their images are part of what changed.
            same_shape=is_one_diff or (not apart and _on_like_nodes(it)),
        )
        for name, it in found.items()
        if isinstance(it, _Pair)
    }
    shifts = [shift for it in costs.values() for shift in it.shifts]
    compared = tuple(cost for cost in Cost if any(cost in it.compared for it in costs.values()))
    if old_shape.node and new_shape.node:
        apart += differences(old_shape.node, new_shape.node, "node")
    return Comparison(
        before=before.id,
        after=after.id,
        output_kind=after.plan.subject.output_kind,
        same_build=before.plan.runs_the_same_as(after.plan),
        shape_differences=tuple(apart),
        repos=tuple(
            judge.row(it, by_repo[name], costs[name])
            if isinstance(it, _Pair)
            else ComparedRepo(name=name, verdict=it[0], reason=it[1])
            for name, it in found.items()
        ),
        counts=tuple(sorted(counts, key=lambda c: (not c.failing, -c.went, c.before - c.after))),
        groups=tuple(grouper.groups()),
        new_failures=tuple(new_failures(before, after, found)),
        unused_acceptances=tuple(unused),
        costs_compared=compared,
        shifts=tuple(sorted(shifts, key=lambda it: (not it.fails, -abs(it.change_pct)))),
        trend=Trend.of(shifts) if compared else None,
    )


def _names(before: Sweep, after: Sweep, only: Sequence[str]) -> list[str]:
    names = list({**before.plan.conditions.repos, **after.plan.conditions.repos})
    for name in only:
        if name not in names:
            raise ThriceError(f'Neither sweep has a repository "{name}". {suggestion(name, names)}')
    return [name for name in names if not only or name in only]


@dataclass(frozen=True)
class _Judge:
    before: Sweep
    after: Sweep
    open_blob: BlobOpener
    rules: Rules

    @property
    def _kind(self) -> OutputKind:
        return self.after.plan.subject.output_kind

    def pair(
        self, name: str, grouper: Grouper, sink: ChangeSink | None
    ) -> _Pair | tuple[Verdict, str]:
        """Or the verdict on a repository that cannot be compared."""
        if name not in self.after.plan.conditions.repos:
            return Verdict.NOT_COMPARABLE, f"not in {self.after.id}"
        old, new = self.before.record(name), self.after.record(name)
        failure = self._failure(old, new, None)
        if not (new and _wrote(new)):
            unrun = trouble_with(old) if old and old.status.is_our_failure else None
            if unrun and failure and failure[0] is Verdict.NOT_GRADED:
                return Verdict.ERROR, f"in {self.before.id}, {unrun[1]}"
            return failure or (Verdict.ERROR, "its record has no outputs")
        if failure and failure[0] not in (Verdict.FAIL, Verdict.ERROR):
            failure = None
        theirs = self._outputs(self.after, new)
        try:
            theirs.require_readable()
        except NoFactsError as error:
            return failure or (Verdict.FAIL, f"{Status.NO_OUTPUT}: its output {error}")
        if obstacle := self._obstacle(old, new):
            return failure or obstacle
        assert old
        ours = self._outputs(self.before, old)
        try:
            ours.require_readable()
        except NoFactsError as error:
            return failure or (Verdict.NOT_COMPARABLE, f"in {self.before.id}, its output {error}")
        can_be_read = ours.blobs and theirs.blobs
        tally = changes_between(ours, theirs, grouper, sink) if can_be_read else None
        return _Pair(old=old, new=new, tally=tally)

    def _outputs(self, sweep: Sweep, record: JobRecord) -> Outputs:
        return Outputs(
            repo=record.name,
            build=sweep.plan.subject,
            runs=record.runs,
            open_blob=self.open_blob,
            link=sweep.plan.source_links.get(record.name),
        )

    def _failure(
        self, old: JobRecord | None, new: JobRecord | None, tally: Tally | None
    ) -> tuple[Verdict, str] | None:
        """What the rules make of a new job that did not end well, if nothing else is known."""
        trouble = trouble_with(new)
        if not (trouble and new and trouble[0] is Verdict.FAIL):
            return trouble
        trigger = Trigger.DRIFT if new.status.ran_to_the_end else Trigger.CRASH
        if trigger not in self.rules.failing(self._kind):
            return Verdict.NOT_GRADED, trouble[1]
        if self.rules.only_new_failures and old and _failed_before(old, new, tally):
            return Verdict.NOT_COMPARABLE, f"as in the old build, {trouble[1]}"
        return trouble

    def _obstacle(self, old: JobRecord | None, new: JobRecord) -> tuple[Verdict, str] | None:
        before, builds = self.before, (self.before.plan.subject, self.after.plan.subject)
        if builds[0].name != builds[1].name:
            tools = " and ".join(it.name for it in builds)
            return Verdict.NOT_COMPARABLE, f"the sweeps are of two tools, {tools}"
        if builds[0].output_kind is not builds[1].output_kind:
            kinds = " and the other as ".join(it.output_kind for it in builds)
            return Verdict.NOT_COMPARABLE, f"one output is read as {kinds}"
        if new.name not in before.plan.conditions.repos:
            return Verdict.NOT_APPLICABLE, f"not in {before.id}, so it has nothing to lose"
        if old and old.runs and old.pin != new.pin:
            return Verdict.NOT_COMPARABLE, "pinned to other content, or prepared otherwise"
        if old and _wrote(old):
            return None
        verdict, reason = trouble_with(old) or (Verdict.ERROR, "its record has no outputs")
        if verdict is not Verdict.ERROR:
            minds = Trigger.CRASH in self.rules.failing(self._kind)
            verdict = Verdict.NOT_COMPARABLE if minds else Verdict.NOT_GRADED
        return verdict, f"in {before.id}, {reason}"

    def counts(self, pair: _Pair) -> Iterator[Count]:
        if not (tally := pair.tally):
            return
        was, now = (
            {(language, kind): n for language, kinds in counts.items() for kind, n in kinds.items()}
            for counts in (pair.old.fact_counts, pair.new.fact_counts)
        )
        failing = self.rules.failing(self._kind)
        for labels in sorted({*was, *now, *tally.flaky}.union(*tally.of.values())):
            sizes = {trigger: tally.of[change][labels] for change, trigger in TRIGGER_OF.items()}
            before, after = was.get(labels, 0), now.get(labels, 0)
            if any(sizes.values()) or tally.flaky[labels] or before != after:
                yield Count(
                    repo=pair.new.name,
                    language=labels[0],
                    kind=labels[1],
                    before=before,
                    after=after,
                    went=sizes[Trigger.WENT],
                    came=sizes[Trigger.CAME],
                    changed=sizes[Trigger.CHANGED],
                    flaky=tally.flaky[labels],
                    failing=tuple(it for it, size in sizes.items() if size and it in failing),
                )

    def row(self, pair: _Pair, counts: Sequence[Count], costs: Costs) -> ComparedRepo:
        old, new, tally = pair.old, pair.new, pair.tally or Tally()
        drift = self._drift_between_sweeps(old, new)
        verdict, reason = self._verdict(pair, counts, drift)
        if (of_costs := costs.verdict) and verdict is Verdict.FAIL:
            reason = f"{reason}; {of_costs[1]}" if of_costs[0] is Verdict.FAIL else reason
        elif of_costs and (verdict is Verdict.PASS or of_costs[0] is Verdict.FAIL):
            verdict, reason = of_costs
        return ComparedRepo(
            name=new.name,
            verdict=verdict,
            reason=reason,
            facts_before=old.facts,
            facts_after=new.facts,
            added=tally.of[Change.ADDED].total(),
            removed=tally.of[Change.REMOVED].total(),
            changed=tally.of[Change.CHANGED].total(),
            flaky=tally.flaky.total(),
            outputs_differing=_outputs_differing(old.runs[0], new.runs[0]),
            drift=tuple(drift),
            heap_ratio=_heap_ratio(old, new) if Cost.HEAP in costs.compared else None,
            unlike_heaps=costs.unlike_heaps,
        )

    def _drift_between_sweeps(self, old: JobRecord, new: JobRecord) -> list[Drift]:
        is_excused = self.rules.only_new_failures and old.status is Status.DRIFT
        if is_excused or not self.before.plan.runs_the_same_as(self.after.plan):
            return []
        return drift_between(old.runs[0], new.runs[0], Cause.SWEEPS, self.open_blob)

    def _verdict(
        self, pair: _Pair, counts: Sequence[Count], drift: Sequence[Drift]
    ) -> tuple[Verdict, str | None]:
        if drift and Trigger.DRIFT in self.rules.failing(self._kind):
            outputs = ", ".join(found.output for found in drift)
            return Verdict.FAIL, f"two sweeps of one build differ in {outputs}"
        trouble, changes = self._failure(pair.old, pair.new, pair.tally), self._failing(counts)
        if changes:
            return Verdict.FAIL, "; ".join([*changes, *(trouble[1:] if trouble else ())])
        if trouble and trouble[0] in (Verdict.FAIL, Verdict.ERROR):
            return trouble
        if not pair.tally and _outputs_differing(pair.old.runs[0], pair.new.runs[0]):
            unread = "without [facts] or [diagnostics] a loss cannot be ruled out"
            return Verdict.ERROR, f"the outputs differ, and {unread}"
        if pair.old.cold_runs_differ and self._kind is not OutputKind.DIAGNOSTICS:
            hiding = "the cold runs differ, so a loss could hide"
            return Verdict.NOT_COMPARABLE, f"in {self.before.id}, {hiding}"
        return Verdict.PASS, trouble[1] if trouble else None

    def _failing(self, counts: Sequence[Count]) -> list[str]:
        """A phrase for each kind of change that fails."""
        phrases = []
        for trigger in TRIGGER_OF.values():
            if not (own := [it for it in counts if trigger in it.failing]):
                continue
            if trigger is Trigger.WENT and self._kind is OutputKind.FACTS:
                phrases.append(f"lost {_first_few([it.loss for it in own])}")
                continue
            number = plural(sum(it.size(trigger) for it in own), NOUNS[self._kind])
            kinds = [it.kind for it in own if it.kind not in (UNLABELLED, FORMATTING)]
            phrases.append(f"{number} {trigger}" + (f" ({_first_few(kinds)})" if kinds else ""))
        return phrases


def _first_few(words: Sequence[str]) -> str:
    return ", ".join([*words[:_MOST_NAMED], *(["..."] if len(words) > _MOST_NAMED else [])])


def _failed_before(old: JobRecord, new: JobRecord, tally: Tally | None) -> bool:
    """Drift is old only if it has no new output, cause or rule. Otherwise any would excuse all."""

    def drifting(record: JobRecord) -> set[tuple[str, Cause | None]]:
        causes = ((it.output, it.cause) for it in record.drift)
        return {(output, None if it in _BETWEEN_PLAIN_RUNS else it) for output, it in causes}

    if old.status is not new.status or old.pin != new.pin:
        return False
    if not new.status.ran_to_the_end:
        # A build that now fails on its cold run has lost what the old one still gave.
        return _wrote(new) or not _wrote(old)
    return drifting(new) <= drifting(old) and not (tally and tally.newly_flaky)


def _wrote(record: JobRecord) -> bool:
    return bool(record.runs and record.runs[0].outputs)


def _outputs_differing(old: Run, new: Run) -> tuple[str, ...]:
    was, now = ({it.name: it.compared.sha256 for it in run.outputs} for run in (old, new))
    return tuple(name for name in {**was, **now} if was.get(name) != now.get(name))


def _on_like_nodes(pair: _Pair) -> bool:
    return bool(pair.old.node and pair.new.node and pair.old.node.shape == pair.new.node.shape)


def _heap_ratio(old: JobRecord, new: JobRecord) -> float | None:
    """Not of what a tool reports, which one run says little about."""
    before, after = old.peak_heap_bytes, new.peak_heap_bytes
    is_ours = HeapMethod.REPORTED not in new.heap_methods
    return round(after / before, 4) if is_ours and before and after is not None else None
