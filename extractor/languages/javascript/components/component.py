"""What Vue and Svelte share: a file exports one component, which owns its template."""

from __future__ import annotations

from abc import ABC, abstractmethod

from msgspec.structs import replace

from thrice.extractor.languages.javascript import bindings
from thrice.extractor.languages.javascript.components.program import TEMPLATE
from thrice.extractor.languages.javascript.syntax import SYNTAX
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import NAMESPACE, NO_SYMBOL
from thrice.extractor.reading.scopes import Binding
from thrice.extractor.reading.syntax import Hook, Syntax

_HOME = -3


class Component(ABC):
    """The hooks that read one file, in place of JavaScript's own."""

    def __init__(self) -> None:
        self._number = NO_SYMBOL
        self._template_end = 0

    def syntax(self) -> Syntax:
        return replace(SYNTAX, hooks={**SYNTAX.hooks, **self.hooks()})

    def hooks(self) -> dict[str, Hook]:
        return {"program": self.program, "loop": self._loop}

    def number(self, declarer: Declarer) -> int:
        if self._number == NO_SYMBOL:
            self._number = declarer.define(
                b"default", NAMESPACE, "component", 0, parent=NO_SYMBOL, home=_HOME
            )
            declarer.drafts[self._number].is_type = True
            declarer.exports["default"] = declarer.binding_of(self._number)
        return self._number

    def program(self, declarer: Declarer, node: Node, captures: Captures) -> None:
        self.number(declarer)

    @abstractmethod
    def template(self, declarer: Declarer, node: Node) -> None:
        """Bind what the template sees. Its scope is open, and the scripts have been read."""

    def _loop(self, declarer: Declarer, node: Node, captures: Captures) -> None:
        bindings.loop(declarer, node, captures)
        if node.start_byte < self._template_end:
            # In `item in item.children`, the second is the outer one.
            body = node.child_by_field_name("body") or node
            declarer.scopes.current.visible_from = body.start_byte
        elif declarer.source.startswith(TEMPLATE, node.start_byte):
            self._template_end = node.end_byte
            declarer.scopes.current.owner = self.number(declarer)
            declarer.bind(declarer.scopes.current, b"$template", Binding(0, 0))
            self.template(declarer, node)
