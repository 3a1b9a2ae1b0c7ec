"""The part of reading that every file pays for: keep string constants, and look for frameworks."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from thrice.extractor.model.language import Language
from thrice.extractor.reading.declarations import Declarations, Draft
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import value_at
from thrice.extractor.reading.records import VARIABLE

_LONGEST_CONSTANT = 300
_PLAIN = re.compile(rb"""(["'`])([^\s"'`\\$#]*)\1""")
_PATH_INSIDE = re.compile(rb"""["'`}]/|://""")
_ASSIGNED = re.compile(rb"""[^=\n"]{0,60}=>?\s{0,40}""")


def read_wiring(expressions: Expressions, roots: Sequence[Node], language: Language) -> bytes:
    """Run the reader of each framework that the file shows signs of."""
    if not language.frameworks:
        return b""
    source = expressions.declared.source
    specifiers = " ".join([it.specifier for it in expressions.declared.imports])
    readers = {
        framework.read_in: None
        for framework in language.frameworks
        if (
            any(map(specifiers.__contains__, framework.imports))
            or any(map(source.__contains__, framework.marks))
        )
        and (not framework.pattern or re.search(framework.pattern, source))
    }
    if not readers:
        return b""
    from thrice.extractor.reading.frameworks.scan import Scan

    scan = Scan(expressions, roots, language)
    for name in readers:
        language.module(name).read(scan)
    return scan.finish().encode()


def read_strings(
    expressions: Expressions, roots: Sequence[Node], language: Language
) -> dict[str, tuple[str | int, ...]]:
    """The text of each variable that could be part of a path or a URL."""
    declared, strings = expressions.declared, dict[str, tuple[str | int, ...]]()
    for draft in declared.drafts if language.frameworks else ():
        value = _value_of(draft, declared, roots) if draft.nature == VARIABLE else None
        if value is None:
            continue
        start, end = value.byte_range
        if end - start > _LONGEST_CONSTANT:
            continue
        if plain := _PLAIN.fullmatch(declared.source, start, end):
            strings[draft.path] = (plain[2].decode("utf-8", "replace"),)
        elif _PATH_INSIDE.search(declared.source, start, end):
            from thrice.extractor.reading.frameworks.texts import Texts

            text = Texts(expressions, roots, language).text(value)
            if any(isinstance(piece, str) for piece in text):
                strings[draft.path] = text
    return strings


def _value_of(draft: Draft, declared: Declarations, roots: Sequence[Node]) -> Node | None:
    for origin in draft.origins:
        if isinstance(origin.value, Node) and not origin.steps:
            return origin.value
    # A reader may keep only a variable's declared type. Then look for the value after the name.
    source, ends, line = declared.source, declared.line_ends, draft.sites[0][1]
    start, end = ends[line - 2] if line > 1 else 0, ends[line - 1]
    if end - start > _LONGEST_CONSTANT or source.find(b'"', start, end) < 0:
        return None
    name = draft.name.lstrip(".$").encode()
    at = source.find(name, start, end)
    assigned = _ASSIGNED.match(source, at + len(name)) if at >= 0 else None
    return None if assigned is None else value_at(roots, assigned.end())
