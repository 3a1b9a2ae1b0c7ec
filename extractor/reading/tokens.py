"""A cursor over the tokens of a format that is read without a grammar."""

from __future__ import annotations

import re

from thrice.extractor.reading.outline import Outline

_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


class Tokens:
    """The first group of each match is a token. Past the last one, every token is empty."""

    def __init__(self, pattern: re.Pattern[bytes], source: bytes, outline: Outline) -> None:
        found = [(it[1], it.start(1)) for it in pattern.finditer(source) if it[1]]
        self._texts = [text for text, _ in found]
        self._offsets = [offset for _, offset in found] or [0]
        self._outline = outline
        self.at = 0

    def peek(self, ahead: int = 0) -> bytes:
        at = self.at + ahead
        return self._texts[at] if at < len(self._texts) else b""

    def take(self) -> bytes:
        at = self.at
        self.at += 1
        return self._texts[at] if at < len(self._texts) else b""

    def accept(self, text: bytes) -> bool:
        is_next = self.peek() == text
        self.at += is_next
        return is_next

    def line(self) -> int:
        """The line of the token that was taken last."""
        return self._outline.line(self._offset())

    def reject(self) -> None:
        """Note a syntax error at the token that was taken last."""
        self._outline.syntax_error(self._offset())

    def group(self) -> list[bytes]:
        """Take a bracket and all up to its partner, or nothing if no bracket is next."""
        start, opener = self.at, self.peek()
        closer, depth = _CLOSERS.get(opener), 0
        while closer:
            text = self.take()
            depth += (text == opener) - (text == closer)
            if not text:
                self.reject()
            if not text or not depth:
                break
        return self._texts[start : self.at]

    def _offset(self) -> int:
        return self._offsets[min(self.at, len(self._offsets)) - 1]


def is_name(token: bytes) -> bool:
    return token[:1].isalpha() or token[:1] == b"_"
