"""Ruby's routes are programs whose meaning depends on other files, so they are kept as code."""

from __future__ import annotations

from typing import Final, Literal

from msgspec import Struct

# The framework that the notes name. Which one a class belongs to is known only when it is linked.
RACK: Final = "rack"
VERBS: Final = ("get", "post", "put", "patch", "delete", "head", "options")

# What `parts` holds. call: the receiver, a list and the block. block and def: a list of parameters
# and the body. parameter: its default. hash: keys and values in turn. if: a test and two branches.
Kind = Literal[
    "unknown", "nil", "true", "false", "self", "string", "symbol", "regex", "constant", "name",
    "joined", "list", "hash", "splat", "call", "block", "def", "parameter", "assign", "if", "do",
    "leave",
]  # fmt: skip


class Code(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    kind: Kind
    text: str = ""
    parts: tuple[Code, ...] = ()
    line: int = 0
    term: int = 0
