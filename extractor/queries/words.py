"""A file's text, and the keys of its words for the postings."""

from __future__ import annotations

import re
from collections.abc import Iterable

from thrice.extractor.model import limits
from thrice.extractor.queries.postings import key_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.files import read_bytes

# It puts letters in lower case, and a space for all that is no part of a word.
_WORDS_APART = re.sub(rb"\W", b" ", bytes(range(256))).lower()
_PIECE_BYTES = 1 << 20


def content_of(root: bytes, path: str, *, is_source: bool) -> bytes:
    """As UTF-8. A file that is binary, too large or unreadable has none."""
    most = limits.SEARCHED_BYTES if is_source else limits.SOURCE_BYTES
    try:
        return to_utf8(read_bytes(root, path, most) or b"") or b""
    except OSError:
        return b""


def words_in(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_APART).split()


def keys_in(text: bytes) -> Iterable[int]:
    content, words, start = text.translate(_WORDS_APART), set[bytes](), 0
    while start < len(content):
        end = content.find(b" ", start + _PIECE_BYTES) + 1 or len(content)
        words.update(content[start:end].split())
        start = end
    return map(key_of, words)
