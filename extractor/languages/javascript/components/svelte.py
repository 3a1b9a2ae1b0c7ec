"""Find the scripts and the expressions of a Svelte component, in one pass."""

from __future__ import annotations

import re

from thrice.extractor.languages.javascript.components.program import Program, end_of_text
from thrice.extractor.languages.javascript.components.reactivity import SvelteComponent
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import Reading

# Whatever is left open runs to the end of its line or file, so that nothing is scanned twice.
_MARKUP = re.compile(rb"<!--.*?(?:-->|\Z)|<(?P<closes>/?)(?P<tag>[A-Za-z][\w.:-]*)|\{", re.DOTALL)
_IN_TAG = re.compile(rb"""//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|[>{]|([^\s=>/{"']++)(\s*+=\s*+["']?)?""")
_IN_VALUE = {b'"': re.compile(rb'["{]'), b"'": re.compile(rb"['{]"), b"": re.compile(rb"[\s>{]")}
_IN_CODE = re.compile(
    rb"""[{}`]|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"""
    rb"|[(,=:&|?] ?/(?![/*])(?:[^/\\\n]|\\.)*+/?"
)
_IN_TEXT = re.compile(rb"\\.|`|\$\{")
_KEYWORD = re.compile(rb"\s*+(:else\s+if\b|[#:@/]\w+|\.\.\.|(?:const|let)\b)?")
_AS = re.compile(rb"\sas\s(?!const\b)")
_SETTLED = re.compile(rb"\s(?:then|catch)(?:\s|\Z)")
_BRACKET = re.compile(rb"[\[{(}\]]")
_NAME = re.compile(rb"[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*")
_CALLING = (b"use", b"transition", b"in", b"out", b"animate")
_NAMING = (b"bind", b"class", b"style")


def read(source: bytes, language: Language) -> Reading:
    program, at = Program(source), 0
    while found := _MARKUP.search(source, at):
        at, tag = found.end(), found["tag"]
        if found[0] == b"{":
            at = _braces(program, at)
        elif found["closes"]:
            program.close(tag)
        elif tag is not None:
            at = _element(program, tag, at)
    return program.read(SvelteComponent().syntax())


def _element(program: Program, tag: bytes, at: int) -> int:
    source, values, slots = program.source, {}, []
    if (tag[:1].isupper() or b"." in tag) and _NAME.fullmatch(tag):
        program.statement(at, tag + b"();")
    while (found := _IN_TAG.search(source, at)) and found[0] != b">":
        at = found.end()
        if found[0] == b"{":
            at = _braces(program, at)
        if found[1] is None:
            continue
        kind, _, name = found[1].partition(b"|")[0].partition(b":")
        if _NAME.fullmatch(name) and (kind in _CALLING or (kind in _NAMING and not found[2])):
            program.statement(found.start(), name + (b"();" if kind in _CALLING else b";"))
        if kind == b"let" and source.startswith(b"{", at):
            end = _end_of_code(source, at + 1)
            slots.append((at, source[at + 1 : end]))
            at = end + 1
        elif kind == b"let":
            slots.append((at, name))
        elif found[2]:
            # The attributes of a script are plain text.
            values[found[1]], at = _value(program, found[2].strip(b"= \t\n"), at, tag != b"script")
    at = found.end() if found else len(source)
    is_empty = source.endswith(b"/>", 0, at)
    if tag in (b"script", b"style") and not is_empty:
        is_own = tag == b"script" and not program.depth
        return program.script(at, values) if is_own else end_of_text(source, tag, at)
    for start, pattern in slots:
        program.statement(start, b"{")
        program.names(start, pattern)
    program.open(tag, len(slots), is_empty=is_empty)
    return at


def _value(program: Program, quote: bytes, start: int, holds_code: bool) -> tuple[bytes, int]:
    """Write the code in an attribute's value. Return the value, and where it ends."""
    source, at, stops = program.source, start, _IN_VALUE.get(quote, _IN_VALUE[b""])
    while (found := stops.search(source, at)) and found[0] == b"{":
        at = _braces(program, found.end()) if holds_code else found.end()
    end = found.start() if found else len(source)
    return source[start:end], end + len(quote)


def _end_of_code(source: bytes, at: int) -> int:
    """The offset of the brace that closes the code which begins at `at`."""
    pending = [b"{"]
    while found := (_IN_TEXT if pending[-1] == b"`" else _IN_CODE).search(source, at):
        token, at = found[0], found.end()
        if token == b"}" or token == b"`" == pending[-1]:
            pending.pop()
            if not pending:
                return found.start()
        elif token in (b"{", b"${", b"`"):
            pending.append(token)
    return len(source)


def _braces(program: Program, at: int) -> int:
    """Write the code of a block, a tag or an expression, and return where it ends."""
    found = _KEYWORD.match(program.source, at)
    keyword, at = (found[1], found.end()) if found and found[1] else (b"", at)
    end = _end_of_code(program.source, at)
    text = program.source[at:end]
    if keyword.startswith((b":", b"/")):
        program.close(b"#")
    if keyword.startswith((b"#", b":")):
        _block(program, keyword, at, text)
        program.open(b"#", 1)
    elif keyword in (b"@const", b"const", b"let"):
        program.statement(at, b"const %b\n;" % text)
    elif keyword != b"" or not text.lstrip().startswith((b"/*", b"//")):
        program.expression(at, text)
    else:
        program.statement(at, b"[%b\n];" % text)  # It may be a comment and no more.
    return end + 1


def _block(program: Program, keyword: bytes, at: int, text: bytes) -> None:
    """Write the head of a block, which opens one scope."""
    if keyword == b"#snippet":
        program.statement(at, b"function %b{" % text)
    elif keyword == b"#each" and (words := list(_AS.finditer(text))):
        start = words[-1].end()
        key = _start_of_key(text, start)
        program.loop(at + start, text[start:key], at, text[: words[-1].start()])
        program.expression(at + key, text[key:])
    else:
        head, names_at = (b"", 0) if keyword in (b":then", b":catch") else (text, len(text))
        if keyword == b"#await" and (word := _SETTLED.search(text)):
            head, names_at = text[: word.start()], word.end()
        elif (
            keyword == b"#each"
            and (split := text.rpartition(b","))[2].strip().isalnum()
            and split[1]
        ):
            head, names_at = split[0], len(split[0]) + 1
        program.expression(at, head)
        program.statement(at, b"{")
        program.names(at + names_at, text[names_at:])


def _start_of_key(text: bytes, at: int) -> int:
    depth = 0
    for found in _BRACKET.finditer(text, at):
        if found[0] != b"(":
            depth += 1 if found[0] in b"[{" else -1
        elif not depth:
            return found.start()
    return len(text)
