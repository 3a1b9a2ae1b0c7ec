"""Run the pass over one file.

A query's captures are `@role.comment`, `@role.string`, `@role.generic` and `@use.type`, which say
how to take the tokens, and `@hook.declare`, which calls the hook for the node's type.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Mapping
from heapq import heappop
from typing import ClassVar

from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.model.places import Positions
from thrice.extractor.native.core import Node, Tokens
from thrice.extractor.reading.brackets import blanked
from thrice.extractor.reading.flow.chains import ARGUMENT_START, CLOSURE, DOT, Chains
from thrice.extractor.reading.flow.extensions import Extensions
from thrice.extractor.reading.flow.names import CLAIMED
from thrice.extractor.reading.grammar import Event, Matches, grammar_of
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import AS_TYPE, ELEMENT, Reading

_BEFORE_LABELS = (ARGUMENT_START, CLOSURE)
_NAME_STARTS = tuple(it in b"_$" or it > 127 or chr(it).isalpha() for it in range(256))


class Flow(Chains, ABC):
    # What is called at the start of each node captured as `@hook.declare`, by its type.
    hooks: ClassVar[Mapping[str, Callable[..., None]]]
    # Whether an extension can give a type more bases.
    adds_bases = False

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.extensions = Extensions()
        # The tokens before this offset are passed over.
        self.skip_to = 0

    @abstractmethod
    def interpolations(self, string: Node) -> Iterable[tuple[int, int]]:
        """The stretches of code in a string."""

    def hide(self, code: bytearray) -> None:
        """Blank whatever else holds no use."""

    def bind_value(self, local: tuple[bytes, int]) -> None:
        """Bind a local to its declared type, or else to the expression that has just ended."""
        self.bind(local[0], local[1] or self.value())

    def bind_element(self, local: tuple[bytes, int]) -> None:
        self.bind(local[0], local[1] or self.terms.apply(ELEMENT, self.value()))

    def bind_all(self, parameters: Iterable[tuple[bytes, int]]) -> None:
        for name, term in parameters:
            self.bind(name, term)

    def set_value(self, entry: Entry) -> None:
        entry.value = entry.value or self.value()

    def _code(self, captured: Mapping[str, list[Node]]) -> bytes:
        """The source without comments and the text of strings."""
        code = bytearray(self.source)
        for node in captured["role.comment"]:
            start, end = node.byte_range
            code[start:end] = b" " * (end - start)
        for node in sorted(captured["role.string"], key=lambda it: it.start_byte):
            start, end = node.byte_range
            if end > start:
                kept = [(at, code[at:to]) for at, to in self.interpolations(node) if at > start + 1]
                code[start:end] = b"0".ljust(end - start)
                for at, text in kept:
                    code[at - 1 : at + len(text)] = b"," + text
                if kept:
                    code[start], code[end - 1] = 1, 2
        for node in captured["role.generic"]:
            start, end = node.byte_range
            if code[start : start + 1] == b"<" and code[end - 1] == 62:
                code[start], code[end - 1] = 3, 2
                self.generic_ends[start] = end
        self.hide(code)
        return bytes(code)

    def _catch_up(self, offset: int, nodes: list[Event]) -> int:
        """Do all that is due up to `offset`, and say when there is more."""
        due = self.due
        while True:
            start = nodes[-1][0]
            if due and due[0][0] <= start:
                if due[0][0] > offset:
                    return due[0][0]
                _, _, action, argument = heappop(due)
                action(argument)
            elif start > offset:
                return start
            else:
                node = nodes.pop()[2]
                if self.has_room(node):
                    self.hooks[node.type](self, node)

    def read(self, language: Language, prepared: bytes) -> Reading:
        """`prepared` is parsed in place of the source, and has the same length."""
        grammar = grammar_of(language)
        parsed = grammar.parse(prepared)
        if parsed is None:
            return Reading(skipped="parse_budget")
        matches, is_whole = grammar.match(parsed.roots)
        self.outline.syntax_error(parsed.error_at)
        self.source = blanked(self.source, parsed.left_out)
        self._run(matches, parsed.roots[0])
        reading = self.finish()
        if is_whole or reading.problem == "too_deep":
            return reading
        return replace(reading, problem="too_deep", problem_line=None)

    def _run(self, matches: Matches, root: Node) -> None:
        captured = matches.marks
        code, size = self._code(captured) + b" ", len(self.source)
        self.roles = dict.fromkeys([it.start_byte for it in captured["use.type"]], AS_TYPE)
        nodes = matches.events
        nodes.append((size + 2, "", root, {}))
        nodes.reverse()
        action_of, next_stop, name, select = self.actions.get, 0, self.name, self.select
        for start, token in Tokens(code):
            if start >= next_stop:
                next_stop = self._catch_up(start, nodes)
                if start < self.skip_to:
                    next_stop = 0
                    continue
            action = action_of(token)
            if _NAME_STARTS[token[0]]:
                last = self.last
                if last == DOT:
                    select(token, start)
                elif last in _BEFORE_LABELS and code[start + len(token)] == 58:
                    self.labelled(token, start)
                elif action is None:
                    name(token, start)
                else:
                    action(self, start)
            elif action is not None:
                action(self, start)
            elif token[0] in b"0123456789":
                self.literal(start)
            else:
                self.operator(start)
        self._catch_up(size + 1, nodes)

    def finish(self) -> Reading:
        self.due.clear()
        self.extensions.finish(self, adds_bases=self.adds_bases)
        reading = self.outline.finish()
        self.local_offsets += [at for at, role in self.roles.items() if role == CLAIMED]
        unplaced = reading.positions.uses
        offsets = [-1] * (len(unplaced) // 16) + self.uses[::4]
        self.uses[::4] = map(self.outline.line, self.uses[::4])
        uses, *others = (
            array("i", it).tobytes()
            for it in (self.uses, offsets, self.local_offsets, self.defining)
        )
        return replace(reading, positions=Positions(unplaced + uses, *others))
