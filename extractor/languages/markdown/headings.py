"""A heading's text, and the anchor that GitHub gives it."""

from __future__ import annotations

import re
from unicodedata import category

_EXPLICIT = re.compile(r"\{(?:/\*)?:? *+#([^\s{}*]++)[^{}]*+\}$")
_MARKUP = re.compile(
    r"(?P<ticks>(?<!`)`++)(?P<code>[^`]++)(?P=ticks)|\\(?P<escaped>[^\w\s]|_)"
    r"|!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
    r"|\[(?=(?:[^\[\]]|\[[^\[\]]*+\])*+\][(\[])|\]\([^()]*+\)|\]\[[^\[\]]*+\]"
    r"|</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>|<!--[^<>]*+>"
    r"|(?<![\w*])(?P<mark>\*{1,3}+|_{1,3}+)(?P<stressed>[^\s*_][^*_]*+)(?P=mark)(?!\w)"
)
_MAY_HOLD_MARKUP = re.compile(r"[`\\\[<*_&]")
_DROPPED = re.compile(r"[^\w -]")


def split_heading(written: str) -> tuple[str, str | None]:
    """The text as it is shown, and the id that `{#id}` gives it."""
    bare = written.rstrip("#")
    if not bare or bare[-1] in " \t":
        written = bare.rstrip()
    explicit = _EXPLICIT.search(written) if written.endswith("}") else None
    if explicit:
        written = written[: explicit.start()]
    if _MAY_HOLD_MARKUP.search(written):
        written = _MARKUP.sub(_shown, written)
        if "&" in written:
            from html import unescape

            written = unescape(written)
    return written.strip(), explicit[1] if explicit else None


def _shown(markup: re.Match[str]) -> str:
    return markup["code"] or markup["escaped"] or (markup["stressed"] or "").replace("`", "")


def slug_of(text: str) -> str:
    return _DROPPED.sub("" if text.isascii() else _marks, text.lower()).replace(" ", "-")


def _marks(found: re.Match[str]) -> str:
    """Combining marks belong to their letters, though Python's word class leaves them out."""
    return found[0] if category(found[0])[0] == "M" else ""
