"""Swift's words, and the hook for each sort of declaration."""

from __future__ import annotations

import re
from typing import ClassVar

from thrice.extractor.languages.swift import declarations, statements
from thrice.extractor.languages.swift.reader import Swift, blank
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import Reading

# What the grammar rejects. It takes a directive only between whole declarations.
_DIRECTIVE = re.compile(rb"#(?:if|elseif|else|endif|error|warning)\b.*")
_THROWN = re.compile(rb"throws\([\w. ]*\)")
_VOID = re.compile(rb"\(\)(?:(?<=\(\(\))(?=[,)])|(?<= in \(\))|(?<=return \(\)))")
# It would take the parameters of a function's type for this attribute's arguments.
_TYPE_ATTRIBUTE = re.compile(rb"@(?:Sendable|MainActor|escaping|autoclosure)(?= \()")
_LAST_COMMA = re.compile(rb",(?=\s{0,200}\))")


def _prepare(source: bytes) -> bytes:
    def directive(found: re.Match[bytes]) -> bytes:
        before = source[max(0, found.start() - 100) : found.start()].rpartition(b"\n")[2]
        return found[0] if before.strip() else b"//".ljust(len(found[0]))

    mended = _DIRECTIVE.sub(directive, source)
    mended = _THROWN.sub(lambda found: b"throws".ljust(len(found[0])), mended)
    mended = _TYPE_ATTRIBUTE.sub(blank, mended).replace(b"#_", b"__")
    mended = mended.replace(b" await ", b"       ").replace(b"nonisolated(unsafe)", b" " * 19)
    return _LAST_COMMA.sub(b" ", _VOID.sub(b"[]", mended))


class _WithHooks(Swift):
    hooks: ClassVar = {
        "import_declaration": declarations.import_,
        "class_declaration": declarations.type_,
        "protocol_declaration": declarations.type_,
        "enum_entry": declarations.cases,
        "typealias_declaration": declarations.alias,
        "associatedtype_declaration": declarations.alias,
        "function_declaration": declarations.function,
        "protocol_function_declaration": declarations.function,
        "macro_declaration": declarations.function,
        "init_declaration": declarations.function,
        "deinit_declaration": declarations.function,
        "subscript_declaration": declarations.function,
        "property_declaration": declarations.property_,
        "protocol_property_declaration": declarations.property_,
        "computed_setter": statements.observer,
        "willset_clause": statements.observer,
        "didset_clause": statements.observer,
        "lambda_literal": statements.closure,
        "if_statement": statements.conditions,
        "guard_statement": statements.conditions,
        "while_statement": statements.conditions,
        "repeat_while_statement": statements.block,
        "for_statement": statements.loop,
        "do_statement": statements.block,
        "catch_block": statements.catch,
        "switch_statement": statements.switch,
        "switch_entry": statements.case,
        "operator_declaration": statements.skipped,
        "precedence_group_declaration": statements.skipped,
        "statement_label": statements.skipped,
    }


def read(source: bytes, language: Language) -> Reading:
    return _WithHooks(source).read(language, _prepare(source))
