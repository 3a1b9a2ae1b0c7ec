"""Read JSON as `tsconfig.json` and `package.json` are really written."""

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec import DecodeError, json

from thrice.extractor.reading.manifests import table

_STRING_OR_COMMENT = (
    rb"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?)"""
    rb"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
)


def parse_object(content: bytes) -> dict[str, object]:
    """The file's top-level object, despite comments and trailing commas; empty if it is broken."""
    with suppress(DecodeError, RecursionError):
        return table(json.decode(content))
    # Most manifests are plain JSON, and should not pay for this import.
    import pyjson5

    with suppress(pyjson5.Json5DecoderException, ValueError):
        return table(pyjson5.decode(content.decode()))
    return {}


def without_comments(code: bytes) -> str:
    return re.sub(_STRING_OR_COMMENT, rb"\1", code).decode()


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
