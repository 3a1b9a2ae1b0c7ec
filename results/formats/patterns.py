"""Matching a user's pattern against a tool's lines, in a time that cannot run away."""

import math
import re
import time

import regex

from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.support.text import excerpt

# A pattern may take this long at once, and earns the time back with each line that it is given.
PATIENCE_S = 2.0
_EARNED_PER_LINE_S, _EARNED_PER_CHARACTER_S = 2e-4, 1e-6
# The engine writes out counted repeats, so nested ones would fill the memory before any match.
_MOST_REPEATS = 10**6


def compiled(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError."""
    counts = re.findall(r"\{(\d+)", pattern)
    if math.prod(max(int(count), 1) for count in counts) > _MOST_REPEATS:
        raise ValueError("its {counts} are too large. Use + or * in their place")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from error


class Matcher:
    def __init__(self, key: str, pattern: str) -> None:
        self._key, self._pattern, self._left_s = key, compiled(pattern), PATIENCE_S

    def groups(self, number: int, line: str) -> dict[str, str] | None:
        """The named groups that took part in the line's match, if it has one."""
        earned = _EARNED_PER_LINE_S + _EARNED_PER_CHARACTER_S * len(line)
        allowed, start = min(self._left_s, PATIENCE_S) + earned, time.thread_time()
        try:
            match = self._pattern.search(line, timeout=allowed)
        except (TimeoutError, MemoryError):
            raise NoFactsError(
                f'took too long to match with {self._key}, at line {number}: "{excerpt(line, 100)}"'
                ". Start the pattern with ^, and avoid a repeat inside a repeat, such as (a+)+"
            ) from None
        self._left_s = max(allowed - (time.thread_time() - start), 0)
        if not match:
            return None
        return {name: it for name, it in match.groupdict().items() if it is not None}
