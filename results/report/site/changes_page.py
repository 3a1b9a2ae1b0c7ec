"""The page of all changes. It is one file, whose data are blocks of JSON that no browser runs.

Each part of at most PART changes has two blocks: the changes, which are parsed when the page
opens, and their source lines, which are parsed when one of them is first shown.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import IO

import msgspec
from markupsafe import Markup

from thrice.results.errors import ThriceError
from thrice.results.records.sweep import Sweep
from thrice.results.report import figures
from thrice.results.report.site.changes import VERBS, Changes, Kept
from thrice.results.report.site.contents import Contents
from thrice.results.report.site.excerpts import CONTEXT, MOST_SOURCE, Excerpts, OpenSource
from thrice.results.report.site.templates import CHANGES, asset, hash_of, template
from thrice.results.support.text import excerpt

PART = 1000


def write_changes(contents: Contents, open_source: OpenSource | None, out: IO[bytes]) -> list[str]:
    """Returns a notice for each reason why a source could not be had."""
    assert contents.compared
    before, after = contents.compared
    script, troubles = asset("changes.js"), dict[str, list[str]]()
    with tempfile.TemporaryFile() as spool:
        spool.writelines(_blocks(contents.changes, after, open_source, troubles))
        spool.seek(0)
        notices = [
            f"{CHANGES} has no source lines of {figures.some(repos)}: {reason.rstrip('.')}."
            for reason, repos in troubles.items()
        ]
        pieces = template("changes.html", contents.checks).generate(
            before=before,
            after=after,
            changes=contents.changes,
            uncompared=contents.uncompared,
            words=contents.words,
            verbs=VERBS,
            context=CONTEXT,
            notices=[it.replace(CHANGES, "This page", 1) for it in notices],
            is_without_source=not open_source,
            blocks=(Markup(line.decode()) for line in spool),
            style=Markup(style := asset("page.css") + asset("changes.css")),
            style_hash=hash_of(style),
            script=Markup(script),
            script_hash=hash_of(script),
        )
        out.writelines(piece.encode(errors="replace") for piece in pieces)
    return notices


def _blocks(
    changes: Changes, sweep: Sweep, open_source: OpenSource | None, troubles: dict[str, list[str]]
) -> Iterator[bytes]:
    records, room, left = sweep.by_name(), MOST_SOURCE, changes.kept
    for repo, kept in changes.repos():
        with ExitStack() as stack:
            excerpts = None
            if open_source and any(it.path and it.line for it in kept):
                try:
                    read = stack.enter_context(open_source(sweep.plan, records[repo]))
                    excerpts = Excerpts(read, room * len(kept) // left)
                except ThriceError as error:
                    troubles.setdefault(excerpt(str(error)), []).append(repo)
            link = sweep.plan.source_links.get(repo, "")
            link = link if link.startswith(("https://", "http://")) else ""
            for start in range(0, len(kept), PART):
                yield from _part(repo, link, kept[start : start + PART], excerpts)
        room, left = room - (excerpts.used if excerpts else 0), left - len(kept)


def _part(repo: str, link: str, kept: Sequence[Kept], excerpts: Excerpts | None) -> Iterator[bytes]:
    files = [(path, list(group)) for path, group in groupby(kept, lambda it: it.path)]
    rows = [(path, [_row(it) for it in group]) for path, group in files]
    lines = [
        excerpts.around(path, (it.line for it in group)) if excerpts else None
        for path, group in files
    ]
    yield _block("changes", {"repo": repo, "link": link, "files": rows})
    yield _block("source", lines)


def _row(it: Kept) -> tuple[object, ...]:
    return it.change, it.rule, it.line, it.column, it.severity, it.name, it.before, it.after


def _block(name: str, data: object) -> bytes:
    # Without a <, no text can end the element or open a comment in it.
    text = msgspec.json.encode(data).replace(b"<", b"\\u003c")
    return b'<script type="application/json" class="%s">%s</script>\n' % (name.encode(), text)
