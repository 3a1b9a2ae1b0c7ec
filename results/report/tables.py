"""The report's tables, as cells that know how they read and how they sort."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from thrice.results.graders.ceilings_grade import Reading, grade
from thrice.results.graders.ratios import Metric, are_paired, ratios
from thrice.results.graders.steps import CHECK_STEPS, WORST_FIRST
from thrice.results.graders.verdict import Verdict, trouble_with
from thrice.results.records import JobRecord
from thrice.results.release import NOT_RUN, Row, StepName
from thrice.results.report.contents import Contents, unlike
from thrice.results.report.figures import Figure, main_languages, mean_ratio
from thrice.results.sweep import Sweep
from thrice.results.text import format_size

_SIDE_BY_SIDE = (Figure.FACTS, Figure.COLD, Figure.WARM, Figure.RSS)
_METRICS = {
    Figure.COLD: Metric.COLD_TIME,
    Figure.WARM: Metric.WARM_TIME,
    Figure.RSS: Metric.PEAK_RSS,
}


@dataclass(frozen=True)
class Cell:
    text: str = "\N{EN DASH}"
    order: float | None = None
    """What it sorts by, if not its text."""
    verdict: Verdict | None = None
    hint: str | None = None
    share: float | None = None
    """Drawn as a bar, which is full at 1."""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    """One that starts with > is over numbers."""
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] = ()


def spelled(verdict: Verdict) -> str:
    return "not run" if verdict is NOT_RUN else verdict.replace("_", " ")


def peak_readings(contents: Contents) -> dict[str, Reading]:
    """Of the heap or of RSS, whichever is nearer to its ceiling."""
    graded = grade(contents.sweep, contents.ceilings).repos if contents.ceilings else ()
    return {
        repo.name: reading
        for repo in graded
        for reading in sorted(repo.readings, key=lambda it: -(it.headroom_pct or 0))
        if reading.measure.is_size and reading.value is not None and reading.ceiling
    }


def repositories(contents: Contents) -> Table:
    records, readings = contents.sweep.by_name(), peak_readings(contents)
    mains = main_languages((*contents.history, contents.sweep))
    names = list(contents.sweep.plan.conditions.repos)
    shown = (StepName.DRIFT, StepName.CEILINGS, StepName.COMPARISON, *CHECK_STEPS)
    steps = {it.name: contents.rows_of(it) for it in contents.steps if it.name in shown}
    # The jobs of some checks are not repositories.
    steps = {step: rows for step, rows in steps.items() if rows.keys() & set(names)}
    rows = [
        [
            Cell(name),
            Cell(mains[name]) if name in mains else Cell(),
            _status(records.get(name)),
            *(_verdict(found.get(name)) for found in steps.values()),
            *(_figure(figure, figure.of(records.get(name))) for figure in Figure),
            *([_of_ceiling(readings.get(name))] if readings else []),
        ]
        for name in names
    ]
    totals = [_figure(figure, figure.over(records.values())) for figure in Figure]
    last = [">of ceiling"] if readings else []
    return Table(
        ["repository", "language", "status", *steps, *(f">{it}" for it in Figure), *last],
        sorted(rows, key=_urgency),
        [Cell("all"), *[Cell("")] * (2 + len(steps)), *totals, *[Cell("")] * len(last)],
    )


def languages(contents: Contents) -> Table:
    records = contents.sweep.records
    troubled = {
        row.name for step in contents.steps for row in step.rows if row.verdict is Verdict.FAIL
    }
    mains = main_languages((*contents.history, contents.sweep))
    # A language whose every repository crashed must keep its row.
    kinds = {mains[it.name]: Counter[str]() for it in records if it.name in mains}
    for record in records:
        for language, counts in record.fact_counts.items():
            kinds.setdefault(language, Counter()).update(counts)
    most = max((counts.total() for counts in kinds.values()), default=0) or 1
    rows = []
    for language, counts in sorted(kinds.items(), key=lambda it: -it[1].total()):
        main = [record for record in records if mains.get(record.name) == language]
        failing = [record.name for record in main if record.name in troubled]
        rows.append(
            [
                Cell(language),
                Cell(f"{counts.total():,}", counts.total(), share=counts.total() / most),
                _count(sum(language in record.fact_counts for record in records)),
                _count(len(main)),
                Cell(
                    f"{len(failing)} of {len(main)}", len(failing), Verdict.FAIL, ", ".join(failing)
                )
                if failing
                else _count(0 if main else None),
                *(_figure(it, it.over(main)) for it in (Figure.COLD, Figure.WARM, Figure.HEAP)),
                Cell(", ".join(f"{kind} {number:,}" for kind, number in counts.most_common(3))),
            ]
        )
    numbers = ("facts", "found in", "main in", "failing", "cold", "warm", "peak heap")
    return Table(["language", *(f">{it}" for it in numbers), "commonest kinds"], rows)


def paired(own: Sweep, other: Sweep) -> list[tuple[JobRecord, JobRecord]]:
    theirs, pins = other.by_name(), other.plan.conditions.repos
    return [
        (record, theirs[record.name])
        for record in own.records
        if record.name in theirs and pins[record.name] == own.plan.conditions.repos[record.name]
    ]


def labels(own: Sweep, other: Sweep) -> list[str]:
    """The shortest that tell the two apart."""
    plans = (own.plan, other.plan)
    choices = ([it.subject.name for it in plans], [str(it.subject) for it in plans])
    sides = [it.id.rpartition("-")[2].upper() for it in plans]
    return next((names for names in choices if names[0] != names[1]), sides)


def subjects(own: Sweep, other: Sweep) -> Table:
    pairs, alike = paired(own, other), not unlike(own.plan, other.plan)
    measured = ratios(other, own)[0] if are_paired(own, other) else {}

    def sides(figure: Figure, one: JobRecord, two: JobRecord) -> tuple[float | None, float | None]:
        if figure is not Figure.FACTS and not (alike and _on_like_nodes(one, two)):
            return None, None
        # A time has a ratio only from paired rounds, and then it is the one that `ab` gives.
        for it in measured.get(one.name, ()):
            if it.metric is _METRICS.get(figure):
                return it.b, it.a
        return (None, None) if figure.is_time else (figure.of(one), figure.of(two))

    def ratio(figure: Figure, among: Iterable[tuple[JobRecord, JobRecord]]) -> Cell:
        value = mean_ratio(sides(figure, one, two) for one, two in among)
        return Cell() if value is None else Cell(f"{value:.2f}\N{MULTIPLICATION SIGN}", value)

    rows, total = [], [Cell("geometric mean"), Cell(""), Cell("")]
    for pair in pairs:
        rows.append([Cell(pair[0].name), *map(_status, pair)])
        for figure in _SIDE_BY_SIDE:
            rows[-1] += [*(_figure(figure, figure.of(it)) for it in pair), ratio(figure, [pair])]
    names = labels(own, other)
    headings = ["repository", *(f"status\n{name}" for name in names)]
    for figure in _SIDE_BY_SIDE:
        headings += [*(f">{figure}\n{name}" for name in names), ">\nratio"]
        total += [Cell(""), Cell(""), ratio(figure, pairs)]
    return Table(headings, rows, total)


def _on_like_nodes(one: JobRecord, other: JobRecord) -> bool:
    return bool(one.node and other.node and one.node.shape == other.node.shape)


def _count(number: float | None) -> Cell:
    return Cell() if number is None else Cell(f"{number:,.0f}", number)


def _figure(figure: Figure, value: float | None) -> Cell:
    if value is None or figure is Figure.FACTS:
        return _count(value)
    return Cell(format_size(value) if figure.is_size else f"{value:,.2f} s", value)


def _status(record: JobRecord | None) -> Cell:
    verdict, reason = trouble_with(record) or (Verdict.PASS, None)
    word = record.status.replace("_", " ") if record else "pending"
    return Cell(word, WORST_FIRST.index(verdict), verdict, reason)


def _verdict(row: Row | None) -> Cell:
    if not row:
        return Cell()
    return Cell(spelled(row.verdict), WORST_FIRST.index(row.verdict), row.verdict, row.reason)


def _of_ceiling(reading: Reading | None) -> Cell:
    if not reading or reading.value is None:
        return Cell()
    share = reading.value / reading.ceiling
    hint = f"{reading.measure.label}, of {format_size(reading.ceiling)}"
    return Cell(f"{share:.0%}", share, Verdict.FAIL if share > 1 else None, hint, share)


def _urgency(row: Sequence[Cell]) -> tuple[int, str]:
    verdicts = [cell.verdict for cell in row if cell.verdict]
    return min(map(WORST_FIRST.index, verdicts)), row[0].text.casefold()
