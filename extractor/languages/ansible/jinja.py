"""The variables that a Jinja template or expression reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

_OPENER = re.compile(r"\{%[-+]?\s*+raw\s*+-?%\}|\{[{%#]")
_CLOSERS = {"{{": "}}", "{%": "%}", "{#": "#}"}
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|\w++|[=!<>]=|\S""")
_KEYWORDS_TEXT = (
    "and or not in is if else elif endif for endfor set endset true false none True False None"
    " macro endmacro endblock include import from as with endwith without context extends endfilter"
    " call endcall do recursive endraw yes no loop item"
)
_KEYWORDS = frozenset(_KEYWORDS_TEXT.split())
# After these, a name is an attribute, a filter, a test or a block.
_NOT_BEFORE_VARIABLES = (".", "|", "is", "filter", "block")


def in_template(text: str, bound: set[str]) -> Iterator[tuple[str, int]]:
    """Each variable, and its offset. Names that the template binds are added to `bound`."""
    at = 0
    while opener := _OPENER.search(text, at):
        closer = _CLOSERS.get(opener[0], "endraw")
        at = text.find(closer, opener.end())
        if at < 0:
            return
        if closer in ("}}", "%}"):
            yield from in_expression(text, bound, opener.end(), at)


def in_expression(text: str, bound: set[str], start: int, end: int) -> Iterator[tuple[str, int]]:
    tokens = list(_TOKEN.finditer(text, start, end))
    words = ["", "", *(token[0] for token in tokens), ""]
    binds = False
    for at, token in enumerate(tokens):
        earlier, before, word, after = words[at : at + 4]
        if word in ("for", "set", "macro", "as", "in", "=") and before != ".":
            binds = word not in ("in", "=")
        elif not word.isidentifier() or word in _KEYWORDS:
            continue
        elif binds:
            bound.add(word)
        elif not (
            word in bound
            or before in _NOT_BEFORE_VARIABLES
            or (earlier, before) == ("is", "not")
            or after in ("(", "=")
        ):
            yield word, token.start()
