"""Add lines to the end of a file so that cutting them out gives back its bytes.

Nothing is remembered: a file that existed, even an empty one, gets a line break before our lines,
and one that we make does not. A file's text is None when there is no file.
"""

import re


class UnreadableError(Exception):
    """A file cannot be changed safely. The message gives the cause and the next step."""


def newline_of(text: str) -> str:
    return "\r\n" if re.match(r"[^\n]*\r\n", text) else "\n"


def appended(text: str | None, lines: str, head: str = "") -> str:
    if text is None:
        return head + lines
    return text + f"\n{lines}".replace("\n", newline_of(text))


def cut(text: str, start: int, end: int, kept: str = "", head: str = "") -> str | None:
    """Undo `appended`. What the user has written among our lines is `kept`."""
    before, after = text[:start], kept + text[end:]
    if not after and before.replace("\r\n", "\n") == head:
        return None
    shorter = before.removesuffix(newline_of(text[start:end]))
    # The break stays if the user's lines before and after would run together without it.
    return (before if after and shorter and not shorter.endswith("\n") else shorter) + after
