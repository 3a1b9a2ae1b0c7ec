"""The lines that are no diagnostics: summaries, banners, and the signs that a tool gave up.

A tool that failed must never read as one that found nothing, so doubt counts against the output.
"""

import re

from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.places import Places
from thrice.results.support.text import excerpt, plural

# Only the start of a line is looked at, which bounds the time of each pattern here.
_START = 300
_PROBLEMS = (
    r"(?:errors?|warnings?|issues?|problems?|diagnostics?|violations?|findings?|offen[cs]es?"
    r"|messages?|notes?|results?)\b"
)
_COUNT = re.compile(
    rf"(?<![\w.:])(\d[\d,]*) (?:[a-z]+ ){{0,2}}?{_PROBLEMS}|\b{_PROBLEMS}\"?[:=] ?(\d+)\b",
    re.IGNORECASE,
)
_CLEAN = re.compile(
    r"^\W*(?:success|ok|clean|passed|all (?:\w+ )?(?:passed|good|clean|clear|ok))\b"
    rf"|\b(?:no|zero) (?:[a-z]+ ){{0,2}}{_PROBLEMS}(?: ?\W?$|[,.!]| (?:found|detected|identified"
    r"|reported|were|in|or|to)\b)|\b(?:nothing (?:found|to report)|looks good)\b"
    r"|\"success\": ?true",
    re.IGNORECASE,
)
_PROGRESS = re.compile(
    r"^\W*$|^\W*(?:check(?:ing|ed)|scann(?:ing|ed)|analy[sz](?:ing|ed)|lint(?:ing|ed)|compiling"
    r"|process(?:ing|ed)|start(?:ing|ed)|running|working|finished|done|completed?|summary|total"
    r"|elapsed|took|time)\b|^[-=*#]{3}|\b\d+ (?:\w+ )?files?\b|\b\d+(?:\.\d+)? ?(?:m?s|sec\w*)\b"
    r"|\d\d:\d\d:\d\d|^\S+ (?:version )?v?\d+\.\d[\w.+-]*$"
    r"|\b(?:rated at|fixable|fix(?:es)? available|\w+ done)\b|\bok$"
    r"|^for more information|^in file included from|^\s+from \S+:\d+[:,]$"
    r"|^\S+: .*\b(?:in|at) .*:$",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:could ?n[o']t|can(?:no|')t|unable|(?<!0 )failed(?!\W+0)|no such|not found|denied"
    r"|abort\w*|interrupted|timed out|with errors)\b",
    re.IGNORECASE,
)
_CRASH = re.compile(
    r"^(?:  \+ Exception Group )?Traceback \(most recent call last\)|^Exception in thread "
    r"|^thread '.*(?:panicked at|overflowed its stack)|^panic: |^Fatal Python error"
    r"|^Segmentation fault|^terminate called |^Unhandled exception|^(?:error|fatal)\[panic\]"
    r"|^\S+ (?:error: )?(?:INTERNAL ERROR|internal compiler error)|^INTERNAL ERROR"
    r"|^\tat [\w.$/<>]+\(.*\)\s*$|^    at .*[(/].*:\d+:\d+\)?\s*$"  # Java's and Node's stacks
    r"|^Found .*\(errors prevented further checking\)"
)
_ERROR = re.compile(
    r"(?:[\w./-]+: )?(?:(?i:\[?(?:(?:fatal|internal) )?(?:error|fatal|critical|usage)[:\]])"
    r"|[\w.]+(?:Error|Exception)(?::|$)|(?:ERROR|FATAL|CRITICAL)\b)"
    r"|\{.*\"(?:(?:error|fatal|exception)\": ?[\"{]"
    r"|(?:level|severity|type)\": ?\"(?:error|fatal)\")"
)
_PLACE = re.compile(r"(?:^|[\s\"'])([^\s:(\"']+)(?:[:(]|\"?,? line )\d")
_WORD = re.compile(r"[\w./-]*\w")
_TO_SKIP = "If such a line is harmless, match it with skip"


class ToolFailedError(NoFactsError):
    """The tool itself says that it did not finish."""


def shows(number: int, line: str) -> str:
    return f'in line {number}: "{excerpt(line.strip(), 200)}"'


def is_crash(line: str) -> bool:
    return bool(_CRASH.match(line[:_START]))


def is_error(line: str) -> bool:
    return bool(_ERROR.match(line[:_START])) and _problems_in(line) is None


def is_summary(line: str) -> bool:
    start = line[:_START].rstrip()
    return _problems_in(start) is not None or bool(_CLEAN.search(start) or _PROGRESS.search(start))


def failure(number: int, line: str) -> ToolFailedError:
    return ToolFailedError(
        f"says that the tool failed, {shows(number, line)}. Fix the tool or its command. "
        + _TO_SKIP
    )


def _problems_in(line: str) -> bool | None:
    """Whether a line that counts problems has found any."""
    counts = [before or after for before, after in _COUNT.findall(line[:_START])]
    return any(it.strip("0,") for it in counts) if counts else None


class Remarks:
    """Takes each line of one output that was not read as a diagnostic."""

    def __init__(self, places: Places, mend: str) -> None:
        self._places, self.mend = places, mend
        self._says_clean = False
        self._claim: tuple[int, str] | None = None
        self._stray: tuple[int, str] | None = None
        self._strays = 0

    def take(
        self, number: int, line: str, *, may_be_summary: bool = True, is_about_the_run: bool = False
    ) -> None:
        start = line[:_START].rstrip()
        if not start:
            return
        if is_crash(start) or is_error(start):
            raise failure(number, line)
        place = _PLACE.search(start)
        is_placed = place is not None and self._places.is_source(place[1])
        if place and is_placed and place.start() == 0 and not start.endswith(":"):
            raise self.misfit(number, line)
        problems = _problems_in(start)
        is_doubtful = is_placed or bool(not problems and _TROUBLE.search(start))
        if is_doubtful or not (is_about_the_run or (may_be_summary and is_summary(start))):
            self._stray, self._strays = self._stray or (number, start), self._strays + 1
            if is_doubtful or any(map(self._places.is_source, _WORD.findall(start))):
                self._claim = self._claim or (number, start)
        elif problems:
            self._claim = self._claim or (number, start)
        elif problems is not None or _CLEAN.search(start):
            self._says_clean = True

    def misfit(self, number: int, line: str) -> NoFactsError:
        return NoFactsError(
            f"does not fit its format {shows(number, line)}. {self.mend}. {_TO_SKIP}"
        )

    def require_clean(self) -> None:
        """For an output in which nothing was read: it must be that of a tool that found nothing."""
        if self._claim or (self._stray and not self._says_clean):
            raise self.misfit(*(self._claim or self._stray or (0, "")))

    def note(self) -> str | None:
        if not self._stray:
            return None
        return f"{plural(self._strays, 'line')} passed over, the first {shows(*self._stray)}"
