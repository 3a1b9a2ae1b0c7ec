"""The callbacks of Rails' controllers, and the scopes and associations of its models."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from thrice.extractor.languages.ruby.frameworks.models import JOINS, Macro, Models, nodes_in
from thrice.extractor.languages.ruby.macros import arguments_of
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.services.conventions import Conventions, WalkStep, step_of

_CALLBACK = re.compile(rb"\b(skip_|prepend_|append_|)(before|around|after)_(?:action|filter)\b")
_WORD = re.compile(r"(?<![%\w])\w+[?!]?")


class _Rails(Conventions):
    bodies = ("program", "body_statement", "block_body", "then", "else")

    @cached_property
    def _models(self) -> Models:
        return Models(self)

    def around(self, handler: SymbolFact) -> Iterator[WalkStep]:
        lineage = self.own_classes
        named: dict[tuple[bytes, str], WalkStep] = {}
        for holder in filter(None, map(self.graph.symbols.get, reversed(lineage))):
            for change, time, macro in self._callbacks(holder):
                runs = _covers(macro, handler.name)
                if change == b"skip_":
                    if runs and not macro.options.keys() & {"if", "unless"}:
                        for name in macro.symbols:
                            named.pop((time, name), None)
                    continue
                for name in macro.symbols:
                    # Declared again, a callback replaces its earlier self.
                    named.pop((time, name), None)
                    if runs and (method := self.graph.member(lineage, name)):
                        named[time, name] = WalkStep(
                            "callback", method.id, holder.file, macro.lines[0]
                        )
                if runs and not macro.symbols:
                    yield from map(
                        step_of, self.graph.uses_within(holder.id, holder.file, macro.lines)
                    )
        yield from named.values()

    def _callbacks(self, holder: SymbolFact) -> Iterator[tuple[bytes, bytes, Macro]]:
        file, body = self.file(holder), self.declaration(holder)
        for found in _CALLBACK.finditer(file.source, *body.byte_range) if body else ():
            call = file.statement(found.start(), self.bodies)
            if call and call.type in ("if_modifier", "unless_modifier"):
                call = call.child_by_field_name("body")
            if call and call.type == "call" and call.start_byte == found.start():
                yield found[1], found[2], Macro(file, call)

    def implied(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        if symbol.symbol_kind == "variable" or self._models.macro(symbol):
            yield from self.declared_with(symbol, self.declaration(symbol))
        through = self._models.through(symbol)
        for target in filter(
            None, (self._models.associated(symbol), through.id if through else "")
        ):
            yield WalkStep("association", target, symbol.file, symbol.line)
        if symbol.symbol_kind == "method":
            yield from self._on_records(symbol)

    def _on_records(self, method: SymbolFact) -> Iterator[WalkStep]:
        """Calls that the index cannot resolve, since their receiver came from a query."""
        file, models = self.file(method), self._models
        for call in nodes_in(self.declaration(method), "call"):
            name, model = call.child_by_field_name("method"), models.receiver(call, method)
            if name is None or model is None:
                continue
            if called := models.member(model, file.text(name)):
                yield WalkStep("call", called.id, method.file, file.lines(name)[0])
            else:
                yield WalkStep("record", model, method.file, file.lines(name)[0])
            for it in arguments_of(call) if file.text(name) in JOINS else ():
                key = it.child_by_field_name("key") or it
                if joined := models.member(model, file.text(key).strip(":")):
                    yield WalkStep("call", joined.id, method.file, file.lines(key)[0])


def _covers(callback: Macro, action: str) -> bool:
    """If `only` or `except` is a constant, its actions are unknown and may include this one."""
    only, others = (_WORD.findall(callback.options.get(it, "")) for it in ("only", "except"))
    is_listed = not only or action in only or any(it[0].isupper() for it in only)
    return is_listed and action not in others


CONVENTIONS = _Rails
