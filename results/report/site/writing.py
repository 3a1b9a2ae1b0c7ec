"""Writing a store's report to a folder or a bucket."""

import io
import json
import os
from pathlib import Path

from thrice.results.errors import DamageError, ThriceError
from thrice.results.graders.steps import KnownChecks
from thrice.results.records.base import Document
from thrice.results.records.ceilings import Ceilings
from thrice.results.records.release import Release, Step
from thrice.results.records.verdict import Verdict
from thrice.results.report.site.charts import chart_data
from thrice.results.report.site.contents import gather
from thrice.results.report.site.failures import failures_of
from thrice.results.report.site.page import render
from thrice.results.store.backend import Backend, MissingKeyError
from thrice.results.store.folder import FolderBackend
from thrice.results.store.sweeps import Store, open_store
from thrice.results.support.disk import sha256_of
from thrice.results.support.redaction import redacted_json

INDEX, SUMMARY = "index.html", "report.json"
_WRITER = "thrice report"


class Written(Document):
    """Also the site's `report.json`, by which an earlier report is known."""

    written_by: str = _WRITER
    index: str
    """The page to open: a path, or an s3:// URL."""
    sweep: str
    release: str | None
    verdict: Verdict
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
) -> Written:
    """`sweep` is an id, a unique prefix or `latest`. A `release` need not be stored yet."""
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
    written = Written(
        index=f"{site.location}/{INDEX}",
        sweep=contents.sweep.id,
        release=contents.release.id if contents.release else None,
        verdict=contents.verdict,
        steps=contents.steps,
        notices=tuple(dict.fromkeys((*contents.notices, *unread))),
        damaged=tuple(dict.fromkeys(damaged)),
    )
    # The summary goes first, so that an interrupted report can be written over.
    summary = json.dumps(redacted_json(written.model_dump(mode="json")))
    for name, text in {SUMMARY: f"{summary}\n", **scripts, INDEX: page}.items():
        site.put(name, io.BytesIO(text.encode(errors="replace")))
    return written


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
    if (found := next(site.entries(""), None)) and not _is_report(site):
        raise ThriceError(
            f"{site.location} holds {found.key} and is not an earlier report, so nothing was "
            "written. Give --out a new or empty folder."
        )
    return site


def _is_report(site: Backend) -> bool:
    try:
        with site.open(SUMMARY) as stream:
            summary = json.load(stream)
    except (MissingKeyError, IsADirectoryError, ValueError):
        return False
    return isinstance(summary, dict) and summary.get("written_by") == _WRITER
