"""Bring a file's bytes to UTF-8 with plain line ends, whatever it was saved as."""

from contextlib import suppress
from io import BytesIO

_SNIFFED_BYTES = 8000
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def decode(content: bytes, errors: str = "strict") -> str:
    """JSON's rule tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte-order mark."""
    return content.decode(_encoding_of(content), errors)


def _encoding_of(content: bytes) -> str:
    # Most runs after an edit meet only ASCII, and are spared this import.
    from json import detect_encoding

    return detect_encoding(content)


def to_utf8(content: bytes) -> bytes | None:
    """Return clean UTF-8, or None for a binary file."""
    if 0 in content:
        # A stray NUL turns up in string literals. A binary file has many.
        head = _decode_source(content[:_SNIFFED_BYTES])
        if head.count("\0") > 1 + len(head) // 500:
            return None
    if 0 in content or not content.isascii():
        content = _decode_source(content).encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\0", b" ")


def _decode_source(content: bytes) -> str:
    """A file that is not Unicode goes by its `coding` comment, or has stray bytes of Latin-1.

    A statistical detector would garble every other name in a UTF-8 file with one stray byte.
    """
    with suppress(UnicodeDecodeError):
        return decode(content)
    if not _encoding_of(content).startswith("utf-8"):
        # What is not valid in UTF-16 or UTF-32 counts as a sign of a binary file.
        return decode(content, "replace").replace("\ufffd", "\0")
    import tokenize

    with suppress(SyntaxError, LookupError, ValueError):
        head = BytesIO(content[:500].decode("ascii", "ignore").encode())
        return content.decode(tokenize.detect_encoding(head.readline)[0])
    return decode(content, "surrogateescape").translate(_AS_LATIN_1)
