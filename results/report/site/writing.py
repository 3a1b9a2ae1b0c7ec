"""Writing a store's report to a folder or a bucket."""

import io
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from thrice.results.errors import DamageError, ThriceError
from thrice.results.graders.steps import KnownChecks
from thrice.results.records.base import Document
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.release import Release, Step
from thrice.results.records.verdict import Verdict
from thrice.results.report.site.changes_page import write_changes
from thrice.results.report.site.charts import chart_data
from thrice.results.report.site.contents import gather
from thrice.results.report.site.excerpts import OpenSource
from thrice.results.report.site.failures import failures_of
from thrice.results.report.site.page import answer_to, render
from thrice.results.report.site.templates import CHANGES, INDEX
from thrice.results.store.backend import Backend, MissingKeyError
from thrice.results.store.folder import FolderBackend
from thrice.results.store.sweeps import Store, open_store
from thrice.results.support.disk import sha256_of
from thrice.results.support.redaction import redacted_json

SUMMARY = "report.json"
_WRITER = "thrice report"


class Written(Document):
    """Also the site's `report.json`, by which an earlier report is known."""

    written_by: str = _WRITER
    index: str
    """The page to open: a path, or an s3:// URL."""
    changes: str | None = None
    """The page of changes, if two sweeps were compared."""
    sweep: str
    release: str | None
    verdict: Verdict
    headline: str
    steps: tuple[Step, ...]
    notices: tuple[str, ...]
    damaged: tuple[str, ...] = ()
    """What was read and is not as it was written, or is gone."""


def write_report(
    store: Store,
    destination: str | Path,
    checks: KnownChecks,
    *,
    sweep: str | None = None,
    release: Release | None = None,
    ceilings: Ceilings | None = None,
    open_source: OpenSource | None = None,
) -> Written:
    """`sweep` is an id, a unique prefix or `latest`. A `release` need not be stored yet.

    Without `open_source`, the report holds no source lines.
    """
    from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]

    site = open_site(destination)
    contents = gather(store, checks, sweep, release, ceilings)
    data = json.dumps(chart_data(contents), separators=(",", ":"))
    scripts = {"plotly.min.js": get_plotlyjs(), "data.js": f"window.thriceData = {data};\n"}
    # The query keeps a browser from drawing this page with an earlier report's data.
    links = [f"{name}?{sha256_of(text.encode())[:12]}" for name, text in scripts.items()]
    failures = failures_of(contents, store)
    page = render(contents, failures, links)
    errors = (*contents.unreadable, *(it.unreadable for it in failures))
    damaged = [str(it) for it in errors if isinstance(it, DamageError | MissingKeyError)]
    unread = (str(it.unreadable) for it in failures if it.unreadable)
    with tempfile.TemporaryFile() as changes:
        unsourced = write_changes(contents, open_source, changes) if contents.compared else []
        written = Written(
            index=f"{site.location}/{INDEX}",
            changes=f"{site.location}/{CHANGES}" if contents.compared else None,
            sweep=contents.sweep.id,
            release=contents.release.id if contents.release else None,
            verdict=contents.verdict,
            headline=answer_to(contents),
            steps=contents.steps,
            notices=tuple(dict.fromkeys((*contents.notices, *unread, *unsourced))),
            damaged=tuple(dict.fromkeys(damaged)),
        )
        if not written.changes and _earlier_summary(site).get("changes"):
            site.delete(CHANGES)
        # The summary goes first, so that an interrupted report can be written over.
        summary = json.dumps(redacted_json(written.model_dump(mode="json")))
        _put(site, {SUMMARY: f"{summary}\n", **scripts})
        if written.changes:
            changes.seek(0)
            site.put(CHANGES, changes)
    _put(site, {INDEX: page})
    return written


def _put(site: Backend, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        site.put(name, io.BytesIO(text.encode(errors="replace")))


def open_site(destination: str | Path) -> Backend:
    """Refuses a place that is neither empty nor an earlier report. Nothing is written yet."""
    text = str(destination)
    if not text or ("://" in text and not text.startswith("s3://")):
        raise ThriceError(f'"{text}" is neither a folder nor s3://bucket/prefix. Check --out.')
    site = open_store(text).backend
    if isinstance(site, FolderBackend):
        nearest = next(path for path in (site.root, *site.root.parents) if path.exists())
        if not nearest.is_dir():
            raise ThriceError(f"{nearest} is a file, and a report is a folder. Check --out.")
        if not os.access(nearest, os.W_OK):
            raise ThriceError(f"{nearest} cannot be written to. Choose another --out.")
    if (found := next(site.entries(""), None)) and not _earlier_summary(site):
        raise ThriceError(
            f"{site.location} holds {found.key} and is not an earlier report, so nothing was "
            "written. Give --out a new or empty folder."
        )
    return site


def _earlier_summary(site: Backend) -> dict[str, object]:
    """Empty unless the site is an earlier report."""
    try:
        summary = json.loads(site.read(SUMMARY))
    except (MissingKeyError, IsADirectoryError, ValueError):
        return {}
    return summary if isinstance(summary, dict) and summary.get("written_by") == _WRITER else {}
