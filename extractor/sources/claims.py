"""Let languages pick among the files that no suffix names, such as YAML, by what they hold."""

from __future__ import annotations

import os

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language, all_languages
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.files import read_bytes

_HEAD_BYTES = 4096


class Unclaimed:
    """The files on offer. Most are turned down on their first lines, so those are read alone."""

    def __init__(self, root: bytes, paths: list[str]) -> None:
        self.paths = dict.fromkeys(paths)
        # Those that a language has looked into.
        self.opened: dict[str, None] = {}
        self._root = root
        self._openings: dict[str, bytes] = {}

    def opening(self, path: str) -> bytes:
        """The start of the first line that is no comment, YAML marker or lone brace."""
        if path not in self._openings:
            self._openings[path] = _first_line(self._head(path))
        return self._openings[path]

    def text(self, path: str) -> bytes:
        """The whole file as UTF-8; empty if it is too large, binary or unreadable."""
        self.opened[path] = None
        try:
            return to_utf8(read_bytes(self._root, path, limits.SOURCE_BYTES) or b"") or b""
        except OSError:
            return b""

    def _head(self, path: str) -> bytes:
        self.opened[path] = None
        try:
            descriptor = os.open(self._root + b"/" + path.encode(), os.O_RDONLY)
            try:
                head = os.read(descriptor, _HEAD_BYTES)
            finally:
                os.close(descriptor)
        except OSError:
            return b""
        return to_utf8(head) or b""


def _first_line(head: bytes) -> bytes:
    start, head = 0, head + b"\n"
    while (end := head.find(b"\n", start)) >= 0:
        line = head[start:end].lstrip(b" \t{")
        if line and not line.startswith((b"#", b"---", b"%")):
            return line[:80]
        start = end + 1
    return b""


def claim_files(unclaimed: Unclaimed) -> dict[str, Language]:
    claimed: dict[str, Language] = {}
    for language in all_languages():
        if language.claimed_by:
            claimed = language.module(language.claimed_by).claim(unclaimed) | claimed
    return dict(sorted(claimed.items()))
