"""Cut an answer down to its most important rows, by number and by tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.queries import text
from thrice.extractor.queries.answers import Answer, Row, by_importance
from thrice.extractor.support.console import as_json

DEFAULT_TOKENS: Final = 8000
CHARACTERS_PER_TOKEN: Final = 4
# Mentions are hints and not results, and those of a common word would fill any budget.
_ASIDES_SHARE: Final = 1 / 8
# For the last newline, and the digits that the counts of shown rows gain.
_MARGIN: Final = 16

_Answer = TypeVar("_Answer", bound=Answer)


class Form(Struct, frozen=True):
    """A way to print an answer, and what each further row then costs."""

    render: Callable[[Answer], str]
    sizes: Callable[[Answer, Iterable[Row]], Iterator[int]]


TEXT: Final = Form(text.render, text.sizes)
JSON: Final = Form(as_json, lambda _, rows: (len(as_json(row)) + 1 for row in rows))


def shortened(answer: _Answer, limit: int | None, budget: int = 0, form: Form = JSON) -> _Answer:
    """At most `limit` rows of each list, printed in at most `budget` tokens unless that is 0."""
    lists = (answer.rows(), answer.asides())
    if not budget and (limit is None or limit >= max(map(len, lists))):
        return answer.showing(*lists)
    orders = [by_importance(rows)[:limit] for rows in lists]
    kept = orders
    if budget:
        kept = _fitting(answer, orders, budget, form)
        if kept != orders:
            # The note that rows were left out takes room too.
            answer = replace(answer, over_budget=True)
            kept = _fitting(answer, kept, budget, form)
    return answer.showing(
        *([rows[at] for at in sorted(order)] for rows, order in zip(lists, kept, strict=True))
    )


def _fitting(answer: Answer, orders: list[list[int]], budget: int, form: Form) -> list[list[int]]:
    def first(rows: Sequence[Row], order: list[int], room: float) -> tuple[list[int], float]:
        for count, size in enumerate(form.sizes(answer, map(rows.__getitem__, order))):
            if size > room:
                return order[:count], 0
            room -= size
        return order, room

    characters = budget * CHARACTERS_PER_TOKEN
    room = characters - len(form.render(answer.showing((), ()))) - _MARGIN
    rows, left = first(answer.rows(), orders[0], room)
    asides, _ = first(answer.asides(), orders[1], min(left, characters * _ASIDES_SHARE))
    return [rows, asides]
