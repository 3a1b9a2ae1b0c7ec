"""Failures of a subject, grouped by their likely cause."""

import re
from collections.abc import Iterable

from thrice.results.records.comparison import NewFailure
from thrice.results.records.job import JobRecord, Status
from thrice.results.records.sweep import Sweep

# What differs between repositories that fail for one cause: paths, quoted names and numbers.
_PARTICULARS = re.compile(r"""\S*/\S*|\S+\.\w+:\d+\S*|'[^']*'|"[^"]*"|`[^`]*`|0x[0-9a-f]+|\d+""")


def new_failures(before: Sweep, after: Sweep, names: Iterable[str]) -> list[NewFailure]:
    """Each cause is the reason of its first repository. The commonest comes first."""
    olds, news = before.by_name(), after.by_name()
    alike: dict[tuple[Status, str], list[JobRecord]] = {}
    for name in names:
        old, new = olds.get(name), news.get(name)
        if new and new.status.is_subject_failure and not (old and old.status is new.status):
            alike.setdefault((new.status, _PARTICULARS.sub("", new.reason or "")), []).append(new)
    found = [
        NewFailure(status=status, cause=its[0].reason or "", repos=tuple(it.name for it in its))
        for (status, _), its in alike.items()
    ]
    return sorted(found, key=lambda it: -len(it.repos))
