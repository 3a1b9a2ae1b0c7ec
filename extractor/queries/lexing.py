"""Find a name in a file's text, and tell code from strings and comments.

Facts hold lines but no columns, and to parse every file again would take seconds.
"""

from __future__ import annotations

import re
from collections.abc import Container
from enum import StrEnum
from functools import cache, lru_cache

from msgspec import Struct


class Context(StrEnum):
    CODE = "code"
    STRING = "string"
    COMMENT = "comment"
    DOC = "doc"


class Word(Struct, frozen=True, gc=False):
    """One place where the name stands alone, with what is near it on either side."""

    line: int
    offset: int
    column: int
    context: Context
    before: str
    after: str


_HASH, _SLASHES, _DASHES = r"#[^\n]*+\n", r"//[^\n]*+\n", r"--[^\n]*+\n"
_BLOCK, _MARKUP = r"/\*.*?\*/", r"<!--.*?-->"
_DOUBLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\\n]++|\\.)*+"'
_SINGLE = _DOUBLE.replace('"', "'")
_CHARACTER, _BACKTICKS = r"'(?:[^'\\\n]|\\[^'\n]*+|\\')'", r"`(?:[^`\\]++|\\.)*+`"
# A minified file is one line, which must not be copied for each word.
_NEAR = 200
# What can put a word in a comment or a string, even on a line that has a fact.
_MAY_OPEN = re.compile(r"""["'`#*/{<@]|--""")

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


@lru_cache(maxsize=64)
def _name_pattern(name: str, folder: str | None, any_case: bool) -> re.Pattern[str]:
    escaped, longer = re.escape(name), r"\w|[?!](?!=)" if folder == "ruby" else r"[\w$]"
    # With the name first, the search skips to it. A leading test would be tried at each character.
    return re.compile(rf"{escaped}(?!{longer})(?<!\w{escaped})", re.IGNORECASE * any_case)


def find_words(
    text: str, name: str, folder: str | None, code_lines: Container[int], *, any_case: bool
) -> list[Word]:
    """Each place in a text that ends in a newline. Without a language's folder, it is all prose.

    Lines that are known to hold code spare the reading of all that is above them.
    """
    line, first, last, lexed, context = 0, 0, -1, 0, Context.DOC
    words = []
    for match in _name_pattern(name, folder, any_case).finditer(text):
        start, end = match.span()
        if start > last:
            line += 1 + text.count("\n", last + 1, start)
            first, last = text.rfind("\n", 0, start) + 1, text.index("\n", start)
        before = text[max(first, start - _NEAR) : start]
        if folder and start >= lexed:
            if line in code_lines and not _MAY_OPEN.search(before):
                context, lexed = Context.CODE, start
            else:
                context, lexed = _context(text, lexed, start, folder)
        after = text[end : min(last, end + _NEAR)]
        words.append(Word(line, start, start - first + 1, context, before, after))
    return words


def _context(text: str, at: int, place: int, folder: str) -> tuple[Context, int]:
    """What `place` is in, given that `at` is in code, and where code is next known to be."""
    passing, token = _patterns(folder)
    while (passed := passing.match(text, at, place)) and (at := passed.end()) < place:
        found = token.match(text, at)
        at = found.end() if found else at + 1
        if found and at > place:
            return Context.COMMENT if found[1] else Context.STRING, at
    return Context.CODE, place
