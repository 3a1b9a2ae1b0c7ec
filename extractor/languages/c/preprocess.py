"""Blank out what keeps the grammar from parsing C as it is written. No offset moves.

Comments, the contents of strings, macros' bodies and conditional directives go, and so do macros
that stand where an attribute would. Every branch of a conditional stays, if they can all stand in
a row. Nothing is expanded.
"""

import re

Ranges = list[tuple[int, int]]

TEXT = (
    rb"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|//[^\n]*"
    rb"""|"(?:(?<=R")(\w{0,16})\((?s:.*?)(?:\)\1"|\Z)|[^"\\\n]*(?:\\(?s:.)[^"\\\n]*)*"?)"""
    rb"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
)
_TEXT = re.compile(TEXT)
_DIRECTIVE = re.compile(rb"\n[ \t]*+#[ \t]*(\w*)([^\n]*(?:(?<=\\)\n[^\n]*)*)")
_MACRO_HEAD = re.compile(rb"[ \t]+\w+(?:\([\w\s,.\\]*\))?")
_NAME = re.compile(rb"(?<![\w.':])(?<!->)(?!defined\b)[A-Za-z_]\w*")
_CPLUSPLUS_GUARD = re.compile(rb'\s*(?:extern\s*" "\s*\{|\};?)\s*')

_CAPITALS = rb"_*[A-Z][A-Z0-9_]{2,}+\b"
_ARGUMENTS = rb"(?: *+\((?:[^();{}]++|\([^();{}]*+\))*+\))?"
_ATTRIBUTE = _CAPITALS + _ARGUMENTS
_QUALIFIERS = rb"(?:(?:static|extern|inline|const|virtual|friend|explicit) )*"
_KEYWORD = (
    rb"(?:void|int|char|long|short|unsigned|signed|float|double|bool|struct|enum|union|class|auto"
    rb"|static|extern|inline|typedef|template|namespace|constexpr|explicit|virtual|using)\b"
)
# In each, the first group is to be blanked.
_ATTRIBUTES = [
    re.compile(pattern)
    for pattern in (
        # class EXPORT Name {
        rb"(?:class|struct) (%b)\s+\w+\s*(?:final\b|:[^:]|\{)" % _ATTRIBUTE,
        # API int f(   and   API name_t *f(
        rb"\n *+%b(%b)(?=\s++(?:%b|const \w+[ *&]+\w|[a-zA-Z_][\w:<>]*+[\s*&]++(?!const)\w+ ?\())"
        % (_QUALIFIERS, _ATTRIBUTE, _KEYWORD),
        # int WINAPI f(
        rb"\n *+%b(?!return|else|case|define|new|typedef|static|extern|inline|const|virtual|friend"
        rb"|struct|enum|union)\w++[ *]++(%b)\s+\w+\(" % (_QUALIFIERS, _CAPITALS),
        # f() NORETURN;   and   f() const REQUIRES(lock) {
        rb"\)(?: const| override| noexcept)*\s++(%b%b)(?=\s*(?:[;{]|: \w+\())"
        % (rb"_*[A-Z]+_[A-Z0-9_]+\b", _ARGUMENTS),
        # int count GUARDED_BY(lock);
        rb" (?<!define )((?:[A-Z]+_)*GUARDED_BY%b)" % _ARGUMENTS,
        # A macro on a line of its own, between statements or fields.
        rb"\n[ \t]*+(%b)[ \t]*+(?=\n\s*+[\w}#~]|\s*+\Z)" % _ATTRIBUTE,
        # (WINAPI *callback)(
        rb"\((%b) ?\* ?\w+\)(?=\s*\()" % _CAPITALS,
    )
]
_TRAILING, _GUARDED, _ALONE = _ATTRIBUTES[3:6]
_DEEPEST_CONDITIONAL = 64
_LOOK_BACK = 2000


def prepare(source: bytes) -> tuple[bytes, Ranges]:
    # The added line end lets every pattern start at one, which is much faster to find than `^`.
    text = bytearray(b"\n" + _TEXT.sub(_without_text, source))
    names: Ranges = []
    _directives(text, names)
    for pattern in _ATTRIBUTES:
        if pattern is _GUARDED and b"GUARDED_BY" not in text:
            continue
        for found in pattern.finditer(bytes(text)):
            if _is_an_attribute(text, pattern, found.start(), found.end()):
                names += [it.span() for it in _NAME.finditer(text, *found.span(1))]
                _blank(text, *found.span(1))
    return bytes(text[1:]), [(start - 1, end - 1) for start, end in names]


def _without_text(found: re.Match[bytes]) -> bytes:
    start, end = found.span()
    first = found.string[start : start + 1]
    if first == b"/" or end - start < 2:
        return b" " * (end - start)
    if first == b"'":
        return b"'%b'" % (b"x" * (end - start - 2))
    if found[1] is not None and end - start >= 4:
        return b'"(%b)"' % (b" " * (end - start - 4))
    return b'"%b"' % (b" " * (end - start - 2))


def _blank(text: bytearray, start: int, end: int) -> None:
    text[start:end] = b" " * (end - start)


def _is_an_attribute(text: bytearray, pattern: re.Pattern[bytes], start: int, end: int) -> bool:
    if pattern is _TRAILING:
        # Not the statement of an `if`, nor the operand of a cast.
        back = max(0, start - _LOOK_BACK)
        begins = max(back, *(text.rfind(mark, back, start) for mark in b";{}"))
        statement = bytes(text[begins + 1 : start + 1])
        is_a_head = re.search(rb"[\w*&>]\s*[\s*&:~]\w+\s*\(", statement) is not None
        return is_a_head and not re.search(rb"\b(?:if|else|for|while|return)\b|=", statement)
    if pattern is _ALONE:
        before = text[max(0, start - _LOOK_BACK) : start].rstrip()
        if before.endswith(b"{"):
            return not before[-80:].rpartition(b"\n")[2].count(b"enum") and b"=" not in before[-4:]
        last_line = before.rpartition(b"\n")[2].lstrip()
        return not before or before.endswith((b";", b"}", b":")) or last_line.startswith(b"#")
    return True


def _directives(text: bytearray, names: Ranges) -> None:
    # For each open conditional: where its branch starts, whether that one is to go, and whether
    # all the later ones are.
    branches: list[tuple[int, bool, bool]] = []
    for found in _DIRECTIVE.finditer(bytes(text)):
        word, (start, end) = found[1], found.span()
        if word == b"define":
            head = _MACRO_HEAD.match(found.string, found.start(2), end)
            if head is None:
                _blank(text, start + 1, end)
            elif size := end - head.end():
                # After a body of nothing but spaces, the grammar would go on to the next line.
                text[head.end() : end] = b"\n" if size == 1 else b" ".ljust(size, b"0")
        elif word == b"include":
            # The grammar allows no space before the line's end.
            if (last := start + len(found[0].rstrip())) < end:
                text[last : last + 1] = b"\n"
        else:
            _blank(text, start + 1, end)
            if word.startswith((b"if", b"el", b"endif", b"undef")):
                if b"__has_" not in found[2]:
                    named = _NAME.finditer(found.string, found.start(2), end)
                    names += [it.span() for it in named]
                _conditional(text, branches, found)


def _conditional(
    text: bytearray, branches: list[tuple[int, bool, bool]], found: re.Match[bytes]
) -> None:
    word, (start, end) = found[1], found.span()
    if word.startswith(b"if"):
        branches.append((end, word == b"if" and found[2].strip() == b"0", False))
    elif branches and word != b"undef":
        begins, goes, rest_goes = branches.pop()
        if len(branches) >= _DEEPEST_CONDITIONAL:
            pass  # Each level reads all that it holds again.
        elif goes or (_CPLUSPLUS_GUARD.fullmatch(text, begins, start) and _is_guard(found, begins)):
            _blank(text, begins, start)
        elif word != b"endif":
            rest_goes = not _stands_alone(bytes(text[begins:start]))
        if word != b"endif":
            branches.append((end, rest_goes, rest_goes))


def _is_guard(found: re.Match[bytes], begins: int) -> bool:
    return b"__cplusplus" in found.string[found.string.rfind(b"\n", 0, begins) : begins]


def _stands_alone(branch: bytes) -> bool:
    if branch.count(b"{") != branch.count(b"}") or branch.count(b"(") != branch.count(b")"):
        return False
    last_line = branch.rstrip().rpartition(b"\n")[2].strip()
    is_a_macro = re.match(rb"#|%b" % _CAPITALS, last_line) is not None
    return not last_line or is_a_macro or last_line.endswith((b";", b"}", b",", b":"))
