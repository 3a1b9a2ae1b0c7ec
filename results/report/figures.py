"""Figures in table cells. One that was not measured is a dash, never a zero."""

from collections import Counter
from collections.abc import Iterable, Sequence

from thrice.results.support.text import format_size

NOT_MEASURED = "-"


def size(value: float | None) -> str:
    return NOT_MEASURED if value is None else format_size(value)


def count(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:,.0f}"


def seconds(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:.2f} s"


def change(percent: float | None) -> str:
    return NOT_MEASURED if percent is None else f"{percent:+.1f}%"


def times(ratio: float | None) -> str:
    return NOT_MEASURED if ratio is None else f"{ratio:.2f}x"


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{number} {word}" for word, number in Counter(words).most_common())


def some(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
