"""Swift's words, and the hook for each sort of declaration."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from thrice.extractor.language import Language
from thrice.extractor.languages.swift import declarations, statements
from thrice.extractor.reading.flow.chains import KEEPS, PICKS, PUNCTUATION, VALUE, VISITS
from thrice.extractor.reading.flow.reader import Flow, flow_syntax, read_with
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import Reading

_STATEMENTS = (
    b"associatedtype break catch class continue defer deinit do else enum extension fallthrough"
    b" for func guard if import in init protocol repeat struct subscript switch throw"
    b" typealias where while"
)
_MODIFIERS = (
    b"_ as async await default fileprivate inout internal is private public rethrows static"
    b" throws try unowned nonisolated"
)
_SOFT_KEYWORDS = (
    b"actor any borrowing consuming convenience didSet dynamic each final get indirect infix"
    b" isolated lazy macro mutating nonmutating open optional override package postfix required"
    b" sending set some weak willSet"
)
_PICKING = b"first last min max randomElement popLast removeFirst removeLast"
_KEEPING = b"filter sorted reversed shuffled dropFirst dropLast prefix suffix"
_VISITING = b"map compactMap flatMap forEach contains allSatisfy firstIndex removeAll"

# The compiler's own attributes and tests, whose arguments name no symbol. `$x` is a use of `x`.
_NO_USES = re.compile(
    rb"@[a-z_]\w*(?:\([^()\n]*\))?|#(?:un)?available\([^()]*\)"
    rb"|#(?=\w)|\$(?=[A-Za-z_])|\((?:set|unsafe)\)"
)
# What the grammar rejects. It takes a directive only between whole declarations.
_DIRECTIVE = re.compile(rb"#(?:if|elseif|else|endif|error|warning)\b.*")
_THROWN = re.compile(rb"throws\([\w. ]*\)")
_VOID = re.compile(rb"\(\)(?:(?<=\(\(\))(?=[,)])|(?<= in \(\))|(?<=return \(\)))")
# It would take the parameters of a function's type for this attribute's arguments.
_TYPE_ATTRIBUTE = re.compile(rb"@(?:Sendable|MainActor|escaping|autoclosure)(?= \()")
_LAST_COMMA = re.compile(rb",(?=\s{0,200}\))")


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])


def _prepare(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    def directive(found: re.Match[bytes]) -> bytes:
        before = source[max(0, found.start() - 100) : found.start()].rpartition(b"\n")[2]
        return found[0] if before.strip() else b"//".ljust(len(found[0]))

    mended = _DIRECTIVE.sub(directive, source)
    mended = _THROWN.sub(lambda found: b"throws".ljust(len(found[0])), mended)
    mended = _TYPE_ATTRIBUTE.sub(_blank, mended).replace(b"#_", b"__")
    mended = mended.replace(b" await ", b"       ").replace(b"nonisolated(unsafe)", b" " * 19)
    return _LAST_COMMA.sub(b" ", _VOID.sub(b"[]", mended)), []


class Swift(Flow):
    adds_bases = True
    soft_keywords = frozenset(_SOFT_KEYWORDS.split())
    collection_methods: ClassVar = {
        **dict.fromkeys(_PICKING.split(), PICKS),
        **dict.fromkeys(_KEEPING.split(), KEEPS),
        **dict.fromkeys(_VISITING.split(), VISITS),
    }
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

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # Modules by the attribute of their import, and top-level names by their visibility.
        self.listed: dict[str, list[str]] = defaultdict(list)

    def interpolations(self, string: Node) -> Iterable[tuple[int, int]]:
        if self.source.find(b"(", *string.byte_range) < 0:
            return ()
        parts = string.children_by_field_name("interpolation")
        inner = [it.child_by_field_name("interpolation") or it for it in parts]
        values = [it.child_by_field_name("value") for it in inner]
        return [it.byte_range for it in values if it is not None]

    def hide(self, code: bytearray) -> None:
        code[:] = _NO_USES.sub(_blank, bytes(code))

    def key_path(self, start: int) -> None:
        self.current, self.last = self.visited(self.callee), VALUE

    def stop_binding(self, _: None) -> None:
        self.binding_depth = -1

    def open_block(self, end: int) -> None:
        self.enter(end)

    def set_subject(self, _: None) -> None:
        self.place.subject = self.value()

    def open_property(self, span: tuple[int, Entry, int, int]) -> None:
        end, entry, declared, value_end = span
        self.enter(end, entry).result = declared
        if value_end and not declared:
            self.at(value_end, self.set_value, entry)

    def finish(self) -> Reading:
        for entry in self.entries.values():
            if entry.sites and entry.sites[0][0] == "struct":
                entry.members.setdefault("init", entry.term)  # The memberwise one.
        self.outline.notes.update({key: tuple(names) for key, names in self.listed.items()})
        return super().finish()

    actions: ClassVar = {
        **PUNCTUATION,
        **dict.fromkeys(_STATEMENTS.split(), Flow.statement),
        **dict.fromkeys(_MODIFIERS.split(), Flow.passed),
        **dict.fromkeys((b"true", b"false", b"nil"), Flow.literal),
        **dict.fromkeys((b"self", b"Self"), Flow.receiver),
        **dict.fromkeys((b"let", b"var"), Flow.binder),
        b"super": Flow.super_,
        b"case": Flow.case,
        b"return": Flow.return_,
        b"\\": key_path,
    }


def read(source: bytes, language: Language) -> Reading:
    return read_with(Swift(source), language)


SYNTAX = flow_syntax(
    statement_start=rb"(?:(?:public|private|fileprivate|final|open|package) )*"
    rb"(?:class|struct|enum|protocol|extension|actor|func|import) ",
    prepare=_prepare,
)
