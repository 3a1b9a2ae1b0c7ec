"""Choose among overloads by a call's *shape*: how many arguments, and what the first one is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from thrice.extractor.reading.scopes import Origin

# Calls with more arguments than this are not told apart.
MOST_ARGUMENTS: Final = 9

# The first of each pair tells a literal in a call, and the second a type that it is made for.
_SORTS = (
    (rb'"[^"\\\n]*"', rb"[Ss]tring|CharSequence|char ?(?:const ?)?\*"),
    (rb"-?\d+", rb"[Ii]nt(?:eger|32)?|[Ll]ong|[Dd]ouble|[Ff]loat|[Nn]umber|decimal"),
    (rb"true|false", rb"[Bb]ool(?:ean)?"),
)
_LITERAL = re.compile(rb"\(\s*(?:%b)\s*[,)]" % b"|".join(b"(%b)" % it for it, _ in _SORTS))
_TYPE = re.compile(rb"\b(?:%b)(?![\w\[])" % b"|".join(b"(%b)" % it for _, it in _SORTS))
_FIRST_PARAMETER = re.compile(rb"\([^,)<]*")


class Overload(Struct, frozen=True, gc=False):
    fewest: int
    most: int
    result: Origin
    # The offset of its list of parameters.
    at: int


def shape_of(source: bytes, at: int, count: int) -> int:
    """Of the call whose list of arguments is at an offset. It is never 0."""
    found = _LITERAL.match(source, at) if count else None
    if found is None and count <= MOST_ARGUMENTS:
        return 1 + count
    return _shape(min(count, MOST_ARGUMENTS), (found and found.lastindex) or 0)


def _shape(count: int, sort: int) -> int:
    return 1 + count + sort * (MOST_ARGUMENTS + 1)


def results(source: bytes, overloads: Sequence[Overload]) -> Iterator[tuple[int, list[Origin]]]:
    """For each shape that some overload takes, the results of those that it may mean."""
    sorts = [_sort_of(source, it.at) for it in overloads]
    for count in range(MOST_ARGUMENTS + 1):
        fitting = [
            (it.result, sort)
            for it, sort in zip(overloads, sorts, strict=True)
            if min(it.fewest, MOST_ARGUMENTS) <= count <= it.most
        ]
        for given in range(len(_SORTS) + 1 if count else 1) if fitting else ():
            exact = [result for result, sort in fitting if given and sort == given]
            yield _shape(count, given), exact or [result for result, _ in fitting]


def _sort_of(source: bytes, at: int) -> int:
    first = _FIRST_PARAMETER.match(source, at)
    found = first and _TYPE.search(first[0])
    return (found and found.lastindex) or 0
