"""Read a SQL script a statement at a time. What it does not know, it passes over.

The note under the key of a table or view lists the tables whose columns it has too: the one that it
was renamed from, or those that it selects `*` from.
"""

from __future__ import annotations

from thrice.extractor.languages.sql.queries import Queries, Query
from thrice.extractor.languages.sql.scanner import BATCH, BODY, STRING
from thrice.extractor.languages.sql.script import Name, Script
from thrice.extractor.languages.sql.tables import read_changes, read_columns, rename_table
from thrice.extractor.languages.sql.views import define_results
from thrice.extractor.model.language import Language
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import AS_VALUE, Reading

_KINDS = {
    b"table": "table",
    b"view": "view",
    b"function": "function",
    b"procedure": "procedure",
    b"proc": "procedure",
    b"trigger": "trigger",
    b"type": "type",
    b"domain": "type",
    b"index": "index",
}
_ROUTINES = ("function", "procedure", "trigger")
_PASSED = (b"if", b"not", b"exists", b"only", b"concurrently")
_STRUCTURE = frozenset(
    (
        b";",
        BATCH,
        BODY,
        *b"create alter drop truncate rename begin case end declare grant revoke".split(),
    )
)
_AFTER_HEADER = (
    b";",
    BATCH,
    BODY,
    *b"begin create return execute when select insert update delete".split(),
)
_BEFORE_EVENTS = (b"after", b"for", b"of", b",", b"with")
# How many words may stand between CREATE and what it makes, as in `OR REPLACE TEMP`.
_MODIFIERS = 14


def read(source: bytes, language: Language) -> Reading:
    return _Reader(Script(source)).read()


class _Reader:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._queries = Queries(script)
        self._in_body = False
        self._in_routine = False
        # SQL Server's routines last to the end of the batch, semicolons or not.
        self._fills_batch = False
        self._blocks = 0

    def read(self) -> Reading:
        script, at = self._script, 0
        texts, step = script.texts, self._queries.step
        while at < script.size:
            at = self._structure(at) if texts[at] in _STRUCTURE else step(at)
        self._queries.finish()
        return script.finish()

    def _structure(self, at: int) -> int:
        texts = self._script.texts
        text = texts[at]
        if text in (b";", BATCH, BODY):
            self._in_body ^= text == BODY
            goes_on = self._in_body or self._fills_batch or (self._in_routine and self._blocks > 0)
            self._end_statement(ends_routine=text == BATCH or not goes_on)
        elif text in (b"begin", b"case"):
            self._blocks += texts[at - 1] != b"end"
            return self._queries.step(at)
        elif text == b"end":
            self._blocks -= texts[at + 1] not in (b"if", b"loop", b"while", b"repeat")
        elif text == b"declare":
            self._declare(at + 1)
        elif text in (b"grant", b"revoke"):
            while texts[at + 1] not in (b";", BATCH, BODY, b"to", b"from"):
                at += 1
            return at + 1 + (texts[at + 1] == b"from")
        else:
            return self._definition(at)
        return at + 1

    def _end_statement(self, *, ends_routine: bool) -> None:
        queries = self._queries
        queries.finish()
        if ends_routine:
            queries.owner, queries.locals, queries.base = None, set(), Query(None)
            self._in_routine, self._fills_batch, self._blocks = False, False, 0
            queries.finish()
        elif not self._in_routine:
            queries.base = Query(None)
            queries.finish()

    def _declare(self, at: int) -> None:
        """Note variables: one in MySQL, and in PostgreSQL one after each semicolon up to BEGIN."""
        script, texts = self._script, self._script.texts
        while script.is_name(at):
            self._queries.locals.add(script.key(at))
            while texts[at] not in (b";", b"declare"):
                at += 1
            if not self._in_body:
                return
            at += texts[at] == b";"

    def _definition(self, start: int) -> int:
        script, texts = self._script, self._script.texts
        verb, at = texts[start], start + 1
        while (
            texts[at] not in _KINDS
            and texts[at] not in (b";", b"(", b"on")
            and at < start + _MODIFIERS
        ):
            if verb != b"create" and texts[at] not in (b"materialized", b"foreign"):
                break
            at += 1
        kind = _KINDS.get(texts[at], "table" if verb == b"truncate" else "")
        if not kind:
            return start + 1
        at = script.skip(at + (texts[at] in _KINDS), _PASSED)
        name = script.name(at)
        makes = verb == b"create" or (verb == b"alter" and self._restates(kind, name))
        is_nested = self._in_body or (self._in_routine and not (makes and kind in _ROUTINES))
        self._end_statement(ends_routine=not is_nested)
        if kind == "index":
            return self._on_table(name.end if name else at, is_index=verb == b"create")
        if name is None:
            return at
        return self._create(kind, name) if makes else self._change(verb, kind, name)

    def _restates(self, kind: str, name: Name | None) -> bool:
        """Whether ALTER gives a whole new definition, as it does in SQL Server."""
        after = self._script.texts[name.end : name.end + 2] if name else []
        return kind in (*_ROUTINES, "view") and any(it == b"as" or it[:1] == b"@" for it in after)

    def _create(self, kind: str, name: Name) -> int:
        script, queries, at = self._script, self._queries, name.end
        suffix = b"()" if kind in ("function", "procedure") else b"!" * (kind == "trigger")
        entry = script.define(name.last, kind, name.key + suffix)
        if queries.owner is None:
            queries.owner = entry
        if kind in ("table", "type"):
            if script.texts[at] == b"as" and script.texts[at + 1] in (b"table", b"("):
                at += (1 + (script.texts[at + 1] == b"table")) * (kind == "type")
            if script.texts[at] == b"(":
                at = read_columns(script, at, name, entry)
            elif kind == "table" and script.texts[at] == b"as":
                self._results(at, entry)
            if queries.owner is entry and script.texts[at] != b"as":
                queries.owner = None
        elif kind == "view" and script.texts[at] == b"(":
            return read_columns(script, at, name, entry)
        elif kind == "view":
            self._results(at, entry)
        elif kind in _ROUTINES and not self._in_body:
            self._in_routine = True
            return self._header(self._on_table(at, is_index=False) if kind == "trigger" else at)
        return at

    def _results(self, at: int, holder: Entry) -> None:
        define_results(self._script, at, holder)
        self._queries.result = holder

    def _header(self, at: int) -> int:
        """Take a routine's parameters and options, up to its body."""
        script, texts, depth = self._script, self._script.texts, 0
        while texts[at] not in _AFTER_HEADER or texts[at - 1] in _BEFORE_EVENTS:
            if at >= script.size:
                break
            if (
                texts[at] == b"as"
                and not depth
                and texts[at - 1][:1] != b"@"
                and texts[at - 1] != b"execute"
            ):
                self._fills_batch = texts[at + 1] not in (BODY, STRING)
                return at + 1
            depth += (texts[at] == b"(") - (texts[at] == b")")
            name = script.name(at)
            if name and texts[at - 1] in (b"(", b",", b"in", b"out", b"inout"):
                self._queries.locals.add(name.key)
            elif name and (
                texts[at - 1] in (b"setof", b"returns") or texts[at - 1][:1] == b"@" or depth
            ):
                script.use_type(name, self._queries.owner)
            at = name.end if name else at + 1
        return at

    def _on_table(self, at: int, *, is_index: bool) -> int:
        """Take the table of an index or a trigger, whose columns can be named from here on."""
        script, texts, start = self._script, self._script.texts, at
        while texts[at] != b"on":
            is_other = not self._in_routine and at > start
            if texts[at] in (b";", BATCH, b"create", b"drop", b"alter") or is_other:
                return start
            at += 1
        name = script.name(script.skip(at + 1, (b"only",)))
        if name is None:
            return at
        script.use_table(name, self._queries.owner)
        if is_index and not self._in_routine:
            self._queries.base.tables[name.key] = name.key
        elif not is_index:
            self._queries.base.tables |= dict.fromkeys((b"new", b"old"), name.key)
            self._queries.locals |= {b"inserted", b"deleted"}
        return name.end + 2 * (texts[name.end] == b"using")

    def _change(self, verb: bytes, kind: str, name: Name) -> int:
        script, owner = self._script, self._queries.owner
        if kind == "trigger":
            return self._on_table(name.end, is_index=False)
        is_certain = b"exists" not in script.texts[max(name.last - 3, 0) : name.last]
        following: Name | None = name
        while following:
            name = following
            is_routine = kind in _ROUTINES
            if is_routine:
                script.use_routine(name, owner, AS_VALUE)
            else:
                (script.use_type if kind == "type" else script.use_table)(name, owner)
            if verb == b"drop" and is_certain:
                script.remove(name.key + b"()" * is_routine, name.last)
            following = script.name(name.end + 1) if script.texts[name.end] == b"," else None
        if verb == b"rename" and script.texts[name.end] == b"to":
            rename_table(script, name, name.end + 1)
        elif verb == b"alter" and kind in ("table", "view"):
            return read_changes(script, name.end, name, owner)
        return name.end
