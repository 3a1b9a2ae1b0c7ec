"""Find the tables, columns and routines that queries and expressions use."""

from __future__ import annotations

from msgspec import Struct

from thrice.extractor.languages.sql.script import Name, Script
from thrice.extractor.languages.sql.words import COMMON, RESERVED
from thrice.extractor.model import limits
from thrice.extractor.reading.outline import Entry

_VERBS = (b"select", b"insert", b"update", b"delete", b"merge", b"perform")
_BEFORE_TABLES = (b"from", b"join", b"using", b"apply", b"straight_join")
_AFTER_FROM = (b"where", b"group", b"order", b"having", b"set", b"limit", b"returning", b"window")
# These end a query in a script without semicolons.
_STATEMENTS = (b"begin", b"if", b"while", b"exec", b"execute", b"declare", b"return", b"loop")
# After these, a verb is an event, a lock or a branch of the statement that is under way.
_NOT_BEFORE_VERBS = (b"on", b"for", b"do", b"key", b"or", b"of", b"before", b"after", b",")
_NOT_BEFORE_COLUMNS = (b"as", b"::", b"collate", b"constraint", b"over", b"into", b"language")
_MOST_TABLES = 64
# How many parentheses and queries outwards a column's table is looked for.
_MOST_QUERIES = 32


class Query(Struct, gc=False):
    outer: Query | None
    # The table behind each name. It is empty for a subquery or a variable.
    tables: dict[bytes, bytes] = {}
    verb: bytes = b""
    in_from: bool = False
    # What the statement writes to.
    target: bytes = b""


class Queries:
    """Reads a statement a token at a time. Names wait for its end, when all aliases are known."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self.owner: Entry | None = None
        # The view or table that the statement makes of its rows.
        self.result: Entry | None = None
        # Parameters, variables and common table expressions.
        self.locals: set[bytes] = set()
        self.base = Query(None)
        # For each open parenthesis: the query around it, and the one under way in it.
        self._levels = [(self.base, self.base)]
        self._unentered = 0
        self._columns: list[tuple[Query, bytes | None, int]] = []
        self._stars: list[tuple[Query, bytes | None]] = []
        self._targets: list[tuple[Query, Name]] = []

    def finish(self) -> None:
        for query, name in self._targets:
            # SQL Server's `UPDATE u ... FROM users u` names an alias first.
            own = name.key.rpartition(b".")[2].lower()
            if own not in query.tables:
                self._add_table(query, name, own)
        if self.result and self._stars:
            sources = b"\n".join(_tables_for(*star) for star in self._stars).decode().split("\n")
            self._script.outline.notes[self.result.path] = tuple(
                filter(None, dict.fromkeys(sources))
            )
        for query, alias, at in self._columns:
            tables = _tables_for(query, alias)
            if tables:
                maybe = alias is None and self._script.texts[at] in COMMON
                self._script.use_column(at, tables, self.owner, maybe=maybe)
        self._columns, self._targets, self._stars = [], [], []
        self.result, self._unentered = None, 0
        self._levels = [(self.base, self.base)]

    def step(self, at: int) -> int:
        """Take the token here and what belongs to it, and return where the next starts."""
        script = self._script
        text, (around, query) = script.texts[at], self._levels[-1]
        if text in RESERVED:
            return self._keyword(text, at, around, query)
        if text == b"(":
            if len(self._levels) > limits.SCOPE_DEPTH:
                self._unentered += 1
            else:
                inner = Query(query)
                self._levels.append((inner, inner))
        elif text == b")":
            if self._unentered:
                self._unentered -= 1
            elif len(self._levels) > 1:
                self._levels.pop()
                outer = self._levels[-1][1]
                if outer.in_from and query.verb and query is not outer:
                    return self._alias(at + 1, outer, b"", b"")
        elif text == b",":
            return self._source(at + 1, query) if query.in_from else at + 1
        elif text == b"*" and self.result and len(self._levels) == 1:
            if script.texts[at - 1] == b".":
                self._stars.append((query, script.key(at - 2).lower()))
            elif script.texts[at - 1] in (b"select", b"distinct", b","):
                self._stars.append((query, None))
        elif name := script.name(at):
            self._name(at, name, query)
            return name.end
        return at + 1

    def _keyword(self, text: bytes, at: int, around: Query, query: Query) -> int:
        script, before = self._script, self._script.texts[at - 1]
        if text in _VERBS:
            if before in _NOT_BEFORE_VERBS or (before == b"then" and query.verb == b"merge"):
                return at + 1
            query = Query(around, verb=text, target=query.target if text == b"select" else b"")
            self._levels[-1] = (around, query)
            return at + 1 if text in (b"select", b"perform") else self._written(at + 1, query)
        if text in _BEFORE_TABLES and before != b"distinct":
            if not query.verb or (text == b"using" and script.texts[at + 1] == b"("):
                return at + 1
            query.in_from = True
            return self._source(at + 1, query)
        if text in (b"conflict", b"returning") and query.target:
            tables = {b"excluded": query.target, query.target: query.target}
            if query.verb == b"select":
                self._levels[-1] = (around, Query(around, tables, b"insert"))
            query.tables.setdefault(b"excluded", query.target)
        if text in _AFTER_FROM:
            query.in_from = False
        elif text in _STATEMENTS and script.texts[at + 1] != b"(":
            self._levels[-1] = (around, around)
        if text in (b"call", b"exec", b"execute"):
            return self._call(at + 1)
        return at + 1

    def _call(self, at: int) -> int:
        script = self._script
        at = script.skip(at, (b"function", b"procedure"))
        at += 2 * (script.texts[at].startswith(b"@") and script.texts[at + 1] == b"=")
        name = script.name(at)
        if name is None or name.key in self.locals:
            return at
        script.use_routine(name, self.owner)
        return name.end

    def _written(self, at: int, query: Query) -> int:
        """Take the table that a statement changes."""
        script = self._script
        start, at = at, script.skip(at, (b"or", b"replace", b"ignore", b"into", b"from", b"only"))
        name = script.name(at)
        if name is None:
            return at
        is_bare = script.texts[name.end] in (b"set", b"from") and at == start
        if is_bare:
            self._targets.append((query, name))
            return name.end
        query.target = b"" if name.key in self.locals else name.key
        at = self._table(name, query)
        if query.verb == b"insert" and script.texts[at] == b"(" and script.is_name(at + 1):
            while script.texts[at] in (b"(", b",") and script.is_name(at + 1):
                if query.target:
                    script.use_column(at + 1, query.target, self.owner)
                at += 2
            at += script.texts[at] == b")"
        return at

    def _source(self, at: int, query: Query) -> int:
        script = self._script
        at = script.skip(at, (b"only", b"lateral"))
        first = script.skip(at, (b"(",))
        if script.is_name(first):
            # Joins in parentheses share their names with the query around them.
            self._levels += [(query, query)] * min(
                first - at, limits.SCOPE_DEPTH - len(self._levels)
            )
            at = first
        if script.texts[at][0] in b"@#":
            return self._alias(at + 1, query, script.texts[at], b"")
        name = script.name(at)
        if name is None:
            return at
        if script.texts[name.end] == b"(" and script.texts[name.end + 1] != b"nolock":
            query.tables[b""] = b""  # A function's rows.
            return at
        return self._table(name, query)

    def _table(self, name: Name, query: Query) -> int:
        own = name.key.rpartition(b".")[2]
        table = b"" if name.key in self.locals else name.key
        if table:
            self._script.use_table(name, self.owner)
        return self._alias(name.end, query, own, table)

    def _add_table(self, query: Query, name: Name, alias: bytes) -> None:
        query.tables[alias] = b"" if name.key in self.locals else name.key
        if query.tables[alias]:
            self._script.use_table(name, self.owner)

    def _alias(self, at: int, query: Query, alias: bytes, table: bytes) -> int:
        script = self._script
        at += 4 * (script.texts[at : at + 4 : 3] == [b"with", b")"])  # A hint.
        at += script.texts[at] == b"as"
        if script.is_name(at) and script.texts[at] != b"output":
            alias, at = script.key(at).lower(), at + 1
        if len(query.tables) < _MOST_TABLES:
            query.tables[alias.lower()] = table
        return at

    def _name(self, at: int, name: Name, query: Query) -> None:
        script = self._script
        before, after = script.texts[at - 1], script.texts[name.end]
        if self._is_common_table(at, name):
            self.locals.add(name.key)
        elif before == b"::":
            script.use_type(name, self.owner)
        elif before in _NOT_BEFORE_COLUMNS or after == b".":
            return
        elif after == b"(":
            script.use_routine(name, self.owner)
        elif name.last > at:
            self._columns.append((query, script.key(name.last - 2).lower(), name.last))
        elif name.key not in self.locals and not (before == b")" or script.is_name(at - 1)):
            self._columns.append((query, None, at))

    def _is_common_table(self, at: int, name: Name) -> bool:
        texts, end = self._script.texts, name.end
        if texts[at - 1] not in (b"with", b"recursive", b","):
            return False
        while (
            texts[end] in (b"(", b",") and self._script.is_name(end + 1) and texts[name.end] == b"("
        ):
            end += 2
        end += end > name.end
        return texts[end] == b"as" and texts[end + 1] in (b"(", b"materialized", b"not")


def _tables_for(start: Query, alias: bytes | None) -> bytes:
    """The table behind an alias, or all that a bare column may be of, innermost first."""
    found: dict[bytes, None] = {}
    query: Query | None = start
    for _ in range(_MOST_QUERIES):
        if query is None or len(found) >= _MOST_TABLES:
            break
        if alias is None:
            for name, table in query.tables.items():
                if name not in (b"new", b"old"):
                    found[table] = None
            # A subquery's columns are not known, and may hide those of the queries around.
            if b"" in found:
                break
        elif alias in query.tables:
            return query.tables[alias]
        query = query.outer
    return b"\n".join(filter(None, found))
