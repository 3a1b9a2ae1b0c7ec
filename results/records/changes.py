"""One difference between what two builds said of a repository."""

from collections.abc import Callable
from enum import StrEnum

import msgspec


class Change(StrEnum):
    FILES_LOST = "files_lost"
    REMOVED = "removed"
    CHANGED = "changed"
    ADDED = "added"
    FILES_GAINED = "files_gained"


class Trigger(StrEnum):
    """What can fail a comparison, in the words of `--fail-on`."""

    CAME = "came"
    WENT = "went"
    CHANGED = "changed"
    DRIFT = "drift"
    CRASH = "crash"
    """Any failure of the subject but drift."""


TRIGGER_OF = {
    Change.REMOVED: Trigger.WENT,
    Change.ADDED: Trigger.CAME,
    Change.CHANGED: Trigger.CHANGED,
}


class Changed(msgspec.Struct, gc=False, kw_only=True):
    """A fact, a diagnostic or a formatter's hunk. It is also a line of `--changes`."""

    repo: str
    change: Change
    """Only `added`, `removed` or `changed`."""
    kind: str
    path: str | None
    line: int | None
    name: str | None
    """Of the new build, unless it was removed."""
    language: str | None = None
    column: int | None = None
    severity: str | None = None
    before: str | None = None
    after: str | None = None
    """All that each build said, where that is more than the name. It may have several lines."""


ChangeSink = Callable[[Changed], object]
