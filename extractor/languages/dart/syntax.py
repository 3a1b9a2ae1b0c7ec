"""Dart's words, and the hook for each sort of declaration."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from tree_sitter import Node

from thrice.extractor.language import Language
from thrice.extractor.languages.dart import declarations, directives, functions
from thrice.extractor.languages.dart.types import steps_of
from thrice.extractor.reading.flow.chains import DOT, KEEPS, PICKS, PUNCTUATION, VALUE, VISITS
from thrice.extractor.reading.flow.reader import Flow, flow_syntax, read_with
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import SUPER, UNKNOWN, Reading

_STATEMENTS = (
    b"assert break catch class continue default do else enum extends finally for if implements in"
    b" rethrow return switch throw try typedef while with yield =>"
)
_MODIFIERS = (
    b"_ __ ___ abstract as async await const covariant dynamic external final Function is late"
    b" new required static var void"
)
_SOFT_KEYWORDS = b"base extension factory get interface mixin on operator sealed set sync when"
_PICKING = (
    b"first last single firstOrNull lastOrNull firstWhere lastWhere singleWhere firstWhereOrNull"
    b" elementAt removeAt removeLast"
)
_KEEPING = b"where toList toSet take skip sublist"
_VISITING = b"map forEach any every expand indexWhere removeWhere listen"

# What the grammar rejects: a pattern with no fields, `library;` and a null-aware element.
_EMPTY_PATTERN = re.compile(rb"\(\)(?=\s{0,40}(?:(:)|=>|\|\||when\b))")
_PATTERN_START = re.compile(rb"(?:(\bcase|\|\|)|[{,])\s+(?:\w+\.)?_?[A-Z][\w$]*(?:<[\w<>?, ]*>)?\Z")
_NULL_AWARE = re.compile(rb"\n[ \t]+\?(?=[\w(])")
_LOOK_BACK = 120


def _prepare(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    def empty_pattern(found: re.Match[bytes]) -> bytes:
        start = _PATTERN_START.search(source, max(0, found.start() - _LOOK_BACK), found.start())
        return b" _" if start and (start[1] or not found[1]) else b"()"

    def element(found: re.Match[bytes]) -> bytes:
        is_element = source[found.start() - 1] in b"[{,"
        return found[0].replace(b"?", b" ") if is_element else found[0]

    mended = _NULL_AWARE.sub(element, _EMPTY_PATTERN.sub(empty_pattern, source))
    # Lines are counted in the source, so the name may take the place of two line ends.
    return (b"\n" + mended).replace(b"\nlibrary;\n\n", b"\nlibrary a;", 1)[1:], []


class Dart(Flow):
    members_first = nests_types = False
    soft_keywords = frozenset(_SOFT_KEYWORDS.split())
    collection_methods: ClassVar = {
        **dict.fromkeys(_PICKING.split(), PICKS),
        **dict.fromkeys(_KEEPING.split(), KEEPS),
        **dict.fromkeys(_VISITING.split(), VISITS),
    }
    hooks: ClassVar = {
        "program": declarations.members,
        "ERROR": declarations.members,
        "class_body": declarations.members,
        "extension_body": declarations.members,
        "enum_body": declarations.members,
        "import_or_export": directives.directive,
        "part_directive": directives.directive,
        "part_of_directive": directives.part_of,
        "library_name": directives.library,
        "class_definition": declarations.type_,
        "mixin_declaration": declarations.type_,
        "enum_declaration": declarations.type_,
        "extension_type_declaration": declarations.type_,
        "extension_declaration": declarations.extension,
        "enum_constant": declarations.enum_constant,
        "type_alias": declarations.alias,
        "lambda_expression": functions.local_function,
        "function_expression": functions.closure,
        "typed_identifier": functions.named_type,
        "record_type_field": functions.named_type,
        "block": functions.block,
        "if_statement": functions.if_,
        "type_test": functions.promotion,
        "for_statement": functions.block,
        "for_element": functions.block,
        "for_loop_parts": functions.loop,
        "catch_clause": functions.catch,
        "switch_statement_case": functions.case,
        "switch_expression_case": functions.case,
        "initialized_variable_definition": functions.variables,
        "pattern_variable_declaration": functions.destructuring,
        "variable_pattern": functions.pattern_variable,
    }

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.directives: list[str] = []
        # Where the condition of the latest `if` ends.
        self.condition_end = 0

    def interpolations(self, string: Node) -> Iterable[tuple[int, int]]:
        if not string.named_child_count:
            return ()
        spans = (it.byte_range for it in string.named_children if it.type.startswith("template_"))
        return [
            (start + 2, end - 1) if self.source.startswith(b"${", start) else (start + 1, end)
            for start, end in spans
        ]

    def call(self, planned: tuple[Callable[[Dart, Node, Any], None], Node, Any]) -> None:
        planned[0](self, planned[1], planned[2])

    def type_between(self, start: int, end: int) -> int:
        return self.typed(steps_of(self.source[start:end])) if start < end else UNKNOWN

    def define_member(self, name: bytes, kind: str, offset: int, nature: int) -> Entry:
        """A member of an extension is also one of the type that it extends."""
        entry, view = self.define(name, kind, offset, nature), self.place.body.extended
        if view is not None and not self.place.in_code:
            view.members.setdefault(entry.name, entry.term)
            self.extensions.attach(self, view, entry)
        return entry

    def section(self, start: int) -> None:
        self.current = self.cascade = self.value()
        self.last = DOT

    def super_(self, start: int) -> None:
        self.current, self.last = self.terms.apply(SUPER, self.place.body.receiver), VALUE

    def finish(self) -> Reading:
        self.outline.notes["directives"] = tuple(self.directives)
        return super().finish()

    actions: ClassVar = {
        **PUNCTUATION,
        **dict.fromkeys(_STATEMENTS.split(), Flow.statement),
        **dict.fromkeys(_MODIFIERS.split(), Flow.passed),
        **dict.fromkeys((b"true", b"false", b"null"), Flow.literal),
        b"this": Flow.receiver,
        b"super": super_,
        b"case": Flow.case,
        b"..": section,
    }


def read(source: bytes, language: Language) -> Reading:
    return read_with(Dart(source), language)


SYNTAX = flow_syntax(
    statement_start=rb"[A-Za-z_]",
    prepare=_prepare,
)
