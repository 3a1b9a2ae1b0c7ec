"""One query, asked at wider and wider limits until the answer is whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from thrice.images.queries import FLAGS, Queries, Query
from thrice.images.subject import filled
from thrice.jobs.answers import Answer
from thrice.results.facts import lookup, relative_path
from thrice.results.tokens import LIMITS, Ask, is_settled


class RefusedError(Exception):
    """The subject declined to answer, in a way that its file allows."""


@dataclass(frozen=True, kw_only=True)
class Row:
    file: str
    line: int | None
    distance: int | None


@dataclass(frozen=True, kw_only=True)
class Asker:
    """Each function runs a command. The text that is scored is kept for `thrice logs`."""

    repo: str
    read_json: Callable[[Sequence[str]], Answer]
    read_text: Callable[[Sequence[str]], str]
    read_scored_text: Callable[[Sequence[str]], str]


@dataclass(frozen=True, kw_only=True)
class Asked:
    asks: tuple[Ask, ...]
    text: str
    unbudgeted_text: str
    shown: Sequence[Row]
    rows: Sequence[Row]


def ask_widening(asker: Asker, queries: Queries, query: Query, symbol: str) -> Asked:
    asks: list[Ask] = []
    for limit in _limits(queries):
        command = partial(_command, query, symbol, limit)
        answer = asker.read_json(command(*queries.unbudgeted, *queries.as_json))
        rows, total = _rows(answer, query, asker.repo), answer.count(query.total)
        asks.append(Ask(limit=limit, total=total, rows=len(rows), cut_short=_cut(answer, query)))
        if is_settled(asks):
            break
    text = whole = asker.read_scored_text(command(*queries.budgeted, *queries.as_text))
    if queries.budgeted != queries.unbudgeted:
        whole = asker.read_text(command(*queries.unbudgeted, *queries.as_text))
    shown = rows
    if text != whole:
        answer = asker.read_json(command(*queries.budgeted, *queries.as_json))
        shown = _rows(answer, query, asker.repo)
    return Asked(asks=tuple(asks), text=text, unbudgeted_text=whole, shown=shown, rows=rows)


def _command(query: Query, symbol: str, limit: int, *flags: str) -> list[str]:
    at = query.command.index(FLAGS) if FLAGS in query.command else len(query.command)
    words = [filled(it, {"symbol": symbol, "limit": str(limit)}) for it in query.command]
    return [*words[:at], *flags, *words[at + 1 :]]


def _limits(queries: Queries) -> list[int]:
    most = queries.max_limit or LIMITS[-1]
    return sorted({min(limit, most) for limit in LIMITS})


def _cut(answer: Answer, query: Query) -> bool | None:
    if not query.cut_short:
        return None
    said = lookup(answer.document, query.cut_short)
    if not isinstance(said, bool):
        answer.refuse(f'has neither true nor false at "{query.cut_short}"')
    return said


def _rows(answer: Answer, query: Query, repo: str) -> list[Row]:
    """A list, or a table of lists. It may be left out only where there is nothing to list."""
    listed = lookup(answer.document, query.rows)
    if listed is None and answer.count(query.total):
        answer.refuse(f'has no list at "{query.rows}"')
    if isinstance(listed, dict):
        entries = [it for key in listed for it in replace(answer, document=listed).entries(key)]
    else:
        entries = answer.entries(query.rows)
    rows = [_row(it, query, repo) for it in entries]
    if rows and not any(it.file for it in rows):
        answer.refuse(f'has no row with a path at "{query.file}"')
    return rows


def _row(entry: object, query: Query, repo: str) -> Row:
    file, line, distance = (lookup(entry, it) for it in (query.file, query.line, query.distance))
    return Row(
        file=relative_path(file, repo) if isinstance(file, str) else "",
        line=line if type(line) is int else None,
        distance=distance if type(distance) is int else None,
    )
