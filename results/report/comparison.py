"""Two sweeps compared, with what fails first."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.facts import UNLABELLED
from thrice.results.graders.steps import WORST_FIRST
from thrice.results.records.changes import Change, Trigger
from thrice.results.records.comparison import NOUNS, ComparedRepo, Comparison, Count, Example, Group
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Patch, Table, outcome
from thrice.results.report.costs import shift_blocks, trend_line
from thrice.results.report.sweeps import drift_blocks
from thrice.results.support.text import plural

MOST_GAINS = 30
MOST_GROUPS_SHOWN = 12

_UNCOMPARED = (Verdict.NOT_COMPARABLE, Verdict.NOT_APPLICABLE)
_TITLES = {
    Change.FILES_LOST: ("went with their whole files", "bold red"),
    Change.REMOVED: ("went", "bold red"),
    Change.CHANGED: ("changed", "bold"),
    Change.ADDED: ("came", "bold green"),
    Change.FILES_GAINED: ("came with whole new files", "bold green"),
}


def comparison_blocks(comparison: Comparison, *, with_heap: bool = True) -> Iterator[Block]:
    """Facts are shown by repository, and anything else by rule."""
    if comparison.output_kind is not OutputKind.FACTS:
        title = f"{comparison.before} against {comparison.after}"
        yield from diff_blocks(comparison, title, with_heap=with_heap)
        return
    verdicts = figures.tally(repo.verdict for repo in comparison.repos)
    yield Line(f"{comparison.before} against {comparison.after}: {verdicts}", "bold")
    yield from _costs(comparison, with_trend=with_heap)
    repos = _worst_first(comparison)
    yield _repositories(repos, with_heap=with_heap)
    losses = [count for count in comparison.counts if count.went]
    gains = [it for it in comparison.counts if not it.went and it.before != it.after]
    yield Table(
        ("repository", "language", "kind", ">before", ">after", ">change", ">went", ""),
        [_count_row(count) for count in (*losses, *gains[:MOST_GAINS])],
    )
    if len(gains) > MOST_GAINS:
        yield Line(f"and {len(gains) - MOST_GAINS:,} smaller increases")
    for repo in repos:
        if repo.reason and repo.verdict not in _UNCOMPARED:
            yield Line(f"{repo.name}: {repo.reason}", outcome(repo.verdict).style)
            yield from drift_blocks(repo.drift)
        elif repo.outputs_differing and not (repo.added or repo.removed or repo.changed):
            yield Line(
                f"{repo.name}: the same facts, but {', '.join(repo.outputs_differing)} differs"
            )
    yield from _not_compared(comparison)
    for group in comparison.groups:
        yield from _group_blocks(group, comparison.output_kind)


def diff_blocks(comparison: Comparison, title: str, *, with_heap: bool = True) -> Iterator[Block]:
    """For a pull request: the changes by rule, new failures, examples, and last the figures."""
    repos, kind = _worst_first(comparison), comparison.output_kind
    yield Line(f"{title}: {figures.tally(repo.verdict for repo in repos)}", "bold")
    rules = _by_rule(comparison)
    yield rules if rules.rows else Line(f"No {NOUNS[kind]} came, went or changed.")
    for failure in comparison.new_failures:
        where = f"{plural(len(failure.repos), 'repository', 'repositories')}"
        yield Line(f"New: {failure.status} on {where} ({figures.some(failure.repos)})", "bold red")
        yield Line(f"  {failure.cause}")
    yield from _other_reasons(comparison)
    yield from _not_compared(comparison)
    # Each side's share is bounded, so that no kind of change pushes another out of a comment.
    for _, alike in groupby(comparison.groups, key=lambda it: it.change):
        groups = list(alike)
        for group in groups[:MOST_GROUPS_SHOWN]:
            yield from _group_blocks(group, kind)
        if rest := groups[MOST_GROUPS_SHOWN:]:
            yield Line(
                f"and {plural(len(rest), 'smaller group')}, which --changes FILE lists", "dim"
            )
    yield from _costs(comparison, with_trend=with_heap)
    yield _repositories(repos, with_heap=with_heap)


def _worst_first(comparison: Comparison) -> list[ComparedRepo]:
    def urgency(repo: ComparedRepo) -> tuple[int, bool]:
        return WORST_FIRST.index(repo.verdict), not (repo.added or repo.removed or repo.changed)

    return sorted(comparison.repos, key=urgency)


def _costs(comparison: Comparison, *, with_trend: bool) -> Iterator[Block]:
    if with_trend:
        yield trend_line(comparison)
    yield from shift_blocks(comparison)
    if comparison.same_build:
        yield Line("Both ran one build, so their outputs must be identical.")
    if (apart := comparison.shape_differences) and not comparison.trend:
        fields = ", ".join(dict.fromkeys(d.field.partition(".")[0] for d in apart))
        yield Line(f"Memory is not comparable: the shapes differ in {fields}.", "yellow")


def _repositories(repos: Sequence[ComparedRepo], *, with_heap: bool) -> Table:
    with_heap = with_heap and any(repo.heap_ratio for repo in repos)
    with_flaky = any(repo.flaky for repo in repos)
    numbers = (">before", ">after", ">came", ">went", ">changed")
    return Table(
        ("repository", "verdict", *numbers, *[">flaky"] * with_flaky, *[">heap"] * with_heap),
        [
            (
                repo.name,
                outcome(repo.verdict),
                *map(figures.count, (repo.facts_before, repo.facts_after)),
                *map(figures.count, (repo.added, repo.removed, repo.changed)),
                *[figures.count(repo.flaky)] * with_flaky,
                *[figures.times(repo.heap_ratio)] * with_heap,
            )
            for repo in repos
        ],
    )


def _by_rule(comparison: Comparison) -> Table:
    triggers, by_kind = (Trigger.CAME, Trigger.WENT, Trigger.CHANGED), dict[str, list[Count]]()
    for count in comparison.counts:
        if any(map(count.size, triggers)):
            by_kind.setdefault(count.kind, []).append(count)

    def row(name: str, counts: Sequence[Count]) -> list[str | Line]:
        sizes = [figures.count(sum(it.size(trigger) for it in counts)) for trigger in triggers]
        repos = figures.count(len({it.repo for it in counts}))
        is_accepted = any(it.accepted for it in counts) and not any(it.failing for it in counts)
        return [name, *sizes, repos, Line("accepted" if is_accepted else "", "green")]

    def urgency(kind: str) -> tuple[bool, int]:
        counts = by_kind[kind]
        size = sum(it.size(trigger) for it in counts for trigger in triggers)
        return not any(it.failing for it in counts), -size

    first = "rule" if comparison.output_kind is OutputKind.DIAGNOSTICS else "kind"
    everything = [it for counts in by_kind.values() for it in counts]
    return Table(
        (first, *(f">{it}" for it in triggers), ">repositories", ""),
        [row(kind, by_kind[kind]) for kind in sorted(by_kind, key=urgency)],
        row("all", everything) if len(by_kind) > 1 else (),
    )


def _other_reasons(comparison: Comparison) -> Iterator[Block]:
    """What neither the changes nor the new failures explain."""
    explained = {name for failure in comparison.new_failures for name in failure.repos}
    explained |= {shift.repo for shift in comparison.shifts if shift.fails}
    explained |= {count.repo for count in comparison.counts if count.failing}
    alike: dict[tuple[Verdict, str], list[str]] = {}
    for repo in comparison.repos:
        if repo.reason and repo.name not in explained and repo.verdict not in _UNCOMPARED:
            alike.setdefault((repo.verdict, repo.reason), []).append(repo.name)
    for (verdict, reason), names in alike.items():
        style = "dim" if verdict is Verdict.PASS else outcome(verdict).style
        yield Line(f"{figures.some(names)}: {reason}", style)
    if flaky := [count for count in comparison.counts if count.flaky]:
        rules = figures.some(list(dict.fromkeys(it.kind for it in flaky)))
        yield Line(
            f"Set apart as flaky, since one build's own runs differ in them: "
            f"{plural(sum(it.flaky for it in flaky), 'diagnostic')} ({rules}).",
            "yellow",
        )


def _not_compared(comparison: Comparison) -> Iterator[Block]:
    by_reason: dict[str | None, list[str]] = {}
    for repo in comparison.repos:
        if repo.verdict in _UNCOMPARED:
            by_reason.setdefault(repo.reason, []).append(repo.name)
    for reason, names in by_reason.items():
        yield Line(f"{figures.some(names)}: {reason}", "yellow")
    verdicts = {repo.verdict for repo in comparison.repos}
    if verdicts >= {Verdict.NOT_COMPARABLE, Verdict.PASS}:
        yield Line("A repository that was not compared cannot pass. Leave it out with --repos.")
    for entry in comparison.unused_acceptances:
        said = f'The accepted change "{entry.reason}" fits nothing that fails, or is exceeded.'
        yield Line(said, "yellow")


def _count_row(count: Count) -> tuple[str | Line, ...]:
    flag = Line("LOST", "bold red") if count.went else Line("")
    return (
        count.repo,
        count.language,
        count.kind,
        figures.count(count.before),
        figures.count(count.after),
        f"{count.after - count.before:+,}",
        figures.count(count.went),
        Line(f"accepted: {count.accepted}", "green") if count.accepted else flag,
    )


def _group_blocks(group: Group, kind: OutputKind) -> Iterator[Block]:
    verb, style = _TITLES[group.change]
    labels = [it for it in (group.language, group.kind) if it and it != UNLABELLED]
    what = plural(group.count, " ".join([*labels, NOUNS[kind]]))
    fields = f" ({', '.join(group.fields[:6])})" if group.fields else ""
    folder = f", all under {group.folder}/" if group.folder else ""
    yield Line(f"{what} {verb}{fields} in {figures.some(list(group.repos))}{folder}", style)
    for example in group.examples:
        yield _example(example)
        if example.becomes is not None and kind is not OutputKind.FACTS:
            yield Patch(example.text, example.becomes)
    if group.kind and group.count > len(group.examples):
        yield Line(f"  and {group.count - len(group.examples):,} more", "dim")


def _example(example: Example) -> Line:
    place = ":".join(str(part) for part in (example.file, example.line) if part is not None)
    return Line(f"  {example.repo} {place} {example.name or example.text}", link=example.link)
