"""Read what follows CREATE TABLE and ALTER TABLE: columns, constraints and renamings."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.languages.sql.scanner import BATCH, BODY
from thrice.extractor.languages.sql.script import Name, Script
from thrice.extractor.languages.sql.words import COMMON, CONSTRAINTS, INDEXES
from thrice.extractor.reading.outline import Entry

_ENDS = (b";", BATCH, BODY, b"create")
# What starts the next statement in a script without semicolons.
_STATEMENTS = (b"end", b"begin", b"print", b"exec", b"execute", b"insert", b"declare", b"select")
_VERBS = (b"add", b"drop", b"alter", b"modify", b"rename", b"change", b"set", b"owner")
_IF_EXISTS = (b"if", b"not", b"exists")


def read_columns(script: Script, at: int, name: Name, table: Entry) -> int:
    """Take the list that opens here, and return where it ends."""
    end = at
    for start, end in _items(script, at + 1):
        if not _is_constraint(script, start) and script.is_name(start):
            column = script.define(start, "column", script.key(start), table)
            _column(script, start + 1, end, name, column)
        else:
            _constraints(script, start, end, name, table)
    return end + (script.texts[end] == b")")


def read_changes(script: Script, at: int, name: Name, owner: Entry | None) -> int:
    """Take the actions of ALTER TABLE, and return where they end."""
    texts, end, verb = script.texts, at, b""
    for start, end in _items(script, at):
        # SQL Server lists several columns after one ADD or DROP.
        is_more = verb in (b"add", b"drop") and texts[start] not in _VERBS
        verb = verb if is_more else texts[start]
        here = script.skip(start + (not is_more), (b"column", *_IF_EXISTS))
        if verb == b"rename" and texts[here] in (b"to", b"as"):
            rename_table(script, name, here + 1)
        elif here >= end or _is_constraint(script, here) or not script.is_name(here):
            _constraints(script, here, end, name, owner)
        elif verb == b"add":
            _column(script, here + 1, end, name, _add_column(script, here, name))
        elif verb in (b"drop", b"alter", b"modify", b"rename", b"change"):
            script.use_column(here, name.key, owner)
            new = here + 1 + (texts[here + 1] == b"to")
            is_renamed = verb in (b"rename", b"change") and script.is_name(new)
            if is_renamed and script.key(new) != script.key(here):
                _add_column(script, new, name)
    return end


def rename_table(script: Script, old: Name, at: int) -> None:
    if new := script.name(at):
        script.remove(old.key, at)
        script.define(new.last, "table", new.key)
        script.outline.notes[new.key.decode()] = (old.key.decode(),)


def _add_column(script: Script, at: int, table: Name) -> Entry:
    return script.define(at, "column", b"%b.%b" % (table.key, script.key(at)))


def _items(script: Script, start: int) -> Iterator[tuple[int, int]]:
    """The stretches between commas, up to a closing parenthesis or the statement's end."""
    texts, depth, cases, at = script.texts, 0, 0, start
    while True:
        text = texts[at]
        is_next = text in _STATEMENTS or (text in (b"alter", b"drop") and texts[at + 1] == b"table")
        if text in (b"if", b"update"):
            is_next = texts[at - 1] not in (b"on", b"add", b"drop", b"column", b"constraint")
        # A column may be named `end` or `begin`.
        is_next = is_next and not (depth or cases) and texts[at - 1] not in (b"(", b",")
        if text in _ENDS or is_next or (text == b")" and not depth):
            yield start, at
            return
        if text == b"," and not depth:
            yield start, at
            start = at + 1
        depth += (text == b"(") - (text == b")")
        cases += (text == b"case") - (text == b"end" and cases > 0)
        at += 1


def _is_constraint(script: Script, at: int) -> bool:
    texts = script.texts
    if texts[at] not in INDEXES:
        return texts[at] in CONSTRAINTS
    # `key text` and `key varchar(9)` are columns; `key by_name (name)` is an index.
    is_named = texts[at + 2] == b"(" and script.is_name(at + 3) and texts[at + 3] != b"max"
    return (
        is_named
        or texts[at + 1] in (b"(", b"key", b"index", b"using", b"for")
        or texts[at - 1] == b"drop"
    )


def _column(script: Script, at: int, end: int, table: Name, column: Entry) -> None:
    if at < end and (kind := script.name(at)):
        if kind.key not in COMMON:
            script.use_type(kind, column)
        at = kind.end
    _constraints(script, at, end, table, column)


def _constraints(script: Script, at: int, end: int, table: Name, owner: Entry | None) -> None:
    """Names in parentheses are the table's columns, or after REFERENCES the other table's."""
    texts, depth, key = script.texts, 0, table.key
    while at < end:
        text, name = texts[at], script.name(at)
        if text in (b"references", b"like") and (other := script.name(at + 1)):
            script.use_table(other, owner)
            at = other.end
            key = other.key if texts[at] == b"(" else key
            continue
        if text == b"with" and texts[at + 1] == b"(":
            return
        if name and texts[name.end] == b"(" and (depth or texts[at - 1] == b"default"):
            script.use_routine(name, owner)
        elif name and depth and texts[at - 1] != b"::":
            script.use_column(name.last, key, owner, maybe=text in COMMON)
        depth += (text == b"(") - (text == b")")
        key = table.key if text == b")" else key
        at = name.end if name else at + 1
