"""A script's tokens, and how its names become keys.

A key is `[schema.]name`, in lower case but for names in double quotes. A routine's ends in `()`,
and a column's is its table's, a dot and its own. A use is spelled `SORT KEYS \\0 NAME`, where
the keys of a column are those of the tables that may have it.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from thrice.extractor.languages.sql.scanner import scan
from thrice.extractor.languages.sql.words import DEFAULT_SCHEMAS, RESERVED
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import AS_CALLEE, AS_TYPE, AS_VALUE, Reading

# Marks a key that means another file's definition, though this file has one too.
EARLIER = b"<"
_QUOTES = b'"`['
_STARTS = frozenset((*_QUOTES, *b"_abcdefghijklmnopqrstuvwxyz", *range(128, 256)))
# Lets a rule look this far past the last token.
_PADDING = 8


class Name(Struct, frozen=True, gc=False):
    key: bytes
    # The tokens of its last part, and after it.
    last: int
    end: int


class Script:
    def __init__(self, source: bytes) -> None:
        scanned = scan(source)
        self.outline = Outline(source)
        self.outline.syntax_error(scanned.error_at)
        self.size = len(scanned.texts)
        self.texts = scanned.texts + [b";"] * _PADDING
        self._exports: dict[str, int] = {}
        self._uses: list[tuple[bytes, bytes, bytes, int, int, Entry | None]] = []
        self._removed: dict[bytes, int] = {}
        self._source, self._offsets = source, scanned.offsets

    def is_name(self, at: int) -> bool:
        text = self.texts[at]
        return (
            text[0] in _STARTS and text not in RESERVED and (len(text) > 1 or text not in _QUOTES)
        )

    def key(self, at: int) -> bytes:
        text = self.texts[at]
        if text[0] not in _QUOTES:
            return text
        return text[1:].replace(b'""', b'"') if text[0] == _QUOTES[0] else text[1:].lower()

    def name(self, at: int) -> Name | None:
        """The dotted name that starts here."""
        if not self.is_name(at):
            return None
        start = at
        while self.texts[at + 1] == b"." and self.texts[at + 2][0] in _STARTS:
            at += 2
        key = self.key(at)
        if at > start and (schema := self.key(at - 2)).lower() not in DEFAULT_SCHEMAS:
            key = b"%b.%b" % (schema, key)
        return Name(key, at, at + 1)

    def skip(self, at: int, words: Sequence[bytes]) -> int:
        while self.texts[at] in words:
            at += 1
        return at

    def define(self, at: int, kind: str, key: bytes, parent: Entry | None = None) -> Entry:
        text, offset = self.texts[at], self._offsets[at]
        written = text[1:] if text[0] in _QUOTES else self._source[offset : offset + len(text)]
        entry = self.outline.define(written.decode(), kind, self.line(at), parent, key=key.decode())
        self._exports[entry.path] = entry.term
        return entry

    def use_table(self, name: Name, owner: Entry | None) -> None:
        self._uses.append((b"t", name.key, b"", name.last, AS_TYPE, owner))

    def use_type(self, name: Name, owner: Entry | None) -> None:
        self._uses.append((b"y", name.key, b"", name.last, AS_TYPE, owner))

    def use_routine(self, name: Name, owner: Entry | None, role: int = AS_CALLEE) -> None:
        self._uses.append((b"r", name.key + b"()", b"", name.last, role, owner))

    def use_column(
        self, at: int, tables: bytes, owner: Entry | None, *, maybe: bool = False
    ) -> None:
        """`tables` are parted by line ends. With `maybe`, a word that no table has is SQL's own."""
        self._uses.append((b"m" if maybe else b"c", tables, self.key(at), at, AS_VALUE, owner))

    def remove(self, key: bytes, at: int) -> None:
        """Note a DROP or RENAME. Up to it, the name cannot mean what this file defines later."""
        if key.decode() not in self._exports:
            self._removed.setdefault(key, at)

    def line(self, at: int) -> int:
        return self.outline.line(self._offsets[at])

    def finish(self) -> Reading:
        outline = self.outline
        replaced = {key: at for key, at in self._removed.items() if key.decode() in self._exports}
        for sort, keys, column, at, role, owner in self._uses:
            if replaced:
                marked = (EARLIER * (at <= replaced.get(it, -1)) + it for it in keys.split(b"\n"))
                keys = b"\n".join(marked)
            spelled = b"%b%b\0%b" % (sort, keys, column or keys.lstrip(EARLIER))
            outline.use(outline.unbound(spelled), self.line(at), role, owner)
        outline.exports = self._exports
        return outline.finish()
