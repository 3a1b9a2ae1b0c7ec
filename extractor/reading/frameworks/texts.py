"""Read an expression as a path or a URL, in any grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct
from tree_sitter import Node

from thrice.extractor.model.language import Language
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.calls import Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.records import UNKNOWN

# The most nodes that are visited for one expression. It also bounds the recursion.
_STEPS = 120
_LONGEST_CALLEE = 100
_QUOTED = re.compile(rb"""[A-Za-z@$]{0,3}(#{0,4})(\"\"\"|'''|["'`])""")
_SPLICES = ("interpolation", "template_substitution", "interpolated_expression")
_JOINED = ("concatenated_string", "chained_string")
_BINARY = ("binary_operator", "binary_expression", "binary", "additive_expression")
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

    def text(self, node: Node | None) -> Text:
        """Strings, templates, sums, locals and named constants. Anything else is a hole."""
        self._steps = self._steps + 1 if self._depth else 0
        if node is None or self._steps > _STEPS:
            return (UNKNOWN,)
        self._depth += 1
        node = self.bare(node)
        call = self.call(node)
        text = self._called(call) if call else self._texts.expression(self, node)
        text = self._usual(node) if text is None else text
        self._depth -= 1
        return text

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
        if parameter := self.parameter(node):
            is_own = self.number_of(parameter[0]) == self.declared.scopes.at(node.start_byte).owner
            return (-1 - parameter[1] if is_own else UNKNOWN,)
        value = self.assigned(node)
        return (self.expressions.term(node),) if value is None else self.text(value)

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


def _unescaped(text: bytes, is_raw: bool) -> str:
    if not is_raw and b"\\" in text:
        text = re.sub(rb"""\\([\\"'/])""", rb"\1", text)
    return text.decode("utf-8", "replace")
