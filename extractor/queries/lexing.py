"""Find a name in a file's text, and tell code from strings and comments.

Facts hold lines but no columns, and to parse every file again would take seconds.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache

from msgspec import Struct


class Context(StrEnum):
    CODE = "code"
    STRING = "string"
    COMMENT = "comment"
    DOC = "doc"


class Word(Struct, frozen=True, gc=False):
    """One place where the name stands alone, with the rest of its line on either side."""

    line: int
    offset: int
    context: Context
    before: str
    after: str

    @property
    def column(self) -> int:
        return len(self.before) + 1


_HASH, _SLASHES, _DASHES = r"#[^\n]*+\n", r"//[^\n]*+\n", r"--[^\n]*+\n"
_BLOCK, _MARKUP = r"/\*.*?\*/", r"<!--.*?-->"
_DOUBLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\\n]++|\\.)*+"'
_SINGLE = _DOUBLE.replace('"', "'")
_CHARACTER, _BACKTICKS = r"'(?:[^'\\\n]|\\[^'\n]*+|\\')'", r"`(?:[^`\\]++|\\.)*+`"

# By the language's folder: its comments, and its strings.
_LIKE_C = ((_SLASHES, _BLOCK), (_DOUBLE, _CHARACTER))
_SCRIPT = ((_HASH,), (_DOUBLE, _SINGLE))
_TOKENS = {
    "python": _SCRIPT,
    "ruby": _SCRIPT,
    "ansible": _SCRIPT,
    "openapi": _SCRIPT,
    "graphql": ((_HASH,), (_DOUBLE,)),
    "hcl": ((_HASH, _SLASHES, _BLOCK), (_DOUBLE,)),
    "php": ((r"#(?!\[)[^\n]*+\n", _SLASHES, _BLOCK), (_DOUBLE, _SINGLE)),
    "javascript": ((_SLASHES, _BLOCK, _MARKUP), (_DOUBLE, _SINGLE, _BACKTICKS)),
    "go": ((_SLASHES, _BLOCK), (_DOUBLE, _CHARACTER, r"`[^`]*+`")),
    "dart": ((_SLASHES, _BLOCK), (_DOUBLE, _SINGLE)),
    "sql": ((_DASHES, _BLOCK), (r"'[^']*+'",)),
}


@cache
def _patterns(folder: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One that passes over code and whole tokens, and one for a comment (group 1) or a string."""
    comments, strings = ("|".join(part) for part in _TOKENS.get(folder, _LIKE_C))
    # A slash or a dash that opens no token stops the first too, and is then stepped over.
    starts = "".join(
        it for it in "\"'`#/<-" if re.search(f"(?:^|\\|){it}", f"{comments}|{strings}")
    )
    return (
        re.compile(f"(?:[^{starts}]++|{comments}|{strings})*+", re.DOTALL),
        re.compile(f"({comments})|{strings}", re.DOTALL),
    )


def find_words(text: str, name: str, folder: str | None) -> Iterator[Word]:
    """Each place in a text that ends in a newline. Without a language's folder, it is all prose."""
    escaped = re.escape(name)
    # With the name first, the search skips to it. A leading test would be tried at each character.
    pattern = re.compile(rf"{escaped}(?!\w)(?<!\w{escaped})")
    line, counted, lexed, context = 1, 0, 0, Context.DOC
    for match in pattern.finditer(text):
        start, end = match.span()
        line += text.count("\n", counted, start)
        counted = start
        if folder and start >= lexed:
            context, lexed = _context(text, lexed, start, folder)
        before = text[text.rfind("\n", 0, start) + 1 : start]
        yield Word(line, start, context, before, text[end : text.index("\n", end)])


def _context(text: str, at: int, place: int, folder: str) -> tuple[Context, int]:
    """What `place` is in, given that `at` is in code, and where code is next known to be."""
    passing, token = _patterns(folder)
    while (passed := passing.match(text, at, place)) and (at := passed.end()) < place:
        found = token.match(text, at)
        at = found.end() if found else at + 1
        if found and at > place:
            return Context.COMMENT if found[1] else Context.STRING, at
    return Context.CODE, place
