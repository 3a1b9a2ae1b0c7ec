"""What the pages share: their assets, and templates in which every text is escaped."""

import base64
import hashlib
from datetime import UTC, datetime
from importlib.resources import files

import jinja2
from markupsafe import Markup

from thrice.results.graders.drift import meaning
from thrice.results.graders.steps import KnownChecks
from thrice.results.records.release import Row, Step, StepName
from thrice.results.records.verdict import Verdict
from thrice.results.report.figures import some
from thrice.results.report.site.tables import spelled
from thrice.results.report.sweeps import ways_of_measuring
from thrice.results.support.text import format_duration, format_size, plural, printable_lines

INDEX, CHANGES = "index.html", "changes.html"
REASONS_IN_SIGHT = 2


def asset(name: str) -> str:
    return files("thrice.results.report.site").joinpath("assets", name).read_text("utf-8")


def hash_of(inline: str) -> Markup:
    """How a Content-Security-Policy names a script or a style sheet."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'")


def template(name: str, checks: KnownChecks) -> jinja2.Template:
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
        count="{:,}".format,
        duration=format_duration,
        exceptions=_exceptions,
        meaning=meaning,
        plural=plural,
        size=format_size,
        some=some,
        spelled=spelled,
        step_title=lambda name: titles.get(name) or name.replace("_", " ").capitalize(),
        when=_when,
    )
    environment.globals.update(
        index_page=INDEX, changes_page=CHANGES, ways_of_measuring=ways_of_measuring
    )
    return environment.from_string(asset(name))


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
