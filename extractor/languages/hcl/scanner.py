"""Split HCL into tokens, going into the interpolations of strings and heredocs."""

from __future__ import annotations

import re

from msgspec import Struct

_CODE = re.compile(
    rb"(?:#|//)[^\n]*+|/\*.*?(?:\*/|\Z)|<<-?(?P<heredoc>[\w-]++)[ \t]*+(?=\n)"
    rb'|(?P<token>"(?:[^"\\\n$%]++|\\[^\n]|\$\$\{|%%\{|[$%](?!\{))*+"|[\w\x80-\xff][\w\x80-\xff-]*+'
    rb"|[=!<>]=|=>|\.\.\.|[^ \t])",
    re.S,
)
_IN_STRING = re.compile(rb'\\[^\n]|\$\$\{|%%\{|(?P<open>[$%]\{)|(?P<end>"|(?=\n))')
_IN_HEREDOC = re.compile(rb"\$\$\{|%%\{|(?P<open>[$%]\{)|\n[ \t]*+(?P<end>[\w-]++)[ \t]*+(?=\n|\Z)")
_QUOTE = b'"'


class Scanned(Struct, frozen=True):
    """A plain string is one token. Of any other, only the interpolations show, in parentheses."""

    texts: list[bytes]
    offsets: list[int]


def scan(source: bytes) -> Scanned:
    texts: list[bytes] = []
    offsets: list[int] = []
    # For each open brace, what ends the template that it interrupts, if it does.
    braces: list[bytes] = []
    template, at = b"", 0
    while True:
        pattern = _IN_STRING if template == _QUOTE else _IN_HEREDOC if template else _CODE
        found = pattern.search(source, at)
        if found is None:
            return Scanned(texts, offsets)
        kind, at, text = found.lastgroup, found.end(), b""
        if kind == "token":
            text = found[kind]
            if text == _QUOTE:
                template, text = _QUOTE, b"("
            elif text == b"{":
                braces.append(b"")
            elif text == b"}" and braces and (template := braces.pop()):
                text = b")"
        elif kind == "heredoc":
            template, text = found[kind], b"("
        elif kind == "open":
            braces.append(template)
            template, text = b"", b"("
        elif kind == "end" and template in (_QUOTE, found[kind]):
            template, text = b"", b")"
        if text:
            texts.append(text)
            offsets.append(found.start())
