"""Follow the code that builds Django's patterns, as far as its values are known.

Views that a decorator stores in a registry, and patterns that a function makes of its arguments,
have paths that no single file spells.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, json

from thrice.extractor.languages.python.frameworks import runtime
from thrice.extractor.languages.python.frameworks.code import Code
from thrice.extractor.languages.python.frameworks.runtime import (
    UNKNOWN,
    Dotted,
    Method,
    Outside,
    Pattern,
    Runtime,
    Store,
    items,
    key_of,
    truth,
)
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.reading.frameworks.records import Note
from thrice.extractor.reading.records import VARIABLE
from thrice.extractor.services.network import Key, Network, is_test
from thrice.extractor.services.paths import HOLE

_STEPS = 2_000_000
_DEPTH = 120
_FIXED = {"None": None, "True": True, "False": False}
_DECODER = json.Decoder(Code)


class _Frame(Struct, frozen=True):
    module: Module
    names: ChainMap[str, object]


class _Function(Struct, frozen=True, eq=False):
    code: Code
    frame: _Frame


class _LeftError(Exception):
    """`return` or `continue` was reached. Its arguments are that word and the value."""


def built_patterns(network: Network) -> Iterator[tuple[Key | None, Pattern]]:
    """What each call among a list of patterns gives, with the router of that list."""
    calls = list(network.notes("django", "built"))
    machine = _Machine(network)
    if not calls or not machine.functions:
        return
    machine.register()
    for module, note in calls:
        for it in items(machine.run(module, note)):
            if isinstance(it, Pattern):
                yield network.key(module, note.router), it


class _Machine:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._runtime = Runtime(network)
        self._stores: dict[str, Store] = {}
        self._steps, self._depth = _STEPS, 0
        self.functions = {
            symbol.id: (module, note)
            for module, note in network.notes("django", "function")
            if (symbol := network.symbol(module, note.term))
        }
        self._decoded: dict[str, object] = {}

    def register(self) -> None:
        """Do what importing the repository's modules and starting its applications does."""
        network = self._network
        for kind in ("decorated", "statement", "ready"):
            for module, note in network.notes("django", kind):
                made = UNKNOWN if is_test(module) else self.run(module, note)
                given = network.symbol(module, note.term)
                if kind == "ready" and given is not None and given.definition.parent >= 0:
                    given = network.linker.symbol(module, given.definition.parent)
                if kind != "statement" and isinstance(made, _Function):
                    self._apply(made, [given or UNKNOWN], {})

    def run(self, module: Module, note: Note) -> object:
        return self._value(_DECODER.decode(str(note.texts[0][0])), _Frame(module, ChainMap()))

    def _value(self, code: Code, frame: _Frame) -> object:
        self._steps -= 1
        if self._steps < 0 or self._depth > _DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            value = self._statement(code, frame)
        finally:
            self._depth -= 1
        return UNKNOWN if isinstance(value, str | list) and len(value) > runtime.LONGEST else value

    def _statement(self, code: Code, frame: _Frame) -> object:
        match code.kind, code.parts:
            case "do", parts:
                for it in parts:
                    self._value(it, frame)
            case "assign", (target, value):
                self._bind(target, self._value(value, frame), frame)
            case "if", (test, one, other):
                outcome = truth(self._value(test, frame))
                if outcome is None:
                    return self._either((one, other), frame)
                return self._value(one if outcome else other, frame)
            case (("for" | "each"), (target, over, body)):
                return self._loop(target, self._value(over, frame), body, frame)
            case "return", (value,):
                raise _LeftError(code.text, self._value(value, frame))
            case "def", _:
                made = frame.names[code.text] = _Function(code, frame)
                return made
            case _:
                return self._expression(code, frame)
        return None

    def _expression(self, code: Code, frame: _Frame) -> object:
        match code.kind, code.parts:
            case "string", _ if code.term:
                dotted = Dotted(code.text)
                dotted.symbol = self._network.symbol(frame.module, code.term)
                return dotted
            case "string", _:
                return code.text
            case "fixed", _:
                return _FIXED[code.text]
            case "joined", parts:
                values = [self._value(it, frame) for it in parts]
                is_one = len(values) == 1 and isinstance(values[0], str)
                return values[0] if is_one else "".join(map(runtime.text, values))
            case "name", _:
                is_local = code.text in frame.names
                return frame.names[code.text] if is_local else self._named(code, frame.module)
            case "attribute", (holder,):
                value = self._value(holder, frame)
                if value is UNKNOWN or isinstance(value, Outside):
                    return self._named(code, frame.module)
                return self._runtime.attribute(value, code.text)
            case "index", (holder, key):
                return _item(self._value(holder, frame), self._value(key, frame))
            case "list", parts:
                return self._listed(parts, frame)
            case "dict", parts:
                values = [self._value(it, frame) for it in parts]
                return dict(zip(map(key_of, values[::2]), values[1::2], strict=True))
            case "operator", parts:
                return self._operator(code.text, parts, frame)
            case "call", (callee, *arguments):
                return self._call(self._value(callee, frame), arguments, frame, code.line)
        return UNKNOWN

    def _named(self, code: Code, module: Module) -> object:
        network = self._network
        found = network.linker.named(network.linker.resolve(module, code.term))
        if not isinstance(found, Symbol):
            return Outside(name) if (name := network.written(module, code.term)) else UNKNOWN
        if found.definition.nature != VARIABLE:
            return found
        text = network.constant(found)
        return self._stores.setdefault(found.id, Store()) if text == HOLE else text

    def _listed(self, parts: Sequence[Code], frame: _Frame) -> list[object]:
        found: list[object] = []
        for it in parts:
            is_spread = it.kind == "spread" and it.parts
            found += (
                items(self._value(it.parts[0], frame)) if is_spread else [self._value(it, frame)]
            )
        return found

    def _operator(self, operator: str, parts: Sequence[Code], frame: _Frame) -> object:
        left = self._value(parts[0], frame) if parts else UNKNOWN
        if operator == "not":
            return UNKNOWN if truth(left) is None else not truth(left)
        if len(parts) != 2:
            return UNKNOWN
        if operator not in ("and", "or"):
            return runtime.operate(operator, left, self._value(parts[1], frame))
        if truth(left) is None:
            return UNKNOWN
        return left if truth(left) == (operator == "or") else self._value(parts[1], frame)

    def _call(self, callee: object, arguments: list[Code], frame: _Frame, line: int) -> object:
        if isinstance(callee, Symbol):
            if callee.id not in self.functions:
                return UNKNOWN
            if callee.id not in self._decoded:
                self._decoded[callee.id] = self.run(*self.functions[callee.id])
            callee = self._decoded[callee.id]
        given = self._listed([it for it in arguments if it.kind != "keyword"], frame)
        named = {
            it.text: self._value(it.parts[0], frame) for it in arguments if it.kind == "keyword"
        }
        if isinstance(callee, _Function):
            return self._apply(callee, given, named)
        if isinstance(callee, Method):
            return self._runtime.method(callee.holder, callee.name, given)
        if isinstance(callee, Outside):
            given += [named[it] for it in ("route", "view") if it in named]
            return self._runtime.function(callee.name, given, (frame.module, line))
        return UNKNOWN

    def _apply(self, function: _Function, given: list[object], named: dict[str, object]) -> object:
        body, *parameters = function.code.parts
        frame = _Frame(function.frame.module, function.frame.names.new_child())
        for it in parameters:
            if it.kind == "spread" and it.parts:
                frame.names[it.parts[0].text], given = given, []
            elif given and it.kind != "unknown":
                frame.names[it.text], given = given[0], given[1:]
            else:
                default = self._value(it.parts[0], function.frame) if it.parts else UNKNOWN
                frame.names[it.text] = named.get(it.text, default)
        try:
            self._value(body, frame)
        except _LeftError as left:
            return left.args[1]
        return None

    def _loop(self, target: Code, over: object, body: Code, frame: _Frame) -> list[object]:
        found: list[object] = []
        for it in items(over):
            self._bind(target, it, frame)
            try:
                found += items(self._value(body, frame))
            except _LeftError as left:
                if left.args[0] == "return":
                    raise
        return found

    def _either(self, branches: Sequence[Code], frame: _Frame) -> object:
        """Run each branch. Afterwards, whatever they do not agree on is unknown."""
        own = frame.names.maps[0]
        before, outcomes, results = dict(own), [], list[object]()
        for branch in branches:
            own.clear()
            own.update(before)
            with suppress(_LeftError):
                results.append(self._value(branch, frame))
                outcomes.append(dict(own))
        for name in [name for it in outcomes for name in it]:
            own[name] = _agreed([it[name] for it in outcomes if name in it])
        return _agreed(results)

    def _bind(self, target: Code, value: object, frame: _Frame) -> None:
        match target.kind, target.parts:
            case "name", _:
                frame.names[target.text] = value
            case "list", parts:
                values = items(value)
                for number, it in enumerate(parts):
                    self._bind(it, values[number] if len(values) == len(parts) else UNKNOWN, frame)
            case "index", (holder, key):
                held, name = self._value(holder, frame), key_of(self._value(key, frame))
                keyed = held.keyed if isinstance(held, Store) else held
                if isinstance(keyed, dict) and name is not UNKNOWN:
                    keyed[name] = value


def _item(holder: object, key: object) -> object:
    if key_of(key) is UNKNOWN or not runtime.is_known(key):
        return UNKNOWN
    if isinstance(holder, Store):
        return holder.keyed.setdefault(key_of(key), Store())
    if isinstance(holder, list) and isinstance(key, str) and key.isdecimal():
        return holder[int(key)] if int(key) < len(holder) else UNKNOWN
    return holder.get(key_of(key), UNKNOWN) if isinstance(holder, dict) else UNKNOWN


def _agreed(values: list[object]) -> object:
    """A pattern under a condition is listed, so lists are joined."""
    if values and all(
        it is values[0] or (isinstance(it, str) and it == values[0]) for it in values
    ):
        return values[0]
    if values and all(isinstance(it, list) for it in values):
        return list({id(it): it for one in values for it in items(one)}.values())
    return UNKNOWN
