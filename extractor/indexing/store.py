"""The store: an SQLite file of checked blobs. docs/contributing/index-store.md has its layout."""

from __future__ import annotations

import sqlite3
from typing import Final, Literal, get_args
from zlib import crc32

Table = Literal[
    "parts", "readings", "positions", "facts", "places", "dependencies", "postings", "digests"
]
Key = int | str | bytes

# A store that lasts only as long as its connection.
TEMPORARY: Final = ""

_SCHEMA = [
    f"CREATE TABLE {it} (key PRIMARY KEY, mark INTEGER, content BLOB)" for it in get_args(Table)
]
# Each row is checked against the row that names it, so a write that a power cut loses is noticed
# and none has to be waited for. What is deleted may be a secret that was taken out of a source.
_SETTINGS = """
    PRAGMA page_size = 8192; PRAGMA cache_size = -256; PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; BEGIN
"""
# A damaged file can make SQLite's own message invalid, or have it ask for any amount of memory.
_FAILURES = (sqlite3.Error, UnicodeDecodeError, MemoryError)


class StoreError(Exception):
    """The store is damaged, or cannot be written."""


def mark_of(key: Key, content: bytes) -> int:
    """The length and a checksum. It is never 0, which stands for a row that is not there."""
    return (len(content) + 1) << 32 | crc32(content, crc32(repr(key).encode()))


def length_in(mark: int) -> int:
    return (mark >> 32) - 1


class Store:
    """No other process sees a change before `commit`, and none outlasts a kill before it."""

    def __init__(self, path: str, *, is_writable: bool = True) -> None:
        self.is_writable = is_writable
        try:
            self._connection = sqlite3.connect(path, isolation_level=None)
        except _FAILURES as error:
            raise StoreError(error) from error
        try:
            self._prepare()
        except (*_FAILURES, StoreError) as error:
            self.close()
            raise StoreError(error) from error

    def _prepare(self) -> None:
        self._connection.executescript(_SETTINGS)
        rows = self._run("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")
        if not rows:
            for statement in _SCHEMA:
                self._write(statement)
        elif [sql for (sql,) in rows] != _SCHEMA:
            raise StoreError("it has other tables than an index")

    def find(self, table: Table, key: Key) -> bytes | None:
        """For a row that no other names, and that need not be there."""
        rows = self._run(f"SELECT mark, content FROM {table} WHERE key = ?", key)
        return _checked(key, *rows[0]) if rows else None

    def get(self, table: Table, key: Key, mark: int | None = None) -> bytes:
        """`mark` is what `put` returned. A row whose key is a hash of its source needs none."""
        rows = self._run(f"SELECT mark, content FROM {table} WHERE key = ?", key)
        if not rows:
            raise StoreError(f"a row of its {table} is missing")
        return _checked(key, rows[0][0] if mark is None else mark, rows[0][1])

    def put(self, table: Table, key: Key, content: bytes) -> int:
        mark = mark_of(key, content)
        self._write(f"REPLACE INTO {table} VALUES (?, ?, ?)", key, mark, content)
        return mark

    def renew(self, table: Table, key: Key, content: bytes, mark: int) -> int:
        """Like `put`, but a row that is whole and has this content is not written again."""
        if length_in(mark) == len(content) and self.get(table, key, mark) == content:
            return mark
        return self.put(table, key, content)

    def delete(self, table: Table, key: Key) -> None:
        self._write(f"DELETE FROM {table} WHERE key = ?", key)

    def clear(self, table: Table) -> None:
        self._write(f"DELETE FROM {table}")

    def size_of(self, table: Table) -> int:
        [(size,)] = self._run(f"SELECT total(length(content)) FROM {table}")
        return int(size) if isinstance(size, float) else 0

    def commit(self) -> None:
        self._run("COMMIT")
        self._run("BEGIN")

    def close(self) -> None:
        self._connection.close()

    def _write(self, statement: str, *values: object) -> None:
        if not self.is_writable:
            raise StoreError("it is read-only")
        self._run(statement, *values)

    def _run(self, statement: str, *values: object) -> list[tuple[object, ...]]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except _FAILURES as error:
            raise StoreError(error) from error


def _checked(key: Key, mark: object, content: object) -> bytes:
    if not isinstance(content, bytes) or mark_of(key, content) != mark:
        raise StoreError("a row is damaged")
    return content
