"""Read an expression as a path or a URL, in any grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.assignments import MEMBERS, NAMES, Write
from thrice.extractor.reading.frameworks.calls import Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.loops import Loops, LoopSyntax
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

# The most nodes that are visited for one expression. It also bounds the recursion.
_STEPS = 120
_LONGEST_CALLEE = 100
_QUOTED = re.compile(rb"""[A-Za-z@$]{0,3}(#{0,4})(\"\"\"|'''|["'`])""")
_SPLICES = ("interpolation", "template_substitution", "interpolated_expression")
_JOINED = ("concatenated_string", "chained_string")
_BINARY = ("binary_operator", "binary_expression", "binary", "additive_expression")
_CONDITIONALS = ("conditional_expression", "ternary_expression", "if_expression")
_BLOCKS = ("block", "else_clause", "control_structure_body", "statements")
_CHOICES = ("boolean_operator", "elvis_expression")


# The text that a call gives, or None if the rule does not apply to it.
TextRule = Callable[["Texts", Invocation], Text | None]


class TextSyntax(Struct, frozen=True, kw_only=True):
    """How a language builds text, beyond literals, interpolation and concatenation."""

    # Tried in this order: the callee as it is written, `.name` for a method, and `*` for any call.
    calls: Mapping[str, TextRule] = {}
    # Reads any other expression, or gives None to leave it to the usual forms.
    expression: Callable[[Texts, Node], Text | None] = lambda texts, node: None
    # The HTTP method that a library's constant stands for, as in `Method::POST`.
    http_method: Callable[[Texts, Node], str] = lambda texts, node: ""


class Texts(Calls):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], language: Language) -> None:
        adapter = language.module(language.adapter_in) if language.adapter_in else None
        super().__init__(expressions, roots, adapter.CALL_SYNTAX if adapter else CallSyntax())
        self._texts: TextSyntax = adapter.TEXT_SYNTAX if adapter else TextSyntax()
        self._steps = self._depth = 0
        self.loops = Loops(self, getattr(adapter, "LOOP_SYNTAX", LoopSyntax()), self.literal)

    def item(self, node: Node) -> Node | None:
        return self.loops.item(node)

    def branch(self, node: Node) -> Node | None:
        """While a reader explores, the side of a conditional expression that this run takes."""
        sides = _sides(node) if self.choices.is_exploring else []
        tested = self.string(node.child_by_field_name("condition")) if sides else ""
        return self.choices.branch(sides, tested or node) if sides else None

    def text(self, node: Node | None) -> Text:
        """Strings, templates, sums, locals and named constants. Anything else is a hole."""
        self._steps = self._steps + 1 if self._depth else 0
        if node is None or self._steps > _STEPS:
            return (UNKNOWN,)
        self.choices.met = self.choices.met if self._depth else []
        self._depth += 1
        try:
            node = self.bare(node)
            if side := self.branch(node):
                return self.text(side)
            call = self.call(node)
            text = self._called(call) if call else self._texts.expression(self, node)
            return self._usual(node) if text is None else text
        finally:
            self._depth -= 1
            self.choices.met = self.choices.met if self._depth else None

    def captured(self, name: bytes, at: Node) -> Text | None:
        """The text of a variable that is assigned again, for a use that no node spells."""
        reach = self.assignments.reaching(at, name) if self.assignments.count(name) > 1 else None
        if reach is None or not reach.writes:
            return None
        write = self.choices.branch(reach.writes, reach)
        return (UNKNOWN,) if reach.is_carried else self.written_by(write)

    def written_by(self, write: Write) -> Text:
        """The text of a variable after an assignment."""
        before = self.text(write.name) if write.is_added else ()
        return before + self.text(write.value)

    def literal(self, node: Node | None) -> str | None:
        """The text, if this file alone says all of it."""
        text = self.text(node)
        return "".join(map(str, text)) if all(isinstance(it, str) for it in text) else None

    def method(self, node: Node | None) -> Text:
        """Like `text`, for an expression that may be a library's constant for an HTTP method."""
        name = node and self._texts.http_method(self, node)
        return (name,) if name else self.text(node)

    def optional(self, node: Node | None) -> Text:
        """Like `text`, but what is absent is empty, rather than a hole."""
        return () if node is None else self.text(node)

    def first_known(self, nodes: Iterable[Node | None]) -> Text:
        """Of alternatives, such as a setting and its default, the first that has literal text."""
        texts = [self.text(node) for node in nodes]
        literal = (text for text in texts if any(isinstance(piece, str) for piece in text))
        return next(literal, None) or next((text for text in texts if any(text)), (UNKNOWN,))

    def formatted(self, template: Node | None, place: str, arguments: Sequence[Node]) -> Text:
        """Put the arguments, in order, where the regular expression `place` is found."""
        pieces: list[str | int] = []
        waiting = iter(arguments)
        for piece in self.text(template):
            if isinstance(piece, int):
                pieces.append(piece)
                continue
            first, *rest = re.split(place, piece)
            pieces.append(first)
            for after in rest:
                pieces += (*self.text(next(waiting, None)), after)
        return tuple(piece for piece in pieces if piece != "")

    def _called(self, call: Invocation) -> Text | None:
        start, end = (call.receiver or call.callee).start_byte, call.word.end_byte
        written = self.source[start:end] if end - start < _LONGEST_CALLEE else b""
        # A leading `::` or backslash only says that the name is global.
        name = written.decode("utf-8", "replace").lstrip(":\\")
        for key in (name, f".{call.name}" if call.receiver else "", "*"):
            if (rule := self._texts.calls.get(key)) and (text := rule(self, call)) is not None:
                return text
        return None

    def _usual(self, node: Node) -> Text:
        kind = node.type
        if kind in _JOINED:
            parts = (child for child in node.named_children if not child.is_extra)
            return tuple(piece for child in parts for piece in self.text(child))
        if "string" in kind:
            return self._string(node)
        if (kind in _BINARY or kind in _CHOICES) and node.child_count == 3:
            left, operator, right = node.children
            if operator.type in ("+", "."):
                return self.text(left) + self.text(right)
            is_choice = operator.type in ("||", "??", "or", "?:")
            return self.first_known((left, right)) if is_choice else (UNKNOWN,)
        if kind == "property_identifier":
            # The key of a literal object, which a loop gave.
            return (self.string(node),)
        if write := self.last_write(node):
            reach = self.reach(node, 1)
            return (UNKNOWN,) if reach and reach.is_carried else self.written_by(write)
        if parameter := self.parameter(node):
            is_followed = self.choices.is_exploring and self.loops.follow_calls(parameter[0])
            if is_followed and (given := self.item(node)):
                return self.text(given)
            is_own = self.number_of(parameter[0]) == self.declared.scopes.at(node.start_byte).owner
            return (-1 - parameter[1] if is_own else UNKNOWN,)
        if kind in MEMBERS and (write := self._member_write(node)):
            return self.written_by(write)
        if kind in NAMES and self._is_imported_twice(node):
            return (UNKNOWN,)
        value = self.assigned(node)
        return (self.expressions.term(node),) if value is None else self.text(value)

    def _member_write(self, node: Node) -> Write | None:
        """For `settings.root`, an assignment in this file that takes the place of its value."""
        name = self.declared.text(node)
        is_changed = self.assignments.count(name) and not name.startswith((b"self.", b"this."))
        reach = self.assignments.reaching(node) if is_changed else None
        if reach is None or not reach.writes:
            return None
        return self.choices.branch([*[None] * (not reach.is_certain), *reach.writes], reach)

    def _is_imported_twice(self, node: Node) -> bool:
        """As in the two sides of a `try`."""
        name = self.string(node)
        sources = {it.specifier for it in self.declared.imports if it.name == name}
        return len(sources) > 1 and self.local(node) is None and not self.reach(node, 1)

    def _string(self, node: Node) -> Text:
        source, (start, end) = self.declared.source, node.byte_range
        opening = _QUOTED.match(source, start, end)
        if opening is None:
            return (UNKNOWN,)
        is_raw = b"r" in opening[0].lower() or b"@" in opening[0]
        at, end = opening.end(), end - len(opening[1]) - len(opening[2])
        pieces: list[str | int] = []
        for child in node.named_children:
            splice = self._splice(child)
            if splice is not None:
                before = source[at : child.start_byte]
                # Kotlin and PHP leave the marks around a splice outside its node.
                outside = child.type not in _SPLICES[:2]
                mark = re.search(rb"\$?\{\Z|\$\Z", before[-2:]) if outside else None
                pieces.append(
                    _unescaped(before[: len(before) - len(mark[0] if mark else b"")], is_raw)
                )
                pieces += self.text(splice)
                at = child.end_byte + bool(mark and mark[0].endswith(b"{"))
        pieces.append(_unescaped(source[at:end], is_raw))
        return tuple(piece for piece in pieces if piece != "") or ("",)

    def _splice(self, child: Node) -> Node | None:
        if child.type in _SPLICES:
            inner = (it for it in child.named_children if it.type != "interpolation_brace")
            return next(inner, child)
        is_value = child.type.endswith(("_expression", "_identifier", "variable_name"))
        return child if is_value else None


def _sides(node: Node) -> list[Node]:
    """The values of which a conditional expression gives one."""
    if node.type == "match_expression":
        arms = children_of(node.child_by_field_name("body"))
        sides = [it.child_by_field_name("value") for it in arms]
    elif node.type not in _CONDITIONALS:
        return []
    elif node.child_by_field_name("condition") is None:
        sides = [*children_of(node)[::2]]
    else:
        first = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        sides = [first or node.children[0], node.child_by_field_name("alternative")]
    return [_last_inside(it) for it in sides[: limits.ROUTER_PREFIXES] if it is not None]


def _last_inside(node: Node) -> Node:
    while node.type in _BLOCKS and (inside := children_of(node)):
        node = inside[-1]
    return node


def _unescaped(text: bytes, is_raw: bool) -> str:
    if not is_raw and b"\\" in text:
        text = re.sub(rb"""\\([\\"'/])""", rb"\1", text)
    return text.decode("utf-8", "replace")
