"""The source lines around changes. A store holds no source, so the caller brings a way to it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from thrice.results.errors import ThriceError
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan
from thrice.results.support.text import MIB, excerpt

CONTEXT = 2
LONGEST_LINE = 240
MOST_SOURCE = 48 * MIB

ReadFile = Callable[[str], bytes]
"""Takes a path as a tool gave it. Raises NoFileError."""
OpenSource = Callable[[Plan, JobRecord], AbstractContextManager[ReadFile]]
"""The content that a job ran on. Raises ThriceError."""


class NoFileError(ThriceError):
    """Its message is a sentence for the page."""


class Excerpts:
    """Of one repository. It stops reading once it has given `room` characters."""

    def __init__(self, read: ReadFile, room: int) -> None:
        self.used = 0
        self._read, self._room = read, room
        self._last: tuple[str, list[bytes]] | None = None

    def around(self, path: str, numbers: Iterable[int]) -> dict[int, str] | str:
        """The lines by number, or else why there are none."""
        wanted = {near for it in numbers if it for near in range(it - CONTEXT, it + CONTEXT + 1)}
        if not (path and wanted):
            return {}
        if self.used >= self._room:
            return "The source is left out, to keep this page small."
        try:
            lines = self._lines_of(path)
        except NoFileError as error:
            return str(error)
        found = {it: excerpt(lines[it - 1], LONGEST_LINE) for it in wanted if 0 < it <= len(lines)}
        self.used += sum(map(len, found.values()))
        return found

    def _lines_of(self, path: str) -> list[bytes]:
        if not self._last or self._last[0] != path:
            content = self._read(path)
            if b"\0" in content:
                raise NoFileError("The file is not text.")
            self._last = path, content.removeprefix(b"\xef\xbb\xbf").splitlines()
        return self._last[1]
