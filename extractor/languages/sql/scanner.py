"""Split SQL into tokens, by the quoting rules of whichever dialect it is in."""

from __future__ import annotations

import re
from functools import cache

from msgspec import Struct

STRING = b"'"
# Stands for both ends of a routine's body in dollar quotes.
BODY = b"$$"
# Ends a batch: SQL Server's GO, or the delimiter that a MySQL script has chosen.
BATCH = b"\n"

_LETTER = rb"A-Za-z_\x80-\xff"
_ESCAPING_STRING = rb"'(?:[^'\\]++|\\.|'')*+'?"
_MYSQL = re.compile(rb"ENGINE ?=|AUTO_INCREMENT|\nDELIMITER |/\*!\d", re.I)
_COMMENT_MARK = re.compile(rb"/\*|\*/")
# Rows of plain values say nothing, and dumps are made of them.
_VALUE = rb"(?:[-\d.,\s]++|N?%b|NULL|null|true|false)"


class Scanned(Struct, frozen=True):
    # Bare words are in lower case. Quoted names keep their case and their opening quote.
    texts: list[bytes]
    offsets: list[int]
    # Where a comment or a body was left open.
    error_at: int | None


@cache
def _pattern(is_mysql: bool) -> re.Pattern[bytes]:
    string = _ESCAPING_STRING if is_mysql else rb"'(?:[^']++|'')*+'?"
    parts = (
        rb"(?P<string>[Ee]%b|[Nn]?%b)" % (_ESCAPING_STRING, string),
        rb"(?P<word>[%b][\w\x80-\xff]*+(?:\$\w++)*+|[,;.)=*]|::)" % _LETTER,
        rb"(?P<row>\(%b{2,}+\))" % (_VALUE % string),
        rb"--[^\n]*+|\\[^\n]*+|\d[\w.]*+|\$\d++" + (rb"|#[^\n]*+" if is_mysql else b""),
        rb'(?P<quoted>"(?:[^"\n]|"")++"?|`[^`\n]++`|(?<![\w)\]])\[[%b#][^\[\]\n,]*+\])' % _LETTER,
        rb"(?P<comment>/\*)|(?P<dollar>\$\w*+\$)|(?P<sign>[@#:]{1,2}+\w++|.)|\Z",
    )
    return re.compile(rb"\s*+(?:%b)" % b"|".join(parts), re.S)


def scan(source: bytes) -> Scanned:
    return _Scanner(source).scan()


class _Scanner:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._is_mysql = b"`" in source and _MYSQL.search(source) is not None
        self._is_mysql |= (
            source.lstrip().startswith((b"DELIMITER ", b"# ")) or b"\nDELIMITER " in source
        )
        self._comments_nest = not self._is_mysql
        self._texts: list[bytes] = []
        self._offsets: list[int] = []
        self._error_at: int | None = None

    def scan(self) -> Scanned:
        source, at = self._source, 0
        # A body is scanned up to its closing quote, so that nothing in it can reach past that.
        while body := self._stretch(at, len(source), may_hold_bodies=True):
            start, end, at = body
            self._add(BODY, start)
            self._stretch(start, end, may_hold_bodies=False)
            self._add(BODY, end)
        return Scanned(self._texts, self._offsets, self._error_at)

    def _stretch(self, at: int, end: int, *, may_hold_bodies: bool) -> tuple[int, int, int] | None:
        """Scan up to the end or to a body. Return the body's start and end, and what follows it."""
        source, texts, offsets = self._source, self._texts, self._offsets
        while at < end:
            resume = end
            for found in _pattern(self._is_mysql).finditer(source, at, end):
                kind = found.lastgroup
                if kind == "word":
                    text = found[kind].lower()
                    if text in (b"go", b"delimiter", b"stdin"):
                        resume = self._command(text, *found.span(kind), end)
                        break
                    texts.append(text)
                elif kind in ("sign", "quoted"):
                    texts.append(found[kind] if kind == "sign" else _opened(found[kind]))
                elif kind in ("string", "row"):
                    texts += [STRING] if kind == "string" else [b"(", b")"]
                    offsets += [found.start(kind)] * (kind == "row")
                elif kind == "comment":
                    resume = self._after_comment(found.end(), end)
                    break
                elif kind == "dollar":
                    is_body = may_hold_bodies and (
                        texts[-1:] in ([b"as"], [b"do"]) or texts[-3:-1] == [b"do", b"language"]
                    )
                    if self._is_mysql:
                        self._add(BATCH, found.start(kind))
                        continue
                    close = self._find(found[kind], found.end(), end)
                    resume = close + len(found[kind])
                    if is_body:
                        return found.end(), close, resume
                    self._add(STRING, found.start(kind))
                    break
                else:
                    continue
                offsets.append(found.start(kind))
            at = resume
        return None

    def _command(self, word: bytes, start: int, at: int, end: int) -> int:
        """Handle a word that may speak to the client, and return where SQL goes on."""
        source = self._source
        if word == b"stdin" and self._texts[-1:] == [b"from"]:
            self._add(b";", start)
            rows_end = source.find(b"\n\\.", at, end)
            return end if rows_end < 0 else rows_end
        starts_line = not source[max(start - 20, 0) : start].rpartition(b"\n")[2].strip()
        rest = source[at : at + 20].partition(b"\n")[0].strip()
        is_command = (
            not rest.strip(b";") or rest.startswith(b"--")
            if word == b"go"
            else self._is_mysql and len(rest) < 4
        )
        if starts_line and is_command:
            self._add(BATCH, start)
        else:
            self._add(word, start)
        return at

    def _after_comment(self, at: int, end: int) -> int:
        depth = 1
        if self._comments_nest:
            for mark in _COMMENT_MARK.finditer(self._source, at, end):
                depth += 1 if mark[0] == b"/*" else -1
                if not depth:
                    return mark.end()
            # SQLite's and MySQL's comments do not nest. Once that shows, it is not tried again.
            self._comments_nest = False
        return self._find(b"*/", at, end) + 2

    def _find(self, closer: bytes, at: int, end: int) -> int:
        found = self._source.find(closer, at, end)
        if found < 0 and self._error_at is None:
            self._error_at = at
        return end if found < 0 else found

    def _add(self, text: bytes, offset: int) -> None:
        self._texts.append(text)
        self._offsets.append(offset)


def _opened(quoted: bytes) -> bytes:
    return quoted[:-1] if quoted[-1] in b'"`]' else quoted
