"""Find what a page or a server's template asks of Stimulus controllers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.languages.javascript.names import CONTROLLER
from thrice.extractor.model.language import Language
from thrice.extractor.reading.outline import Outline
from thrice.extractor.reading.records import AS_CALLEE, AS_CONSTRUCTOR, AS_VALUE, Reading

# Every spelling holds one of these. Most templates are done with after one search.
_SIGN = re.compile(rb"data(?:-(?:controller|action|[\w-]{1,80}-target)\b|[\"']?(?::| ?=>) ?\{)")
_HELPER_SIGN = b"stimulus_"

_COMMENT = rb"<!--.*?(?:-->|\Z)|<%#.*?(?:%>|\Z)|\{#\s.*?(?:#\}|\Z)"
# Code that the server runs, with any quotes in it, is part of a value.
_COMPUTED = rb"<%[^%]*+%>|\{\{[^{}]*+\}\}|#\{[^{}]*+\}"
_VALUE = rb"""(?P<quote>["'])(?P<value>(?:%b|(?!(?P=quote)).)*+)""" % _COMPUTED
_SETS = rb"""["']?\s*+(?:=>|[=:])\s*+"""
_ATTRIBUTE = rb"(?<![\w-])data-(?P<name>[\w-]++)" + _SETS + rb"(?:" + _VALUE + rb")?"
_HASH = rb"""\bdata["']?(?::| ?=>) ?\{(?P<entries>(?:[^{}]|\{[^{}]*+\})*+)"""
_ENTRY = rb"(?<![\w-])(?P<name>[\w-]++)" + _SETS + rb"(?:" + _VALUE + rb"|:(?P<symbol>\w+))?"
_HELPER = (
    rb"""\bstimulus_(?P<helper>controller|action|target)\(\s*["']([\w/-]+)["']"""
    rb"""(?:\s*,\s*["']([\w ]+)["'])?"""
)
_IDENTIFIER = rb"[A-Za-z][\w-]*"
_ACTION = rb"(?:[^>]*->)?([A-Za-z][\w-]*)#([\w$]+)(?::!?\w+)*"
_STATIC = {b"value": b"values", b"class": b"classes", b"outlet": b"outlets"}
_NAME_BYTES = 200

# An attribute's name without `data-`, its offset, and each word of its value with its offset.
_Attribute = tuple[bytes, int, list[tuple[int, bytes]]]
# An offset, a controller, a path of members, and a role.
_Use = tuple[int, bytes, tuple[bytes, ...], int]


def read(source: bytes, language: Language) -> Reading:
    is_marked = _HELPER_SIGN in source or _SIGN.search(source)
    uses = list(_uses(list(_attributes(_blank(_COMMENT, b" ", source))))) if is_marked else []
    if not uses:
        return Reading(skipped="no_language")
    outline = Outline(source)
    for at, controller, members, role in uses:
        term = outline.terms.follow(outline.unbound(CONTROLLER.encode() + controller), members)
        outline.use(term, outline.line(at), role)
    return outline.finish()


def _blank(pattern: bytes, filler: bytes, text: bytes) -> bytes:
    return re.sub(pattern, lambda found: filler * len(found[0]), text, flags=re.DOTALL)


def _words(text: bytes | None, at: int) -> list[tuple[int, bytes]]:
    """A word that the server computes, even in part, matches no name afterwards."""
    words = re.finditer(rb"\S+", _blank(_COMPUTED, b"?", text or b""))
    return [(at + word.start(), word[0]) for word in words]


def _attributes(source: bytes) -> Iterator[_Attribute]:
    for found in re.finditer(_ATTRIBUTE, source, re.DOTALL):
        yield found["name"], found.start(), _words(found["value"], found.start("value"))
    entries = re.compile(_ENTRY, re.DOTALL)
    for table in re.finditer(_HASH, source):
        for found in entries.finditer(source, *table.span("entries")):
            group = "symbol" if found["symbol"] else "value"
            words = _words(found[group], found.start(group))
            yield found["name"].replace(b"_", b"-"), found.start(), words
    for found in re.finditer(_HELPER, source):
        at, helper = found.start(), found["helper"]
        controller = found[2].replace(b"/", b"--").replace(b"_", b"-")
        if helper == b"controller":
            yield helper, at, [(at, controller)]
        elif helper == b"action":
            yield helper, at, [(at, b"%b#%b" % (controller, found[3] or b""))]
        else:
            yield controller + b"-target", at, _words(found[3], at)


def _uses(attributes: list[_Attribute]) -> Iterator[_Use]:
    attached = {word for name, _, words in attributes if name == b"controller" for _, word in words}
    for name, start, words in attributes:
        stem, _, kind = name.rpartition(b"-")
        if name == b"controller":
            named = [(at, word) for at, word in words if re.fullmatch(_IDENTIFIER, word)]
            yield from ((at, word, (), AS_CONSTRUCTOR) for at, word in named)
        elif name == b"action":
            for at, word in words:
                if action := re.fullmatch(_ACTION, word):
                    yield at, action[1], (action[2],), AS_CALLEE
        elif kind == b"target" and stem:
            if any(word.isalnum() for _, word in words):
                yield start, stem, (b"targets",), AS_VALUE
        elif kind in _STATIC and len(stem) <= _NAME_BYTES:
            # These stand on the controller's own element, which tells where its name ends.
            cuts = [at for at in range(len(stem)) if stem[at] == ord("-") and stem[:at] in attached]
            if cuts:
                controller, rest = stem[: cuts[-1]], stem[cuts[-1] + 1 :]
                yield start, controller, (_STATIC[kind],), AS_VALUE
                if kind == b"outlet":
                    yield start, rest, (), AS_VALUE
