"""Find the scripts and the expressions of a Vue component, in one pass."""

from __future__ import annotations

import re

from thrice.extractor.languages.javascript.components.options import (
    DIRECTIVE,
    REFERENCE,
    TAG,
    VueComponent,
)
from thrice.extractor.languages.javascript.components.program import Program, end_of_text
from thrice.extractor.languages.javascript.names import camel_case, pascal_case
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import Reading

# Whatever is left open runs to the end of the file, so that nothing is scanned twice.
_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?P<closes>/?)(?P<tag>[A-Za-z][\w.:-]*)|\{\{(?P<code>.*?)(?:\}\}|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(
    rb"""[\s/]*+([^\s=>/]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?"""
)
_TAG_END = re.compile(rb"[^>]*>?")
_DIRECTIVE = re.compile(rb"(?:v-([\w-]+):?|([:.@#]))(?:\[([^\]]*)\]|([\w-]*))")
_LOOP = re.compile(rb"(?<=[\s)\]}])(?:in|of)\s")
_NAME = re.compile(rb"[A-Za-z_][\w-]*")
_GENERIC = re.compile(rb"(?:^|,)\s*+([A-Z]\w*+)(?=\s*+(?:extends\b|[,=]|\Z))")
_FUNCTION = re.compile(rb"\s*(?:async\s+)?function\b")
_SHORTHANDS = {b":": b"bind", b".": b"bind", b"@": b"on", b"#": b"slot"}
_ENTITIES = ((b"&lt;", b"<"), (b"&gt;", b">"), (b"&quot;", b'"'), (b"&amp;", b"&"))
_OWN_DIRECTIVES = frozenset(b"bind cloak else else-if html if memo model once show text".split())
_HOST_TAGS = """
a abbr address animate area article aside audio b base bdi bdo blockquote body br button canvas
caption circle cite clipPath code col colgroup component data datalist dd defs del desc details dfn
dialog div dl dt ellipse em embed fieldset figcaption figure filter footer foreignObject form g h1
h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input ins kbd label legend li line
linearGradient link main map mark marker mask math menu meta meter nav noscript object ol optgroup
option output p path pattern picture polygon polyline pre progress q radialGradient rect rp rt ruby
s samp section select slot small source span stop strong sub summary sup svg symbol table tbody td
template text textarea tfoot th thead time title tr track tspan u ul use var video wbr
"""
_HOST = frozenset(_HOST_TAGS.encode().split())

# A name, the offset of its value, and the value.
_Attribute = tuple[bytes, int, bytes]


def read(source: bytes, language: Language) -> Reading:
    program, at, has_setup = Program(source), 0, False
    # Nothing is compiled below the depth of an element that has `v-pre`.
    verbatim = 0
    generics: list[bytes] = []
    while found := _MARKUP.search(source, at):
        at, tag = found.end(), found["tag"]
        verbatim = verbatim if program.depth >= verbatim else 0
        if tag is None:
            if found["code"] and program.depth and not verbatim:
                program.expression(found.start("code"), _unescaped(found["code"]))
            continue
        if found["closes"]:
            program.close(tag)
            continue
        attributes, at = _attributes(source, at)
        values = {name: value for name, _, value in attributes}
        is_empty = source.endswith(b"/>", 0, at)
        is_template = tag == b"template" and values.get(b"lang", b"html") == b"html"
        if tag == b"script" and not program.depth:
            has_setup |= b"setup" in values
            at = at if is_empty else program.script(at, values)
            generics += _GENERIC.findall(values.get(b"generic", b""))
        elif tag in (b"script", b"style") or not (program.depth or is_template):
            at = at if is_empty else end_of_text(source, tag, at)
        else:
            if not verbatim and b"v-pre" in values:
                verbatim = program.depth + 1
            scopes = 0 if verbatim else _element(program, tag, found.start(), attributes)
            program.open(tag, scopes, is_empty=is_empty)
    return program.read(VueComponent(has_setup=has_setup, generics=generics).syntax())


def _attributes(source: bytes, at: int) -> tuple[list[_Attribute], int]:
    attributes = []
    while found := _ATTRIBUTE.match(source, at):
        at, last = found.end(), found.lastindex or 1
        attributes.append((found[1], found.start(last), found[last] if last > 1 else b""))
    end = _TAG_END.match(source, at)
    return attributes, end.end() if end else at


def _unescaped(text: bytes) -> bytes:
    if b"&" in text:
        for entity, character in _ENTITIES:
            text = text.replace(entity, character)
    return text


def _element(program: Program, tag: bytes, start: int, attributes: list[_Attribute]) -> int:
    """Write the code of a start tag, and return how many scopes it opens."""
    scopes, slots = 0, []
    for name, at, value in attributes:
        if name == b"v-for" and (keyword := _LOOP.search(value)):
            aliases = value[: keyword.start()].strip().removeprefix(b"(").removesuffix(b")")
            program.loop(at, aliases, at + keyword.end(), _unescaped(value[keyword.end() :]))
            scopes += 1
    if tag not in _HOST and b":" not in tag:
        first, dot, rest = tag.partition(b".")
        member = dot + rest if rest.replace(b".", b"").isalnum() else b""
        program.statement(start, b"%b%b%b();" % (TAG, _pascal(first), member))
    for name, at, value in attributes:
        directive = _DIRECTIVE.match(name)
        if directive is not None:
            kind = directive[1] or _SHORTHANDS[directive[2]]
            program.expression(at, directive[3] or b"")
            if kind == b"slot":
                slots.append((at, value))
            elif kind != b"for":
                _directive(program, kind, directive[4] or b"", at, _unescaped(value))
        elif name == b"slot-scope":
            slots.append((at, value))
        elif name == b"ref" and value.isalnum():
            program.statement(at, b"%b%b;" % (REFERENCE, value))
    # The names of a slot are for the element's children, not its own attributes.
    for at, pattern in slots:
        program.statement(at, b"{")
        program.names(at, pattern)
    return scopes + len(slots)


def _directive(program: Program, kind: bytes, argument: bytes, at: int, value: bytes) -> None:
    if kind == b"on" and argument and not _FUNCTION.match(value):
        program.statement(at, b"{%b\n}" % value)
        return
    if kind == b"bind" and not value and _NAME.fullmatch(argument):
        # `:a-b` is short for `:a-b="aB"`, but a keyword names no variable.
        value = b"" if argument in (b"class", b"for") else camel_case(argument.decode()).encode()
    elif kind != b"on" and kind not in _OWN_DIRECTIVES:
        program.statement(at, b"%b%b;" % (DIRECTIVE, _pascal(kind)))
    program.expression(at, value)


def _pascal(name: bytes) -> bytes:
    return pascal_case(name.decode()).encode()
