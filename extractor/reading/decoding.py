"""Bring a file's bytes to UTF-8 with plain line ends, whatever it was saved as."""

import codecs
import tokenize
from contextlib import suppress
from io import BytesIO
from json import detect_encoding
from typing import cast

_SNIFFED_BYTES = 8000
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def decode(content: bytes, errors: str = "thrice-legacy") -> str:
    """JSON's rule tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte-order mark."""
    return content.decode(detect_encoding(content), errors)


def to_utf8(content: bytes) -> bytes | None:
    """Return clean UTF-8, or None for a binary file."""
    if 0 in content:
        # A stray NUL turns up in string literals. A binary file has many.
        head = decode(content[:_SNIFFED_BYTES])
        if head.count("\0") > 1 + len(head) // 500:
            return None
    content = decode(content).encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\0", b" ")


def _read_legacy(problem: UnicodeError) -> tuple[str, int]:
    """The rest of a file that is not UTF-8: by its `coding` comment, or stray bytes as Latin-1."""
    error = cast(UnicodeDecodeError, problem)
    if error.encoding != "utf-8":
        return "\0", error.end  # What is no UTF-16 or UTF-32 counts as a sign of a binary file.
    content, rest = error.object, error.object[error.start :]
    with suppress(SyntaxError, LookupError, ValueError):
        head = BytesIO(content[:500].decode("ascii", "ignore").encode())
        return rest.decode(tokenize.detect_encoding(head.readline)[0]), len(content)
    return rest.decode("utf-8", "surrogateescape").translate(_AS_LATIN_1), len(content)


codecs.register_error("thrice-legacy", _read_legacy)
