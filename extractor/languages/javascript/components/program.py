"""Build one program from a component's scripts and template, and read it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from thrice.extractor.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from thrice.extractor.reading.embedded import Piece, read_pieces
from thrice.extractor.reading.records import Reading
from thrice.extractor.reading.syntax import Syntax

# The template is the body of this loop, so that a hook is called as its scope opens.
TEMPLATE = b"for(const $event of $template){"

_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_GRAMMARS = {b"ts": TYPESCRIPT, b"typescript": TYPESCRIPT, b"tsx": TSX}


class Program:
    """The pieces of code in a component, with a scope for each block of its template."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._language = JAVASCRIPT
        self._scripts: list[Piece] = []
        self._template: list[Piece] = []
        # Each open element or block, and how many scopes it opened.
        self._open: list[tuple[bytes, int]] = []
        self._open_count: Counter[bytes] = Counter()

    def script(self, start: int, attributes: Mapping[bytes, bytes]) -> int:
        """Take the script whose code begins at `start`, and return where it ends."""
        end = end_of_text(self.source, b"script", start)
        kind = attributes.get(b"type", b"module")
        if kind == b"module" or kind.endswith(b"script"):
            self._language = _GRAMMARS.get(attributes.get(b"lang", b""), self._language)
            if b"src" in attributes:
                self._scripts.append((start, b'import "%b"' % attributes[b"src"]))
            self._scripts.append((start, self.source[start:end]))
        return end

    def statement(self, at: int, text: bytes) -> None:
        self._template.append((at, text))

    def expression(self, at: int, text: bytes) -> None:
        if text.strip():
            # It may end in a comment.
            self.statement(at, b"(%b%b);" % (text, b"\n" if b"//" in text else b""))

    def names(self, at: int, pattern: bytes) -> None:
        """Bind the names of a pattern to values that are not known."""
        if pattern.strip():
            self.statement(at, b"let %b=void 0;" % pattern)

    def loop(self, at: int, aliases: bytes, items_at: int, items: bytes) -> None:
        """Open the scope of `item, index` over `items`."""
        counters: list[bytes] = []
        while (split := aliases.rpartition(b","))[1] and split[2].strip().isalnum():
            aliases, counters = split[0], [*counters, split[2]]
            if len(counters) == 2:
                break
        self.statement(at, b"for(const %b of" % (aliases.strip() or b"[]"))
        self.statement(items_at, b"(%b)){" % items)
        self.names(at, b",".join(counters))

    def open(self, name: bytes, scopes: int, *, is_empty: bool = False) -> None:
        self._open.append((name, scopes))
        self._open_count[name] += 1
        if is_empty or name in _VOID:
            self.close(name)

    def close(self, name: bytes) -> None:
        """End an element, and those in it whose end tags were left out."""
        closed = None
        while self._open_count[name] and closed != name:
            closed, scopes = self._open.pop()
            self._open_count[closed] -= 1
            if scopes:
                self.statement(self._template[-1][0], b"}" * scopes)

    @property
    def depth(self) -> int:
        return len(self._open)

    def read(self, syntax: Syntax) -> Reading:
        while self._open:
            self.close(self._open[-1][0])
        pieces = [(0, b";"), *self._scripts, (0, b";" + TEMPLATE), *self._template, (0, b"}")]
        return read_pieces(self.source, pieces, self._language, syntax)


def end_of_text(source: bytes, tag: bytes, start: int) -> int:
    """Where an element that holds no markup ends."""
    end = source.find(b"</" + tag, start)
    return len(source) if end < 0 else end
