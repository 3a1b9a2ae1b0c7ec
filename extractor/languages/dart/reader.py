"""The state of reading one Dart file, and what its keywords do. `syntax.py` adds the hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from thrice.extractor.languages.dart.types import steps_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.flow.chains import DOT, KEEPS, PICKS, PUNCTUATION, VALUE, VISITS
from thrice.extractor.reading.flow.reader import Flow
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import SUPER, UNKNOWN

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
_NO_TYPE = (b"", UNKNOWN)


class Dart(Flow):
    # Where the condition of the latest `if` ends.
    condition_end = 0
    members_first = nests_types = False
    soft_keywords = frozenset(_SOFT_KEYWORDS.split())
    collection_methods: ClassVar = {
        **dict.fromkeys(_PICKING.split(), PICKS),
        **dict.fromkeys(_KEEPING.split(), KEEPS),
        **dict.fromkeys(_VISITING.split(), VISITS),
    }

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        # By a type's text: its first name, and its term wherever no local has that name.
        self._types: dict[bytes, tuple[bytes, int]] = {}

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
        text = self.source[start:end]
        name, term = self._types.get(text, _NO_TYPE)
        if not term or name in self.locals:
            steps = steps_of(text)
            term = self.typed(steps)
            if steps and isinstance(steps[0], bytes) and steps[0] not in self.locals:
                self._types[text] = (steps[0], term)
        return term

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
