"""Two sweeps compared, losses first."""

from collections.abc import Iterator

from thrice.results.formats.facts import UNLABELLED
from thrice.results.graders.compare import Comparison, Count
from thrice.results.graders.fact_changes import Example, Group
from thrice.results.graders.steps import WORST_FIRST
from thrice.results.records.changes import Change
from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.blocks import Block, Line, Table, outcome
from thrice.results.report.sweeps import drift_blocks
from thrice.results.support.text import plural

MOST_GAINS = 30

_UNCOMPARED = (Verdict.NOT_COMPARABLE, Verdict.NOT_APPLICABLE)
_TITLES = {
    Change.FILES_LOST: ("went with their whole files", "bold red"),
    Change.REMOVED: ("went", "bold red"),
    Change.CHANGED: ("changed", "bold"),
    Change.ADDED: ("came", "bold green"),
    Change.FILES_GAINED: ("came with whole new files", "bold green"),
}


def comparison_blocks(comparison: Comparison, *, with_heap: bool = True) -> Iterator[Block]:
    verdicts = figures.tally(repo.verdict for repo in comparison.repos)
    yield Line(f"{comparison.before} against {comparison.after}: {verdicts}", "bold")
    if comparison.same_build:
        yield Line("Both ran one build, so their outputs must be identical.")
    if apart := comparison.shape_differences:
        fields = ", ".join(dict.fromkeys(d.field.partition(".")[0] for d in apart))
        yield Line(f"Memory is not comparable: the shapes differ in {fields}.", "yellow")
    repos = sorted(comparison.repos, key=lambda repo: WORST_FIRST.index(repo.verdict))
    with_heap = with_heap and any(repo.heap_ratio for repo in repos)
    yield Table(
        (
            "repository",
            "verdict",
            ">before",
            ">after",
            ">came",
            ">went",
            ">changed",
            *[">heap"] * with_heap,
        ),
        [
            (
                repo.name,
                outcome(repo.verdict),
                *map(figures.count, (repo.facts_before, repo.facts_after)),
                *map(figures.count, (repo.added, repo.removed, repo.changed)),
                *[figures.times(repo.heap_ratio)] * with_heap,
            )
            for repo in repos
        ],
    )
    losses = [count for count in comparison.counts if count.went]
    gains = [count for count in comparison.counts if not count.went]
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
    for entry in comparison.unused_acceptances:
        yield Line(f'The accepted change "{entry.reason}" fits no loss, or is exceeded.', "yellow")
    for group in comparison.groups:
        yield from _group_blocks(group)


def _not_compared(comparison: Comparison) -> Iterator[Block]:
    by_reason: dict[str | None, list[str]] = {}
    for repo in comparison.repos:
        if repo.verdict in _UNCOMPARED:
            by_reason.setdefault(repo.reason, []).append(repo.name)
    for reason, names in by_reason.items():
        yield Line(f"{figures.some(names)}: {reason}", "yellow")
    verdicts = {repo.verdict for repo in comparison.repos}
    if verdicts >= {Verdict.NOT_COMPARABLE, Verdict.PASS}:
        yield Line("What was not compared is no pass. To leave it out, name the rest with --repos.")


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


def _group_blocks(group: Group) -> Iterator[Block]:
    verb, style = _TITLES[group.change]
    labels = [it for it in (group.language, group.kind) if it and it != UNLABELLED]
    what = plural(group.count, " ".join([*labels, "fact"]))
    fields = f" ({', '.join(group.fields[:6])})" if group.fields else ""
    folder = f", all under {group.folder}/" if group.folder else ""
    yield Line(f"{what} {verb}{fields} in {figures.some(list(group.repos))}{folder}", style)
    yield from map(_example, group.examples)
    if group.kind and group.count > len(group.examples):
        yield Line(f"  and {group.count - len(group.examples):,} more", "dim")


def _example(example: Example) -> Line:
    place = ":".join(str(part) for part in (example.file, example.line) if part is not None)
    return Line(f"  {example.repo} {place} {example.name or example.text}", link=example.link)
