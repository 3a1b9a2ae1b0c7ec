"""The report's tables."""

from collections import Counter
from collections.abc import Iterable, Sequence

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.graders.ceilings_grade import Reading, grade
from thrice.results.graders.ratios import Metric, are_paired, ratios
from thrice.results.graders.steps import WORST_FIRST
from thrice.results.records.job import JobRecord
from thrice.results.records.release import NOT_RUN, Row, StepName
from thrice.results.records.shape import HeapProbe
from thrice.results.records.sweep import Plan, Sweep
from thrice.results.records.verdict import Verdict, trouble_with
from thrice.results.report.blocks import Line, Table
from thrice.results.report.site.changes import WORDS
from thrice.results.report.site.contents import Contents, unlike
from thrice.results.report.site.figures import Figure, main_languages, mean_ratio
from thrice.results.support.text import format_size

_NO_VALUE = Line("\N{EN DASH}")
_SIDE_BY_SIDE = (Figure.FACTS, Figure.COLD, Figure.WARM, Figure.RSS)
_METRICS = {
    Figure.COLD: Metric.COLD_TIME,
    Figure.WARM: Metric.WARM_TIME,
    Figure.RSS: Metric.PEAK_RSS,
}


def spelled(verdict: Verdict) -> str:
    return "not run" if verdict is NOT_RUN else verdict.replace("_", " ")


def figures_of(plan: Plan) -> dict[Figure, str]:
    """Those that its subject can have, with their headings."""
    subject = plan.subject
    headings = {it: str(it) for it in Figure} | {Figure.FACTS: WORDS[subject.output_kind].counted}
    if not plan.invocation.instructions:
        del headings[Figure.INSTRUCTIONS]
    if not _shows_everything(plan):
        if subject.output_kind is OutputKind.FACTS and not subject.facts:
            del headings[Figure.FACTS]
        if plan.conditions.heap_probe is HeapProbe.NONE:
            del headings[Figure.HEAP]
    return headings


def has_languages(contents: Contents) -> bool:
    found = main_languages((*contents.history, contents.sweep))
    return bool(found) or _shows_everything(contents.sweep.plan)


def _shows_everything(plan: Plan) -> bool:
    """A sweep from before plans said what applies keeps the report that it had."""
    return plan.lacking_checks is None and plan.subject.output_kind is OutputKind.FACTS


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
    in_status = (StepName.FIRST_SWEEP, StepName.SECOND_SWEEP)
    steps = {
        it.name: contents.rows_of(it) for it in contents.shown_steps if it.name not in in_status
    }
    # The jobs of some checks are not repositories.
    steps = {step: rows for step, rows in steps.items() if rows.keys() & set(names)}
    figures = figures_of(contents.sweep.plan)
    language = ["language"] if has_languages(contents) else []
    rows = [
        [
            Line(name),
            *[Line(mains[name]) if name in mains else _NO_VALUE] * len(language),
            _status(records.get(name)),
            *(_verdict(found.get(name)) for found in steps.values()),
            *(_figure(figure, figure.of(records.get(name))) for figure in figures),
            *([_of_ceiling(readings.get(name))] if readings else []),
        ]
        for name in names
    ]
    totals = [_figure(figure, figure.over(records.values())) for figure in figures]
    last = [">of ceiling"] if readings else []
    return Table(
        ["repository", *language, "status", *steps, *(f">{it}" for it in figures.values()), *last],
        sorted(rows, key=_urgency),
        [
            Line("all"),
            *[Line("")] * (1 + len(language) + len(steps)),
            *totals,
            *[Line("")] * len(last),
        ],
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
                Line(language),
                Line(f"{counts.total():,}", order=counts.total(), share=counts.total() / most),
                _count(sum(language in record.fact_counts for record in records)),
                _count(len(main)),
                Line(
                    f"{len(failing)} of {len(main)}",
                    order=len(failing),
                    verdict=Verdict.FAIL,
                    hint=", ".join(failing),
                )
                if failing
                else _count(0 if main else None),
                *(_figure(it, it.over(main)) for it in (Figure.COLD, Figure.WARM, Figure.HEAP)),
                Line(", ".join(f"{kind} {number:,}" for kind, number in counts.most_common(3))),
            ]
        )
    words = contents.words
    numbers = (words.counted, "found in", "main in", "failing", "cold", "warm", "peak heap")
    return Table(["language", *(f">{it}" for it in numbers), f"commonest {words.label}s"], rows)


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

    def ratio(figure: Figure, among: Iterable[tuple[JobRecord, JobRecord]]) -> Line:
        value = mean_ratio(sides(figure, one, two) for one, two in among)
        return (
            _NO_VALUE if value is None else Line(f"{value:.2f}\N{MULTIPLICATION SIGN}", order=value)
        )

    known = figures_of(other.plan) | figures_of(own.plan)
    figures = [it for it in _SIDE_BY_SIDE if it in known]
    rows, total = [], [Line("geometric mean"), Line(""), Line("")]
    for pair in pairs:
        rows.append([Line(pair[0].name), *map(_status, pair)])
        for figure in figures:
            rows[-1] += [*(_figure(figure, figure.of(it)) for it in pair), ratio(figure, [pair])]
    names = labels(own, other)
    headings = ["repository", *(f"status\n{name}" for name in names)]
    for figure in figures:
        headings += [*(f">{known[figure]}\n{name}" for name in names), ">\nratio"]
        total += [Line(""), Line(""), ratio(figure, pairs)]
    return Table(headings, rows, total)


def _on_like_nodes(one: JobRecord, other: JobRecord) -> bool:
    return bool(one.node and other.node and one.node.shape == other.node.shape)


def _count(number: float | None) -> Line:
    return _NO_VALUE if number is None else Line(f"{number:,.0f}", order=number)


def _figure(figure: Figure, value: float | None) -> Line:
    if value is None or figure in (Figure.FACTS, Figure.INSTRUCTIONS):
        return _count(value)
    return Line(format_size(value) if figure.is_size else f"{value:,.2f} s", order=value)


def _status(record: JobRecord | None) -> Line:
    verdict, reason = trouble_with(record) or (Verdict.PASS, None)
    word = record.status.replace("_", " ") if record else "pending"
    return Line(word, order=WORST_FIRST.index(verdict), verdict=verdict, hint=reason)


def _verdict(row: Row | None) -> Line:
    if not row:
        return _NO_VALUE
    return Line(
        row.verdict.replace("_", " "),
        order=WORST_FIRST.index(row.verdict),
        verdict=row.verdict,
        hint=row.reason,
    )


def _of_ceiling(reading: Reading | None) -> Line:
    if not reading or reading.value is None:
        return _NO_VALUE
    share = reading.value / reading.ceiling
    hint = f"{reading.measure.label}, of {format_size(reading.ceiling)}"
    verdict = Verdict.FAIL if share > 1 else None
    return Line(f"{share:.0%}", order=share, verdict=verdict, hint=hint, share=share)


def _urgency(row: Sequence[Line]) -> tuple[int, str]:
    verdicts = [cell.verdict for cell in row if cell.verdict]
    return min(map(WORST_FIRST.index, verdicts)), row[0].text.casefold()
