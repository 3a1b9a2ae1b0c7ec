"""Read JSON as `tsconfig.json` and `package.json` are really written."""

import re
from collections.abc import Iterable

from msgspec import DecodeError, json

_STRING = rb'("(?:[^"\\\n]|\\.)*+")'
_REMARK = rb"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_COMMENT = _STRING + _REMARK
_TRAILING_COMMA = _STRING + rb"|,(?=\s*[\]}])"


def parse_object(content: bytes) -> dict[str, object]:
    """The file's top-level object, despite comments and trailing commas; empty if it is broken."""
    for extra in (_COMMENT, _TRAILING_COMMA, None):
        try:
            return table(json.decode(content))
        except (DecodeError, RecursionError):
            if extra is not None:
                content = re.sub(extra, rb"\1", content)
    return {}


def without_comments(code: bytes) -> str:
    quoted = rb"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?)"""
    return re.sub(quoted + _REMARK, rb"\1", code).decode("utf-8", "replace")


def table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def strings(value: object) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]


def best_pattern(patterns: Iterable[str], text: str) -> tuple[str, str] | None:
    """The exact pattern, or else the one with the longest prefix, and what its `*` stands for."""
    best, longest = None, -1
    for pattern in patterns:
        if pattern == text:
            return pattern, ""
        prefix, star, suffix = pattern.partition("*")
        rest = text[len(prefix) :]
        if star and len(prefix) > longest and text.startswith(prefix) and rest.endswith(suffix):
            best, longest = (pattern, rest.removesuffix(suffix)), len(prefix)
    return best
