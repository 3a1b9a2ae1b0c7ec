"""The one page. It holds every verdict and table, and needs other files only for its charts."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

import jinja2
from markupsafe import Markup

from thrice.results.graders.drift import meaning
from thrice.results.graders.steps import KnownChecks
from thrice.results.records.release import NOT_RUN, Row, Step, StepName
from thrice.results.records.verdict import Verdict
from thrice.results.report.site import tables
from thrice.results.report.site.contents import Contents, unlike
from thrice.results.report.site.failures import Failure
from thrice.results.report.site.figures import Figure
from thrice.results.support.text import format_duration, format_size, plural, printable_lines

REASONS_IN_SIGHT = 2

_ANSWERS = {
    Verdict.PASS: "Ready to release",
    Verdict.PARTIAL: "Ready to release, with gaps",
    Verdict.FAIL: "Do not release",
    Verdict.ERROR: "Not everything was checked",
    Verdict.NOT_COMPARABLE: "Not everything could be compared",
}


def answer_to(verdict: Verdict) -> str:
    return _ANSWERS[verdict]


def render(contents: Contents, failures: Sequence[Failure], scripts: Sequence[str]) -> str:
    """`scripts` are loaded when the first chart comes into view."""
    script = _asset("tables.js") + _asset("charts.js")
    pair, nodes = contents.pair, [it.node for it in contents.sweep.records if it.node]
    return (
        _environment(contents.checks)
        .from_string(_asset("page.html"))
        .render(
            contents=contents,
            sweep=contents.sweep,
            answer=answer_to(contents.verdict),
            tally=_tally(contents.steps),
            failures=failures,
            failure_numbers={failure.row: number for number, failure in enumerate(failures, 1)},
            repositories=tables.repositories(contents),
            languages=tables.languages(contents),
            subjects=pair and tables.subjects(*pair),
            labels=pair and tables.labels(*pair),
            unlike=pair and unlike(pair[0].plan, pair[1].plan),
            disturbed=sum(node.throttled or node.outside_load for node in nodes),
            figures=list(Figure),
            scripts=" ".join(scripts),
            style=Markup(_asset("page.css")),
            script=Markup(script),
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )
    )


def _asset(name: str) -> str:
    return files("thrice.results.report.site").joinpath("assets", name).read_text("utf-8")


def _environment(checks: KnownChecks) -> jinja2.Environment:
    titles = {kind: it.title for kind, it in checks.items()} | {
        StepName.DRIFT: "Drift between them"
    }
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable_lines(value) if type(value) is str else value,
    )
    environment.filters.update(
        duration=format_duration,
        exceptions=_exceptions,
        meaning=meaning,
        plural=plural,
        size=format_size,
        spelled=tables.spelled,
        step_title=lambda name: titles.get(name) or name.replace("_", " ").capitalize(),
        when=_when,
    )
    return environment


def _when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _exceptions(step: Step) -> tuple[list[list[Row]], list[list[Row]]]:
    """Rows that say the same, in sight and folded away. No verdict pushes another out of sight."""
    groups: dict[Verdict, dict[str | None, list[Row]]] = {}
    for row in step.rows:
        groups.setdefault(row.verdict, {}).setdefault(row.reason, []).append(row)
    shown, folded = [], []
    for verdict, by_reason in groups.items():
        most = 0 if verdict is Verdict.NOT_APPLICABLE else REASONS_IN_SIGHT
        shown += list(by_reason.values())[:most]
        folded += list(by_reason.values())[most:]
    return shown, folded


def _tally(steps: Sequence[Step]) -> str:
    phrases = {
        "failed": {Verdict.FAIL},
        "did not finish": {Verdict.ERROR},
        "not comparable": {Verdict.NOT_COMPARABLE},
        "not run": {NOT_RUN},
        "unsupported": {Verdict.UNSUPPORTED},
        "passed with gaps": {Verdict.PARTIAL, Verdict.KNOWN_GAP},
        "passed": {Verdict.PASS, Verdict.GAP_CLOSED},
        "not applicable": {Verdict.NOT_APPLICABLE},
    }
    counts = {phrase: sum(it.verdict in of for it in steps) for phrase, of in phrases.items()}
    said = ", ".join(f"{count} {phrase}" for phrase, count in counts.items() if count)
    return f"{plural(len(steps), 'step')}: {said}"
