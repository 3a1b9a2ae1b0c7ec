"""Two sweeps compared, losses first."""

from collections.abc import Iterator

from thrice.cli.output import Block, Grid, Line, outcome
from thrice.cli.views import figures
from thrice.cli.views.sweep import drift_blocks
from thrice.results.facts import UNLABELLED
from thrice.results.graders.compare import Comparison, Count
from thrice.results.graders.fact_changes import Change, Example, Group
from thrice.results.graders.verdict import Verdict
from thrice.results.text import plural

MOST_GAINS = 30

_TITLES = {
    Change.FILES_LOST: ("went with their whole files", "bold red"),
    Change.REMOVED: ("went", "bold red"),
    Change.CHANGED: ("changed", "bold"),
    Change.ADDED: ("came", "bold green"),
    Change.FILES_GAINED: ("came with whole new files", "bold green"),
}


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    verdicts = figures.tally(repo.verdict for repo in comparison.repos)
    yield Line(f"{comparison.before} against {comparison.after}: {verdicts}", "bold")
    if comparison.same_build:
        yield Line("Both ran one build, so their outputs must be identical.")
    if apart := comparison.shape_differences:
        fields = ", ".join(dict.fromkeys(d.field.partition(".")[0] for d in apart))
        yield Line(f"Time and memory are not comparable: the shapes differ in {fields}.", "yellow")
    repos = sorted(comparison.repos, key=lambda repo: _URGENCY.index(repo.verdict))
    yield Grid(
        (
            "repository",
            "verdict",
            ">before",
            ">after",
            ">came",
            ">went",
            ">changed",
            ">time",
            ">heap",
        ),
        [
            (
                repo.name,
                outcome(repo.verdict),
                *map(figures.count, (repo.facts_before, repo.facts_after)),
                *map(figures.count, (repo.added, repo.removed, repo.changed)),
                *map(figures.times, (repo.time_ratio, repo.heap_ratio)),
            )
            for repo in repos
        ],
    )
    drops = [count for count in comparison.counts if count.drop]
    gains = [count for count in comparison.counts if not count.drop]
    yield Grid(
        ("repository", "language", "kind", ">before", ">after", ">change", ""),
        [_count_row(count) for count in (*drops, *gains[:MOST_GAINS])],
    )
    if len(gains) > MOST_GAINS:
        yield Line(f"and {len(gains) - MOST_GAINS:,} smaller increases")
    for repo in repos:
        if repo.reason and repo.verdict is not Verdict.NOT_COMPARABLE:
            yield Line(f"{repo.name}: {repo.reason}", outcome(repo.verdict).style)
            yield from drift_blocks(repo.drift)
        elif repo.outputs_differing and not (repo.added or repo.removed or repo.changed):
            yield Line(
                f"{repo.name}: the same facts, but {', '.join(repo.outputs_differing)} differs"
            )
    yield from _not_compared(comparison)
    for entry in comparison.unused_acceptances:
        yield Line(f'The accepted change "{entry.reason}" fits no drop, or is exceeded.', "yellow")
    for group in comparison.groups:
        yield from _group_blocks(group)


_URGENCY = (Verdict.FAIL, Verdict.ERROR, Verdict.PASS, Verdict.NOT_COMPARABLE)


def _not_compared(comparison: Comparison) -> Iterator[Block]:
    by_reason: dict[str | None, list[str]] = {}
    for repo in comparison.repos:
        if repo.verdict is Verdict.NOT_COMPARABLE:
            by_reason.setdefault(repo.reason, []).append(repo.name)
    for reason, names in by_reason.items():
        yield Line(f"{figures.some(names)}: {reason}", "yellow")


def _count_row(count: Count) -> tuple[str | Line, ...]:
    flag = Line("DECREASE", "bold red") if count.drop else Line("")
    return (
        count.repo,
        count.language,
        count.kind,
        figures.count(count.before),
        figures.count(count.after),
        f"{count.after - count.before:+,}",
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
