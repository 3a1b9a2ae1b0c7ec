"""docs/benchmarks.md, as a function of the published records and nothing else."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from thrice.results.records.verdict import Verdict
from thrice.results.report import figures
from thrice.results.report.site.figures import mean_ratio
from thrice.results.report.site.tables import spelled
from thrice.results.support.text import MIB, format_size, plural, printable
from tools.benchmarks_page.records import (
    WORST_TARGET,
    Checked,
    Method,
    Peak,
    Published,
    Speed,
    Timed,
)

_SHOWN: dict[str, Callable[[float], str]] = {
    "cold": lambda value: f"{value:,.2f}",
    "warm": lambda value: f"{value:,.2f}",
    "rss": lambda value: f"{value / MIB:,.0f}",
    "facts": lambda value: f"{value:,}",
}
_MEASURES = {"cold": "cold time", "warm": "warm time", "rss": "peak RSS"}
_NOT_BY_REPOSITORY = ("coverage", "contracts")


def page(published: Published) -> str:
    sections = (_opening, _checks, _speed, _languages, _repositories, _exceptions, _method)
    return "\n\n".join(part for section in sections for part in section(published)) + "\n"


def _opening(published: Published) -> Iterator[str]:
    ours, peer = _names(published)
    repos = plural(len(published.speed.ours.repos), "repository", "repositories")
    yield "# Benchmarks"
    yield _prose(
        f"{ours} and {peer} on {repos}. Where a cell has two figures, they are {ours} / {peer}, "
        "and a ratio is the first over the second. This page is "
        "[generated](contributing/README.md#the-benchmarks-page) "
        "from the records in `results/published/`."
    )


def _checks(published: Published) -> Iterator[str]:
    yield "## Checks"
    rows = [
        [name.replace("_", " "), *(_said(it, name) for it in _both(published))]
        for name in _step_names(published)
    ]
    rows.append(["in all", *(spelled(it.verdict) for it in _both(published))])
    yield _table(["check", *_names(published)], rows)
    if "arch" in _step_names(published):
        yield _prose(
            "The `arch` row is a training score: thrice-graph's rules were written with these "
            "repositories in view. [Layers](graph/accuracy.md) compares the tools on others."
        )


def _speed(published: Published) -> Iterator[str]:
    speed, rows = published.speed, []
    names = [name for name in speed.ours.repos if _ratio(speed, "cold", [name])]
    for what, label in _MEASURES.items():
        mean, target = _ratio(speed, what, names), speed.targets[what]
        ratios = {name: it for name in names if (it := _ratio(speed, what, [name]))}
        worst = max(ratios, key=ratios.__getitem__, default=None)
        rows.append(
            [
                label,
                f"{mean:.3f}x" if mean else figures.NOT_MEASURED,
                f"{figures.times(target)}, {'met' if mean and mean <= target else 'missed'}",
                f"{sum(it > 1 for it in ratios.values())} of {len(ratios)}",
                f"{worst}, {figures.times(ratios[worst])}" if worst else figures.NOT_MEASURED,
                f"{_sums(speed, what, names)} s" if what != "rss" else "",
            ]
        )
    yield "## Speed and memory"
    yield _table(["", ">geometric mean", "target", ">worse on", "worst", ">in all"], rows)
    slow = [name for name in names if (speed.peer.repos[name].cold or 0) > 1]
    if worst := max(slow, key=lambda it: _ratio(speed, "cold", [it]) or 0, default=None):
        ratio = _ratio(speed, "cold", [worst]) or 0
        yield _prose(
            f"Where {speed.peer.method.subject} takes over a second cold, which it does on "
            f"{len(slow)}, the worst ratio is {figures.times(ratio)}, on {worst}. The target of "
            f"{figures.times(WORST_TARGET)} is {'met' if ratio <= WORST_TARGET else 'missed'}."
        )
    yield _prose(
        "A cold run reads, links and writes everything. A warm run follows it with no change. "
        "There, thrice-graph is made to link and write everything again from its stored readings, "
        "which it would otherwise skip. [Speed](graph/speed.md) has the times after an edit. These "
        "repositories were in view when thrice-graph's rules were written and its code was tuned."
    )
    if left_out := [name for name in speed.ours.repos if name not in names]:
        yield _prose(f"Left out of every ratio, since a run failed: {', '.join(left_out)}.")


def _languages(published: Published) -> Iterator[str]:
    speed, groups = published.speed, dict[str, list[str]]()
    for name in speed.ours.repos:
        groups.setdefault(speed.languages.get(name, "(none)"), []).append(name)
    steps = _repository_steps(published)
    yield "## By language"
    yield _prose(
        "Each repository counts under the language in which it has most facts. The ratios are "
        "geometric means. A check gives the repositories that plainly pass, of those it applies to."
    )
    yield _table(
        ["language", ">repositories", *(f">{it}" for it in (*_MEASURES.values(), *steps.values()))],
        [
            [
                language,
                str(len(names)),
                *(figures.times(_ratio(speed, what, names)) for what in _MEASURES),
                *(_pair(_passing(it, step, names) for it in _both(published)) for step in steps),
            ]
            for language, names in sorted(groups.items())
        ],
    )
    yield _prose(
        "Facts, under each subject's own names for languages. Each subject decides what a fact is, "
        "so a higher count is not a better one."
    )
    counts = [side.facts_by_language for side in (speed.ours, speed.peer)]
    yield _table(
        ["language", *(f">{it}" for it in _names(published))],
        [[name, *(figures.count(it.get(name)) for it in counts)] for name in counts[0] | counts[1]],
    )


def _repositories(published: Published) -> Iterator[str]:
    speed, steps = published.speed, _repository_steps(published)
    sides = (speed.ours, speed.peer)
    names = sorted(speed.ours.repos, key=lambda it: -(_ratio(speed, "cold", [it]) or float("inf")))
    yield "## By repository"
    yield "The worst cold ratio comes first."
    yield _table(
        ["repository", "language", ">cold ratio", ">cold s", ">warm s", ">peak RSS MiB", ">facts"],
        [
            [
                name,
                speed.languages.get(name, ""),
                figures.times(_ratio(speed, "cold", [name])),
                *(_pair(_shown(side.repos[name], what) for side in sides) for what in _SHOWN),
            ]
            for name in names
        ],
    )
    checked = {name for it in _both(published) for step in steps for name in _verdicts(it, step)}
    yield _prose(
        "The checks, and each peak in MiB with its ceiling in brackets. The peaks of two subjects "
        "compare only if their [heap probes](#method) are the same."
    )
    yield _table(
        ["repository", *steps.values(), ">peak heap"],
        [
            [
                name,
                *(_pair(_word(it, step, name) for it in _both(published)) for step in steps),
                _pair(_peak(it.peaks.get(name)) for it in _both(published)),
            ]
            for name in sorted(checked, key=lambda it: (it.casefold(), it))
        ],
    )


def _exceptions(published: Published) -> Iterator[str]:
    for checked in _both(published):
        groups: dict[tuple[Verdict, str], dict[str, list[str]]] = {}
        for step in checked.steps:
            for row in step.rows:
                alike = groups.setdefault((row.verdict, row.reason or ""), {})
                alike.setdefault(row.name, []).append(step.name.replace("_", " "))
        rows: dict[tuple[str, str, str], list[str]] = {}
        for (verdict, reason), names in groups.items():
            for name, steps in names.items():
                rows.setdefault((", ".join(steps), spelled(verdict), reason), []).append(name)
        yield f"## What did not plainly pass for {checked.method.subject}"
        yield (
            _table(
                ["check", "verdict", "where", "why"],
                [
                    [steps, word, ", ".join(names), why]
                    for (steps, word, why), names in rows.items()
                ],
            )
            if rows
            else "Nothing that was run."
        )


def _method(published: Published) -> Iterator[str]:
    speed = published.speed
    methods = [it.method for it in (*_both(published), speed.ours, speed.peer)]
    lines: dict[str, Callable[[Method], str]] = {
        "sweep": lambda it: it.sweep,
        "day": lambda it: it.day.isoformat(),
        "build": lambda it: it.build,
        "thrice": lambda it: it.thrice_version,
        "processor": lambda it: f"{it.node.cpu_model}, {it.node.architecture}",
        "jobs at once": lambda it: str(it.node.slots),
        "slot": lambda it: (
            f"{it.sandbox}, {format_size(it.memory_bytes)}, {plural(it.cpus, 'core')}"
        ),
        "system": lambda it: f"{it.base.os}, {it.base.libc}, Python {it.base.python}",
        "heap probe": lambda it: it.heap_probe,
        "jobs that shared cores or were throttled": lambda it: f"{it.disturbed_jobs} of {it.jobs}",
    }
    yield "## Method"
    yield _prose(
        "The checks are the steps of a [release](reference/release.md), and the expectations "
        "of `arch` and `coverage` [favour our own subject](reference/checks.md#results). "
        "Speed comes from "
        "two further sweeps with the heap probe off, as `make bench ARGS=speed` makes them. Times "
        "are CPU seconds, from one cold run and the faster of two warm runs. Peak RSS is the "
        "highest of the three. [Measurements](reference/measurements.md) "
        "says what each figure includes."
    )
    yield _prose(
        "The ceilings were pinned from other sweeps than the graded ones. "
        "`results/published/ceilings.toml` names them."
    )
    for checked, timed in zip(methods[:2], methods[2:], strict=True):
        if checked.build != timed.build:
            yield f"The build of {timed.subject} that was timed is not the one that was checked."
    uses = ("checks", "checks", "speed", "speed")
    yield _table(
        ["", *(f"{use}, {it.subject}" for use, it in zip(uses, methods, strict=True))],
        [[label, *map(read, methods)] for label, read in lines.items()],
    )


def _both(published: Published) -> tuple[Checked, Checked]:
    return published.ours, published.peer


def _names(published: Published) -> list[str]:
    return [it.method.subject for it in _both(published)]


def _step_names(published: Published) -> list[str]:
    return list(dict.fromkeys(step.name for it in _both(published) for step in it.steps))


def _repository_steps(published: Published) -> dict[str, str]:
    """Those that gave a verdict on some repository, with their headings."""
    return {
        name: name.replace("_", " ")
        for name in _step_names(published)
        if name not in _NOT_BY_REPOSITORY and any(_verdicts(it, name) for it in _both(published))
    }


def _said(checked: Checked, name: str) -> str:
    step = next((it for it in checked.steps if it.name == name), None)
    if not step:
        return "not run"
    word = spelled(step.verdict)
    return step.summary if step.summary.startswith(word) else f"{word}: {step.summary}"


def _verdicts(checked: Checked, name: str) -> dict[str, Verdict]:
    rows = {it.name: it.verdict for step in checked.steps if step.name == name for it in step.rows}
    return dict.fromkeys(checked.passed.get(name, ()), Verdict.PASS) | rows


def _word(checked: Checked, step: str, name: str) -> str:
    verdict = _verdicts(checked, step).get(name)
    return spelled(verdict) if verdict else figures.NOT_MEASURED


def _passing(checked: Checked, step: str, names: Sequence[str]) -> str:
    verdicts = [it for name, it in _verdicts(checked, step).items() if name in names]
    applying = len(verdicts) - verdicts.count(Verdict.NOT_APPLICABLE)
    return f"{verdicts.count(Verdict.PASS)} of {applying}" if applying else figures.NOT_MEASURED


def _ratio(speed: Speed, what: str, names: Sequence[str]) -> float | None:
    ours, peer = speed.ours.repos, speed.peer.repos
    return mean_ratio((getattr(ours[it], what), getattr(peer[it], what)) for it in names)


def _sums(speed: Speed, what: str, names: Sequence[str]) -> str:
    sides = (speed.ours.repos, speed.peer.repos)
    return _pair(f"{sum(getattr(side[name], what) for name in names):,.0f}" for side in sides)


def _shown(timed: Timed, what: str) -> str:
    if (value := getattr(timed, what)) is not None:
        return _SHOWN[what](value)
    return timed.status.replace("_", " ") if what == "cold" else figures.NOT_MEASURED


def _peak(peak: Peak | None) -> str:
    if not peak:
        return figures.NOT_MEASURED
    ceiling = f" ({peak.ceiling / MIB:,.1f})" if peak.ceiling else ""
    return f"{peak.bytes / MIB:,.1f}{ceiling}{' RSS' * peak.measure.endswith('RSS')}"


def _pair(cells: Iterable[str]) -> str:
    return " / ".join(cells)


def _prose(text: str) -> str:
    return textwrap.fill(text, 104, break_on_hyphens=False, break_long_words=False)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def escaped(cell: str) -> str:
        return re.sub(r"[\\|<*\[]", r"\\\g<0>", " ".join(printable(cell).split()))

    lines: list[Iterable[str]] = [
        [it.removeprefix(">") for it in headings],
        ["--:" if it.startswith(">") else "---" for it in headings],
        *(map(escaped, row) for row in rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
