"""The log, the difference between two records, and when something first appeared."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Final

from msgspec import Struct, json

from thrice.extractor.history.entries import FINDING, Entries, current_state, describe
from thrice.extractor.history.store import History, Record, UnreadableRecordError
from thrice.extractor.indexing.version import config_digest, extractor_version
from thrice.extractor.model.errors import GraphError

LATEST: Final = "latest"
NOW: Final = "now"

_SHORTEST_PREFIX = 7

Entry = dict[str, Any]


class Log(Struct, frozen=True, kw_only=True):
    records: list[Record]
    unreadable: list[str]


class Difference(Struct, frozen=True, kw_only=True):
    before: Record
    # None for the files as they are now.
    after: Record | None
    comparable: bool
    facts_added: int
    facts_removed: int
    findings_added: int
    findings_removed: int
    truncated: bool
    added: list[Entry]
    removed: list[Entry]


class Appearance(Struct, kw_only=True):
    entry: Entry
    first: Record
    # Whether the extractor or its config changed with that record, and so may be the cause.
    extractor_changed: bool
    gone_since: Record | None = None


class Appearances(Struct, frozen=True, kw_only=True):
    total_count: int
    truncated: bool
    matches: list[Appearance]
    unreadable: list[str]


def log(history: History) -> Log:
    records, unreadable = [], []
    for number in history.numbers():
        try:
            records.append(history.record(number))
        except UnreadableRecordError as error:
            unreadable.append(str(error))
    return Log(records=records, unreadable=unreadable)


def _numbers(history: History) -> list[int]:
    if numbers := history.numbers():
        return numbers
    raise GraphError(f"{history.folder}: has no record. Run `thrice-graph history record` first.")


def _number_of(history: History, name: str) -> int:
    """Of several records with one label or commit, it is the last."""
    numbers = _numbers(history)
    if name == LATEST:
        return numbers[-1]
    if name.isdecimal() and len(name) < _SHORTEST_PREFIX and int(name) in numbers:
        return int(name)
    records = log(history).records
    found = {it.label: it for it in records if it.label == name}
    if not found and len(name) >= _SHORTEST_PREFIX:
        found = {
            key: it for it in records for key in (it.commit, it.id) if key and key.startswith(name)
        }
    if len(found) != 1:
        cause = "several records fit" if found else "no record has this number, label or commit"
        raise GraphError(f'"{name}": {cause}. `thrice-graph history log` lists them.')
    return found.popitem()[1].number


def difference(repo: str, history: History, one: str, other: str, limit: int) -> Difference:
    old = history.chain(_number_of(history, one))
    new = [] if other == NOW else history.chain(_number_of(history, other))
    # What both are built on cancels out, and is never read.
    change = (
        history.total([it for it in new if it not in old]) if new else current_state(repo).entries
    )
    change.subtract(history.total([it for it in old if it not in new]))
    # Findings first, so that a limit hides them last.
    added, removed = (
        sorted(it.elements(), key=lambda line: (not line.startswith(FINDING), line))
        for it in (+change, -change)
    )
    findings = [sum(line.startswith(FINDING) for line in it) for it in (added, removed)]
    reader = _reader_of(new[-1]) if new else (extractor_version(), config_digest())
    return Difference(
        before=old[-1],
        after=new[-1] if new else None,
        comparable=_reader_of(old[-1]) == reader,
        facts_added=len(added) - findings[0],
        facts_removed=len(removed) - findings[1],
        findings_added=findings[0],
        findings_removed=findings[1],
        truncated=max(len(added), len(removed)) > limit,
        added=list(map(json.decode, added[:limit])),
        removed=list(map(json.decode, removed[:limit])),
    )


def _reader_of(record: Record) -> tuple[str, str]:
    return record.extractor_version, record.config_digest


def appearances(history: History, words: Sequence[str], limit: int) -> Appearances:
    patterns = [re.compile(rf"(?<!\w){re.escape(it)}(?!\w)") for it in words]
    pieces = [piece.encode() for it in words for piece in re.findall(r"\w+", it)]

    def fits(line: bytes) -> bool:
        if not all(it in line for it in pieces):
            return False
        text = describe(json.decode(line))
        return all(it.search(text) for it in patterns)

    found: dict[bytes, Appearance] = {}
    present, unreadable = Entries(), []
    last: Record | None = None
    for number in _numbers(history):
        try:
            record = history.record(number)
            if record.parent not in (None, last and last.id):
                raise UnreadableRecordError(f"record {number} builds on one that cannot be read.")
            change = history.change(number)
        except UnreadableRecordError as error:
            unreadable.append(str(error))
            continue
        present = present if record.parent else Entries()
        present.update({line: count for line, count in change.items() if fits(line)})
        is_other = last is not None and _reader_of(last) != _reader_of(record)
        for line in (it for it in present if it not in found):
            found[line] = Appearance(
                entry=json.decode(line), first=record, extractor_changed=is_other
            )
        for line, it in found.items():
            it.gone_since = None if present[line] > 0 else it.gone_since or record
        last = record
    return Appearances(
        total_count=len(found),
        truncated=len(found) > limit,
        matches=list(found.values())[:limit],
        unreadable=unreadable,
    )
