"""Dart's words, and the hook for each sort of declaration."""

from __future__ import annotations

import re
from typing import ClassVar

from thrice.extractor.languages.dart import declarations, directives, functions
from thrice.extractor.languages.dart.reader import Dart
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import Reading

# What the grammar rejects: a pattern with no fields, `library;`, a null-aware element and a
# variable called `get` or `set`.
_EMPTY_PATTERN = re.compile(rb"\(\)(?=\s{0,40}(?:(:)|=>|\|\||when\b))")
_PATTERN_START = re.compile(rb"(?:(\bcase|\|\|)|[{,])\s+(?:\w+\.)?_?[A-Z][\w$]*(?:<[\w<>?, ]*>)?\Z")
_NULL_AWARE = re.compile(rb"\n[ \t]+\?(?=[\w(])")
_ACCESSOR_AS_NAME = re.compile(rb"et(?<= [gs]et)(?=;| = )")
_OVERRIDE = re.compile(rb"@override(?=\s)")
_LOOK_BACK = 120


def _prepare(source: bytes) -> bytes:
    def empty_pattern(found: re.Match[bytes]) -> bytes:
        start = _PATTERN_START.search(source, max(0, found.start() - _LOOK_BACK), found.start())
        return b" _" if start and (start[1] or not found[1]) else b"()"

    def element(found: re.Match[bytes]) -> bytes:
        is_element = source[found.start() - 1] in b"[{,"
        return found[0].replace(b"?", b" ") if is_element else found[0]

    mended = _NULL_AWARE.sub(element, _EMPTY_PATTERN.sub(empty_pattern, source))
    mended = _ACCESSOR_AS_NAME.sub(b"__", mended)
    # Lines are counted in the source, so the name may take the place of two line ends.
    return (b"\n" + mended).replace(b"\nlibrary;\n\n", b"\nlibrary a;", 1)[1:]


class _WithHooks(Dart):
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


def read(source: bytes, language: Language) -> Reading:
    # It means nothing here, and can be a fifth of the tokens.
    source = _OVERRIDE.sub(b" " * len(b"@override"), source)
    return _WithHooks(source).read(language, _prepare(source))
