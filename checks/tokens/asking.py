"""One query, asked at wider and wider limits until the answer is whole."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from thrice.checks.answers import Answer
from thrice.checks.tokens.records import Ask, is_settled
from thrice.checks.tokens.subject import FLAGS, Queries, Query, TextBudget
from thrice.images.subject import STDOUT, filled
from thrice.results.formats.facts import lookup, relative_path
from thrice.results.records.job import Run


class RefusedError(Exception):
    """The subject declined to answer, in a way that its file allows."""


@dataclass(frozen=True, kw_only=True)
class Row:
    file: str
    line: int | None
    distance: int | None


@dataclass(frozen=True)
class Printed:
    run: Run
    text: str


@dataclass(frozen=True, kw_only=True)
class Asker:
    """Each function runs a command. The text that is scored is kept for `thrice logs`."""

    repo: str
    read_json: Callable[[Sequence[str]], Answer]
    read_text: Callable[[Sequence[str]], Printed]
    read_scored_text: Callable[[Sequence[str]], Printed]


@dataclass(frozen=True, kw_only=True)
class Asked:
    asks: tuple[Ask, ...]
    text: str
    unbudgeted_text: str
    shown: Sequence[Row]
    rows: Sequence[Row]


def ask_widening(asker: Asker, queries: Queries, query: Query, symbol: str) -> Asked:
    budget, command = queries.budget, partial(_command, query, symbol)
    off = budget.off if budget else ()
    asks: list[Ask] = []
    for limit in queries.limits:
        answer = asker.read_json(command(limit, *off, *queries.as_json))
        rows, total = _rows(answer, query, asker.repo), answer.count(query.total)
        asks.append(Ask(limit=limit, total=total, rows=len(rows), cut_short=_cut(answer, query)))
        if is_settled(asks):
            break
    scored = asker.read_scored_text(command(limit, *queries.as_text))
    whole, shown = scored.text, rows
    if budget:
        whole = asker.read_text(command(queries.limits[-1], *off, *queries.as_text)).text
        if (kept := _shown_count(scored, budget)) < len(rows):
            fewer = asker.read_json(command(kept, *off, *queries.as_json)) if kept else None
            shown = _rows(fewer, query, asker.repo) if fewer else []
    return Asked(asks=tuple(asks), text=scored.text, unbudgeted_text=whole, shown=shown, rows=rows)


def _shown_count(printed: Printed, budget: TextBudget) -> int:
    counts = [it for it in re.findall(budget.shown, printed.text) if re.fullmatch("[0-9]{1,9}", it)]
    if not counts:
        Answer(printed.run, STDOUT, None).refuse("has no count that queries.budget.shown finds")
    return int(counts[-1])


def _command(query: Query, symbol: str, limit: int, *flags: str) -> list[str]:
    at = query.command.index(FLAGS) if FLAGS in query.command else len(query.command)
    words = [filled(it, {"symbol": symbol, "limit": str(limit)}) for it in query.command]
    return [*words[:at], *flags, *words[at + 1 :]]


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
