"""Blank out the stretches of a Markdown file that are not prose, keeping every offset."""

from __future__ import annotations

import re

_FRONT_MATTER = re.compile(rb"\s*+(---|\+\+\+)[ \t]*+\n(?=[\w#\"'-]).*?\n\1[ \t]*+(?=\n|\Z)", re.S)
# Each alternative starts at a line end, which lets the search skip ahead.
_OPENER = re.compile(
    rb"\n(?:(?P<lead>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?)"
    rb"(?:(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)|(?P<comment><!--)|<(?P<tag>script|style)\b)"
    rb"|(?P<indent>[ \t]*+\n)(?=(?:    |\t)[ \t]*+[^\n]))"
)
_OUTDENTED = re.compile(rb"\n(?!    |\t| {0,3}\n)")
# What holds indented prose: a list item, a footnote, an admonition or tab, or an element.
_CONTAINER = re.compile(rb"[ \t]|(?:[-*+:]|\d{1,9}[.)])[ \t]|\[\^|!!!|\?\?\?|===|<")
_BLANKS = bytes(byte if byte == 10 else 32 for byte in range(256))


def prose_of(source: bytes) -> bytes:
    """The text after one more line end, so that every line follows one."""
    front = _FRONT_MATTER.match(source)
    start = front.end() if front else 0
    text = b"\n" + source[:start].translate(_BLANKS) + source[start:] + b"\n"
    parts: list[bytes] = []
    done = at = 0
    while opener := _OPENER.search(text, at):
        end = _end_of(text, opener)
        if end is None:
            at = opener.end() - 1
        else:
            parts += (text[done : opener.start()], text[opener.start() : end].translate(_BLANKS))
            done = at = end
    return b"".join((*parts, text[done:]))


def _end_of(text: bytes, opener: re.Match[bytes]) -> int | None:
    if opener["fence"]:
        return _end_of_fence(text, opener)
    if opener["indent"]:
        before = text[text.rfind(b"\n", 0, opener.start()) + 1 : opener.start()]
        if _CONTAINER.match(before) or (
            not before and opener.start() and _in_container(text, opener)
        ):
            return None
        outdented = _OUTDENTED.search(text, opener.end())
        return outdented.start() if outdented else len(text)
    closer = b"-->" if opener["comment"] else b"</%b>" % opener["tag"]
    end = text.find(closer, opener.end() - 2)
    return len(text) if end < 0 else end + len(closer)


def _in_container(text: bytes, opener: re.Match[bytes]) -> bool:
    """Whether the last line before a run of empty ones can hold indented prose."""
    end = opener.start()
    while end and text[end - 1] == 10:
        end -= 1
    return _CONTAINER.match(text, text.rfind(b"\n", 0, end) + 1, end) is not None


def _end_of_fence(text: bytes, opener: re.Match[bytes]) -> int:
    fence, lead, at = opener["fence"], opener["lead"], opener.end()
    if b">" in lead:
        # A fence in a quotation ends with it.
        while (at := text.find(b"\n", at) + 1) < len(text):
            line = text[at : text.find(b"\n", at)]
            if not line.lstrip().startswith(b">"):
                return at - 1
            if line.lstrip(b" \t>").startswith(fence):
                return at + len(line)
        return len(text)
    while (found := text.find(fence, at)) >= 0:
        start, at = text.rfind(b"\n", 0, found) + 1, text.find(b"\n", found)
        if found - start <= len(lead) + 3 and not text[start:at].strip().strip(fence[:1]):
            return at
    return len(text)
