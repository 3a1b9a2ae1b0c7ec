"""Bring a file's bytes to UTF-8 with plain line ends, whatever it was saved as."""

import codecs
import re

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFFED_BYTES = 8000
_DECLARATION = rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)"
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def to_utf8(content: bytes) -> bytes | None:
    """Return clean UTF-8, or None for a binary file."""
    wide = _wide_encoding(content)
    if wide:
        content = content.decode(wide, "replace").encode()
    # A stray NUL turns up in string literals. A binary file has many.
    allowed = 1 + min(len(content), _SNIFFED_BYTES) // 500
    if 0 in content and content.count(0, 0, _SNIFFED_BYTES) > allowed:
        return None
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content.isascii():
        try:
            content.decode()
        except UnicodeDecodeError:
            content = _from_legacy(content)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.replace(b"\0", b" ")


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:200]
    if 0 not in head:
        return None
    # Without a mark, UTF-16 source shows as a NUL in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if even == 0 and odd * 3 > len(head):
        return "utf-16-le"
    if odd == 0 and even * 3 > len(head):
        return "utf-16-be"
    return None


def _from_legacy(content: bytes) -> bytes:
    declared = re.match(_DECLARATION, content[:500])
    if declared:
        try:
            return content.decode(declared[1].decode()).encode()
        except (LookupError, ValueError):
            pass  # A wrong declaration is no worse than none.
    # Valid sequences keep their meaning, and each other byte is read as Latin-1.
    return content.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES).encode()
