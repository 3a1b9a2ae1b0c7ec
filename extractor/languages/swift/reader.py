"""The state of reading one Swift file, and what its keywords do. `syntax.py` adds the hooks."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import ClassVar

from thrice.extractor.native.core import Node
from thrice.extractor.reading.flow.chains import KEEPS, PICKS, PUNCTUATION, VALUE, VISITS
from thrice.extractor.reading.flow.reader import Flow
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


def blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])


class Swift(Flow):
    adds_bases = True
    soft_keywords = frozenset(_SOFT_KEYWORDS.split())
    collection_methods: ClassVar = {
        **dict.fromkeys(_PICKING.split(), PICKS),
        **dict.fromkeys(_KEEPING.split(), KEEPS),
        **dict.fromkeys(_VISITING.split(), VISITS),
    }

    def interpolations(self, string: Node) -> Iterable[tuple[int, int]]:
        if self.source.find(b"(", *string.byte_range) < 0:
            return ()
        parts = string.children_by_field_name("interpolation")
        inner = [it.child_by_field_name("interpolation") or it for it in parts]
        values = [it.child_by_field_name("value") for it in inner]
        return [it.byte_range for it in values if it is not None]

    def hide(self, code: bytearray) -> None:
        code[:] = _NO_USES.sub(blank, bytes(code))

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
