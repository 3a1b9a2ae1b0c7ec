"""Let the grammar read each branch of an `#if`. By itself it passes over all but the first."""

import re
from itertools import pairwise

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b[^\n]*", re.MULTILINE)
_NO_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\]|\\.)'|(?m:^[ \t]*#[^\n]*)""", re.DOTALL
)


def prepare(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    """Blank each `#else` between branches that can follow each other as they are."""
    if b"#el" not in source:
        return source, []
    copy = bytearray(source)
    groups: list[list[re.Match[bytes]]] = []
    for found in _DIRECTIVE.finditer(source):
        if found[1] == b"if":
            groups.append([])
        if groups:
            groups[-1].append(found)
        if groups and found[1] == b"endif":
            group = groups.pop()
            if all(_is_whole(source[a.end() : b.start()]) for a, b in pairwise(group)):
                for between in group[1:-1]:
                    copy[between.start() : between.end()] = b" " * len(between[0])
    return bytes(copy), []


def _is_whole(branch: bytes) -> bool:
    """Whether it is a run of statements, members or entries."""
    code = _NO_CODE.sub(b"", branch).strip()
    is_balanced = all(code.count(a) == code.count(b) for a, b in (b"()", b"{}", b"[]"))
    is_continued = code.startswith((b"=", b"{", b".", b":", b"?", b"else", b"catch"))
    return is_balanced and not is_continued and code[-1:] in (b"", b";", b"}", b",")
