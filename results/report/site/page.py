"""The first page. It holds every verdict and table, and needs other files only for its charts."""

from collections.abc import Sequence

from markupsafe import Markup

from thrice.results.records.release import NOT_RUN, Step
from thrice.results.records.verdict import Verdict
from thrice.results.report.site import tables
from thrice.results.report.site.changes import VERBS
from thrice.results.report.site.contents import Contents, unlike
from thrice.results.report.site.failures import Failure
from thrice.results.report.site.templates import asset, hash_of, template
from thrice.results.support.text import plural

_ANSWERS = {
    Verdict.PASS: "Ready to release",
    Verdict.PARTIAL: "Ready to release, with gaps",
    Verdict.FAIL: "Do not release",
    Verdict.ERROR: "Not everything was checked",
    Verdict.NOT_COMPARABLE: "Not everything could be compared",
}
_ANSWERS_TO_A_DIFF = _ANSWERS | {
    Verdict.PASS: "The change passes",
    Verdict.FAIL: "The change does not pass",
}


def answer_to(contents: Contents) -> str:
    return (_ANSWERS_TO_A_DIFF if contents.is_diff else _ANSWERS)[contents.verdict]


def render(contents: Contents, failures: Sequence[Failure], scripts: Sequence[str]) -> str:
    """`scripts` are loaded when the first chart comes into view."""
    script = asset("tables.js") + asset("charts.js")
    pair, nodes = contents.pair, [it.node for it in contents.sweep.records if it.node]
    return template("page.html", contents.checks).render(
        contents=contents,
        sweep=contents.sweep,
        changes=contents.changes,
        words=contents.words,
        verbs=VERBS,
        accepted=_accepted(contents),
        answer=answer_to(contents),
        tally=_tally(contents.shown_steps),
        failures=failures,
        failure_numbers={failure.row: number for number, failure in enumerate(failures, 1)},
        repositories=tables.repositories(contents),
        languages=tables.has_languages(contents) and tables.languages(contents),
        subjects=pair and tables.subjects(*pair),
        labels=pair and tables.labels(*pair),
        unlike=pair and unlike(pair[0].plan, pair[1].plan),
        disturbed=sum(node.throttled or node.outside_load for node in nodes),
        figures=tables.figures_of(contents.sweep.plan),
        scripts=" ".join(scripts),
        style=Markup(asset("page.css")),
        script=Markup(script),
        script_hash=hash_of(script),
    )


def _accepted(contents: Contents) -> list[str]:
    """The reasons for the changes that were intended."""
    if contents.release:
        return [entry.reason for entry in contents.release.accepted]
    counts = contents.diff.counts if contents.diff else ()
    return list(dict.fromkeys(count.accepted for count in counts if count.accepted))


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
