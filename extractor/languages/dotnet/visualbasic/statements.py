"""Cut Visual Basic into statements, and those into tokens."""

from __future__ import annotations

import re

from msgspec import Struct


class Token(Struct, frozen=True, gc=False):
    # In lower case. A literal's is a quote, and a name in brackets keeps the opening one.
    word: str
    # A name as it is written; empty for anything else.
    name: str
    at: int


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TOKEN = re.compile(
    rb"""[ \t]*+(?:(?P<skip>_[ \t]*+(?:'[^\n]*+)?\n|(?:'|\xe2\x80[\x98\x99]|(?i:rem)\b)[^\n]*+)
    |(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*+|\[[\w\x80-\xff]++\])[%$]?
    |(?P<literal>"(?:[^"]|"")*+"?[cC]?|\d[\w.]*+|&[hHoObB][\dA-Fa-f_]++\w*+|\#[ \d][^#\n]{0,40}+\#)
    |(?P<directive>\#[^\n]*+)
    |(?P<mark>\$"|:=|<>|<=|>=|\?\.|[^ \t]))""",
    re.VERBOSE,
)
_INTERPOLATED = re.compile(rb'(?:[^"{]|""|\{\{)*+(["{]?)')
_FORMAT = re.compile(rb'[^}"\n]*+\}?')
_XML = re.compile(
    rb"<!\[CDATA\[.*?(?=\]\]>|\Z)|<[?!][^>]*+>?|<%=|%>|</|/>|<(?=[A-Za-z_])|>", re.DOTALL
)
_XML_AXIS = re.compile(rb"[\w:.-]*+>?")
_CONTINUE_AFTER = words(
    ", ( { . ?. & = := + - * / \\ ^ < <> <= >= > and andalso or orelse xor mod like is isnot in"
    " from where into"
)
_CONTINUE_BEFORE = frozenset({")", "}"})
_QUERY = words("from where select order group join let into aggregate distinct skip take")
_BEFORE_XML = frozenset({"=", "return", "select", "(", ","})
_DECLARING = frozenset({"sub", "function", "property", "event", "operator"})


def tokens_of(source: bytes) -> list[Token]:
    tokens: list[Token] = []
    # For each interpolated string that is open, how many brackets are open in its hole.
    holes: list[int] = []
    at, is_declaration = 0, False
    while found := _TOKEN.match(source, at):
        sort, at = found.lastgroup, found.end()
        if sort is None or sort in ("skip", "directive"):
            continue
        text, start = found[sort].decode("utf-8", "replace"), found.start(sort)
        if sort == "name":
            word = text.lower().rstrip("]")
            tokens.append(Token(word, text.strip("[]"), start))
            is_declaration |= word in _DECLARING
        elif sort == "literal":
            tokens.append(Token('"', "", start))
        elif text == '$"' or (holes and holes[-1] == 0 and text in "}:"):
            if text == '$"':
                holes.append(0)
            elif text == ":" and (rest := _FORMAT.match(source, at)):
                at = rest.end()
            rest = _INTERPOLATED.match(source, at)
            at = len(source) if rest is None else rest.end()
            # The parts of the string read as if they were joined.
            is_last = rest is None or rest[1] != b"{"
            marks = "&" * (text != '$"') + '"' + "&" * (not is_last)
            tokens += [Token(mark, "", start) for mark in marks]
            if is_last:
                holes.pop()
        elif text == "<" and tokens and tokens[-1].word in (".", "?."):
            at = axis.end() if (axis := _XML_AXIS.match(source, at)) else at
            tokens.append(Token('"', "", start))
        elif text == "<" and not is_declaration and tokens and tokens[-1].word in _BEFORE_XML:
            at = _after_xml(source, start)
            tokens.append(Token('"', "", start))
        else:
            if holes:
                holes[-1] += (text in "({") - (text in ")}")
            if text == "\n" and tokens and tokens[-1].word not in (",", "(", ">"):
                is_declaration = False
            tokens.append(Token(text, "", start))
    return tokens


def _after_xml(source: bytes, start: int) -> int:
    """The end of an XML literal. Code within it is left out."""
    elements = code = 0
    for found in _XML.finditer(source, start):
        mark = found[0]
        code += (mark == b"<%=") - (mark == b"%>")
        if not code:
            elements += (mark == b"<") - (mark in (b"</", b"/>"))
            if elements <= 0 and mark in (b">", b"/>"):
                return found.end()
    return len(source)


def statements_of(source: bytes) -> list[list[Token]]:
    tokens = tokens_of(source)
    statements: list[list[Token]] = [[]]
    is_query = False
    for index, token in enumerate(tokens):
        current = statements[-1]
        if token.word not in ("\n", ":"):
            is_query |= token.word == "in" and index > 1 and _begins_query(tokens[index - 2])
            current.append(token)
        elif token.word == ":" and _is_label(current, tokens, index):
            current.clear()
        elif token.word == ":" and len(current) > 1 and current[-2].word == "<":
            del current[-1]  # `<Assembly: A>`
        elif current and not (token.word == "\n" and _goes_on(current, tokens, index, is_query)):
            statements.append([])
            is_query = False
    return [it for it in statements if it]


def _begins_query(token: Token) -> bool:
    return token.word in ("from", "aggregate")


def _is_label(current: list[Token], tokens: list[Token], index: int) -> bool:
    is_first = len(current) == 1 and (index < 2 or tokens[index - 2].word == "\n")
    if is_first and current[0].word in ("else", "try", "finally", "do", "loop", "next", "get"):
        return False
    return is_first


def _goes_on(current: list[Token], tokens: list[Token], index: int, is_query: bool) -> bool:
    following = [it.word for it in tokens[index + 1 : index + 3]] or [""]
    if following[0] in _CONTINUE_BEFORE:
        return True
    if is_query and following[0] in _QUERY and following[1:] != ["case"]:
        return True
    last = current[-1]
    if last.name and len(current) > 1 and current[-2].word in (".", "?.", "operator"):
        return False
    return last.word in _CONTINUE_AFTER and current[0].word not in ("imports", "option")
