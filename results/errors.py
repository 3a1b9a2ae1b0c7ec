"""The errors that reach the user as a message instead of a traceback."""

import difflib
import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from thrice.results.support.redaction import redacted


class ThriceError(Exception):
    """Bad input, or work that could not be done. The message names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(redacted(message, whole_queries=True))


class DamageError(ThriceError):
    """Something in a store is not what was written there."""


class StoreUnavailableError(ThriceError):
    """The store did not answer. Unlike a refusal, this is worth trying again."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists a few."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    names = sorted(by_folded.values())
    return f"Known: {', '.join(names[:12]) or 'none'}{', ...' if len(names) > 12 else ''}."


def is_full_disk(error: BaseException) -> bool:
    """Also when the news came through git, pip or Docker, as text."""
    code = getattr(error, "errno", None)
    return code in (errno.ENOSPC, errno.EDQUOT) or "no space left on device" in str(error).lower()


@contextmanager
def explained() -> Iterator[None]:
    """Turn the system's refusals, which can come from anywhere, into messages."""
    try:
        yield
    except OSError as error:
        place = f" at {error.filename}" if error.filename else ""
        if is_full_disk(error):
            advice = "Free some space; `thrice clean` may help."
            raise ThriceError(f"The disk is full{place}. {advice}") from error
        raise ThriceError(f"{error.strerror or error}{place}.") from error
