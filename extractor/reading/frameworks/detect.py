"""The part of reading that every file pays for: keep string constants, and look for frameworks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.native.core import Node, Source
from thrice.extractor.reading.declarations import Declarations, Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import value_at
from thrice.extractor.reading.records import VARIABLE

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.constants import Constants

_IMPORTS_BYTES = 8192
_LONGEST_CONSTANT = 300
_PLAIN = re.compile(rb"""(["'`])([^\s"'`\\$#]*)\1""")
_PATH_INSIDE = re.compile(rb"""["'`}]/|://""")
_SUM = re.compile(rb"""(?:[A-Z][\w.]*+|"[\w.-]*+")(?:\s*+\+\s*+(?:[A-Z][\w.]*+|"[\w.-]*+"))++""")
_ASSIGNED = re.compile(rb"""[^=\n"]{0,60}=>?\s{0,40}""")


def _is_shown(framework: Framework, specifiers: str, text: Source) -> bool:
    """Whether a file with these imports shows signs of a framework."""
    has_sign = text.has_any(framework.marks) or any(map(specifiers.__contains__, framework.imports))
    return has_sign and (not framework.pattern or bool(re.search(framework.pattern, text.source)))


def may_serve_or_call(source: bytes, language: Language) -> bool:
    """Before a file is parsed, its first lines stand for its imports."""
    head, text = source[:_IMPORTS_BYTES].decode("utf-8", "replace"), Source(source)
    return any(_is_shown(it, head, text) for it in language.frameworks if it.serves or it.clients)


def read_wiring(expressions: Expressions, roots: Sequence[Node], language: Language) -> bytes:
    """Run the reader of each framework that the file shows signs of."""
    if not language.frameworks:
        return b""
    specifiers = " ".join([it.specifier for it in expressions.declared.imports])
    readers: dict[str, Framework] = {}
    for it in language.frameworks:
        if it.read_in not in readers and _is_shown(it, specifiers, expressions.declared):
            readers[it.read_in] = it
    if not readers:
        return b""
    from thrice.extractor.reading.frameworks.runs import run_readers

    return run_readers(expressions, roots, language, readers.values()).encode()


def read_strings(
    expressions: Expressions, roots: Sequence[Node], language: Language
) -> dict[str, tuple[str | int, ...]]:
    """The text of each variable that could be part of a path or a URL."""
    declared, strings = expressions.declared, dict[str, tuple[str | int, ...]]()
    texts: Constants | None = None
    for draft in declared.drafts if language.frameworks else ():
        value = _value_of(draft, declared, roots) if draft.nature == VARIABLE else None
        if value is None:
            continue
        start, end = value.byte_range
        if end - start > _LONGEST_CONSTANT:
            continue
        plain = _PLAIN.fullmatch(declared.source, start, end)
        span = (declared.source, start, end)
        if not (plain or _PATH_INSIDE.search(*span) or _SUM.fullmatch(*span)):
            continue
        is_changed = _may_change(draft, declared, end)
        if plain and not is_changed:
            strings[draft.path] = (plain[2].decode("utf-8", "replace"),)
            continue
        from thrice.extractor.reading.frameworks import constants

        texts = texts or constants.Constants(expressions, roots, language)
        if text := texts.of(draft, value, is_changed=is_changed):
            strings[draft.path] = text
    return strings


def _may_change(draft: Draft, text: Source, offset: int) -> bool:
    name = draft.name.encode()
    return len(draft.origins) > 1 or text.has_any((name + b" = ", name + b" += "), offset)


def _value_of(draft: Draft, declared: Declarations, roots: Sequence[Node]) -> Node | None:
    for origin in draft.origins:
        if isinstance(origin.value, Node) and not origin.steps:
            return origin.value
    # A reader may keep only a variable's declared type. Then look for the value after the name.
    source, (start, end) = declared.source, declared.line_span(draft.sites[0][1])
    is_text = source.find(b'"', start, end) >= 0 or source.find(b" + ", start, end) >= 0
    if end - start > _LONGEST_CONSTANT or not is_text:
        return None
    name = draft.name.lstrip(".$").encode()
    at = source.find(name, start, end)
    assigned = _ASSIGNED.match(source, at + len(name)) if at >= 0 else None
    return None if assigned is None else value_at(roots, assigned.end())
