"""An answer as compact text: a line for each file, such as `a.py: 1,2 main:5 Job{run:9,11}`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from thrice.extractor.queries.answers import Answer, Row
from thrice.extractor.support.console import as_text, printable

_OWN_FILE = "its file"
_OVER_BUDGET = "Over the token budget: these are the most important rows. A budget of 0 gives all."


def render(answer: Answer) -> str:
    return as_text(lines_of(answer))


def lines_of(answer: Answer) -> list[str]:
    lines = [answer.symbol.describe()]
    groups: dict[int, dict[str, list[Row]]] = {}
    for row in (*answer.rows(), *answer.asides()):
        groups.setdefault(row.group(), {}).setdefault(row.file, []).append(row)
    for group, files in sorted(groups.items()):
        if heading := answer.heading(group):
            lines.append(heading)
        lines += [f"{_file(answer, file)}: {_places(rows)}" for file, rows in files.items()]
    lines += answer.caveats
    if answer.over_budget:
        lines.append(_OVER_BUDGET)
    return [*lines, _counts(answer)]


def _file(answer: Answer, file: str) -> str:
    """The first line has the symbol's own path, and a small answer is mostly paths."""
    is_long = len(file) > 2 * len(_OWN_FILE)
    return _OWN_FILE if is_long and file == answer.symbol.file else file


def _places(rows: list[Row]) -> str:
    holders: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        holder, _, name = row.inside().rpartition(".")
        holders.setdefault(holder, {}).setdefault(name, []).append(row.label())
    parts = []
    for holder, names in sorted(holders.items(), key=lambda it: bool(it[0])):
        listed = " ".join(
            f"{name}:{','.join(labels)}" if name else ",".join(labels)
            for name, labels in sorted(names.items(), key=lambda it: bool(it[0]))
        )
        parts.append(f"{holder}{{{listed}}}" if holder else listed)
    return " ".join(parts)


def _counts(answer: Answer) -> str:
    counts = {
        "total": answer.total_count,
        "shown": answer.shown_count,
        "truncated": answer.truncated,
        "over_budget": answer.over_budget,
        "cut_short": answer.cut_short,
        "unresolved": answer.unresolved_count,
    }
    return " ".join(f"{key}={it}".lower() for key, it in (counts | answer.more_counts()).items())


def sizes(answer: Answer, rows: Iterable[Row]) -> Iterator[int]:
    """How many characters each row adds to the text of those before it."""
    seen: dict[int, dict[str, dict[str, set[str]]]] = {}
    for row in rows:
        size, group = len(row.label()) + 1, row.group()
        holder, _, name = row.inside().rpartition(".")
        if (files := seen.get(group)) is None:
            files = seen[group] = {}
            size += len(heading) + 1 if (heading := answer.heading(group)) else 0
        if (holders := files.get(row.file)) is None:
            holders = files[row.file] = {}
            size += len(printable(_file(answer, row.file))) + 2
        if (names := holders.get(holder)) is None:
            names = holders[holder] = set()
            size += len(printable(holder)) + 2 if holder else 0
        if name and name not in names:
            names.add(name)
            size += len(printable(name)) + 1
        yield size
