"""What a subject did when its contracts were run. These records point to no blob."""

from enum import StrEnum

from thrice.checks.parts import Payload
from thrice.results.records.base import Record


class ChangeKind(StrEnum):
    CREATED = "created"
    MODIFIED = "modified"
    REMOVED = "removed"
    REWRITTEN = "rewritten"
    """Written again, with the same bytes."""
    MODE = "mode"


class Change(Record):
    path: str
    kind: ChangeKind


class SeenText(Record):
    """A stream or a file, as far as its contract asks about it."""

    start: str = ""
    """Longer than any text that it should equal, unless it is all there is."""
    end: str = ""
    """Its last lines, if `start` is not all."""
    phrases: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    """Those that were found, of the ones asked about."""
    answers: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    """Each query's value, as JSON."""
    problem: str | None = None
    """Why it could not be read, or not as JSON."""


class SeenFile(Record):
    exists: bool
    changed: bool
    text: SeenText = SeenText()


class SeenProcess(Record):
    exit_code: int
    stdout: SeenText = SeenText()
    stderr: SeenText = SeenText()


class SeenStep(Record):
    processes: tuple[SeenProcess, ...]
    stopped: str | None = None
    """Which limit it ran into."""
    files: dict[str, SeenFile] = {}  # noqa: RUF012 - pydantic copies defaults
    strays: tuple[Change, ...] = ()
    """The first few changes outside `may_change`."""
    stray_count: int = 0
    wall_s: float = 0.0


class Obstacle(Record):
    """Why the next step could not be set up."""

    reason: str
    is_the_sandbox: bool = False


class SeenCase(Record):
    name: str
    steps: tuple[SeenStep, ...]
    obstacle: Obstacle | None = None


class CachedSource(Record):
    """The SHA-256 of the cache's copy of a repository, before the first case and after the last."""

    before: str | None
    after: str | None
    """None if it was removed or replaced."""


class SeenCases(Record):
    cases: tuple[SeenCase, ...]
    cached_source: CachedSource | None = None


SEEN_CASES = Payload("conduct", SeenCases)
