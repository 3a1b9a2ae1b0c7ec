"""Python code in the small form that is cached, and that `machine.py` follows when linking."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "unknown",
    "string",
    "fixed",
    "name",
    "attribute",
    "index",
    "call",
    "keyword",
    "spread",
    "list",
    "dict",
    "joined",
    "operator",
    "if",
    "for",
    "each",
    "assign",
    "return",
    "def",
    "do",
]


class Code(Struct, frozen=True, array_like=True, omit_defaults=True):
    kind: Kind
    text: str = ""
    parts: tuple[Code, ...] = ()
    # What the expression names, if it does not start at a local.
    term: int = 0
    line: int = 0
