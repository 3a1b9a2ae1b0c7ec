"""Find a name in a file's text, and tell code from strings and comments.

Facts hold lines but no columns, and to parse every file again would take seconds.
"""

from __future__ import annotations

import re
from collections.abc import Container
from enum import StrEnum
from functools import cache, lru_cache

from msgspec import Struct

from thrice.extractor.model.renaming import Renaming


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


# A minified file is one line, which must not be copied for each word.
_NEAR = 200
# What can put a word in a comment or a string, even on a line that has a fact.
_MAY_OPEN = frozenset("\"'`#*/{<@")


@cache
def _patterns(rules: Renaming) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """For a run of code and whole tokens; a comment (group 1) or a string; and what opens one."""
    comments, strings = "|".join(rules.comments), "|".join(rules.strings)
    # A slash or a dash that opens no token stops the first too, and is then stepped over.
    starts = {it.lstrip("\\")[0] for it in rules.comments + rules.strings}
    openers = re.escape("".join(_MAY_OPEN | (starts - {"-"})))
    return (
        re.compile(f"(?:[^{re.escape(''.join(starts))}]++|{comments}|{strings})*+", re.DOTALL),
        re.compile(f"({comments})|{strings}", re.DOTALL),
        re.compile(f"[{openers}]|--"),
    )


@lru_cache(maxsize=64)
def _name_pattern(name: str, rules: Renaming | None, any_case: bool) -> re.Pattern[str]:
    escaped, rules = re.escape(name), rules or Renaming()
    longer, before = rules.name_goes_on, rules.name_began if name[:1] != "$" else "[$]"
    # With the name first, the search skips to it. A leading test would be tried at each character.
    return re.compile(rf"{escaped}(?!{longer})(?<!{before}{escaped})", re.IGNORECASE * any_case)


def find_words(
    text: str, name: str, rules: Renaming | None, code_lines: Container[int], *, any_case: bool
) -> list[Word]:
    """Each place in a text that ends in a newline. Without a language's rules, it is all prose.

    On a line that is known to hold code, the text above it need not be scanned.
    """
    line, first, last, lexed, context = 0, 0, -1, 0, Context.DOC
    words, may_open = [], _patterns(rules or Renaming())[2]
    for match in _name_pattern(name, rules, any_case).finditer(text):
        start, end = match.span()
        if start > last:
            line += 1 + text.count("\n", last + 1, start)
            first, last = text.rfind("\n", 0, start) + 1, text.index("\n", start)
        before = text[max(first, start - _NEAR) : start]
        if rules and start >= lexed:
            if line in code_lines and not may_open.search(before):
                context, lexed = Context.CODE, start
            else:
                context, lexed = _context(text, lexed, start, rules)
        after = text[end : min(last, end + _NEAR)]
        words.append(Word(line, start, start - first + 1, context, before, after))
    return words


def _context(text: str, at: int, place: int, rules: Renaming) -> tuple[Context, int]:
    """What `place` is in, given that `at` is in code, and where code is next known to be."""
    passing, token, _ = _patterns(rules)
    while (passed := passing.match(text, at, place)) and (at := passed.end()) < place:
        found = token.match(text, at)
        at = found.end() if found else at + 1
        if found and at > place:
            return Context.COMMENT if found[1] else Context.STRING, at
    return Context.CODE, place


def word_at(text: str, offset: int, length: int) -> Word:
    """For a place that is known to be in code."""
    first, last = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    before, after = text[max(first, offset - _NEAR) : offset], text[offset + length : last][:_NEAR]
    return Word(
        text.count("\n", 0, offset) + 1, offset, offset - first + 1, Context.CODE, before, after
    )
