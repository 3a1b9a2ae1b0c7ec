"""Work out what a route file declares, by following its code as far as its values are known."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.languages.ruby.frameworks import values
from thrice.extractor.languages.ruby.frameworks.code import Code
from thrice.extractor.languages.ruby.frameworks.project import Project
from thrice.extractor.languages.ruby.frameworks.values import (
    SELF,
    UNKNOWN,
    Constant,
    Name,
    Options,
    Pattern,
    is_known,
    is_true,
    text,
)
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.services.paths import HOLE

Scope = TypeVar("Scope")

_STEPS = 300_000
_DEPTH = 90
_FIXED = {"nil": None, "true": True, "false": False, "self": SELF}
_LOOPS = ("each", "each_pair", "each_with_index", "map", "flat_map", "each_key", "each_value")
_HOOKS = {"extend": "extended", "include": "included", "register": "registered"}


class Frame(Struct, frozen=True):
    module: Module
    names: ChainMap[str, object]


class Block(Struct, frozen=True, eq=False):
    code: Code
    frame: Frame


class Message(Struct, frozen=True):
    """A call of the framework's own language."""

    name: str
    arguments: list[object]
    options: Options
    # UNKNOWN if there is a block whose code was not kept.
    block: object
    module: Module
    line: int

    @property
    def first(self) -> object:
        return self.arguments[0] if self.arguments else None


class _LeftError(Exception):
    """`next` or `return` was reached."""


class Machine(Generic[Scope]):
    """A framework says in `receive` what its calls mean. `scope` is what the blocks around set."""

    def __init__(self, project: Project, scope: Scope) -> None:
        self.project = project
        self.scope = scope
        self.steps = _STEPS
        self._depth = 0
        self._methods: dict[str, Block] = {}
        self._mixins: list[Symbol] = []
        self._defaults: Options = {}

    def receive(self, message: Message) -> None:
        raise NotImplementedError

    def start(self, module: Module, code: Code) -> None:
        with suppress(_LeftError):
            self._value(code, Frame(module, ChainMap()))

    def run(
        self, block: object, scope: Scope, arguments: Sequence[object] = (), given: object = None
    ) -> object:
        if not isinstance(block, Block):
            return UNKNOWN
        parameters, body = block.code.parts
        frame = Frame(block.frame.module, block.frame.names.new_child())
        if block.code.kind == "def":
            frame.names["yield"] = given
        elif arguments and not parameters.parts:
            frame.names.update({"it": arguments[0], "_1": arguments[0]})
        outer, self.scope = self.scope, scope
        try:
            self._bind(parameters.parts, list(arguments), given, frame)
            return self._value(body, frame)
        except _LeftError:
            return UNKNOWN
        finally:
            self.scope = outer

    def _bind(
        self, parameters: Sequence[Code], arguments: list[object], given: object, frame: Frame
    ) -> None:
        options: Options = {}
        takes_options = any(it.text.startswith((":", "**")) for it in parameters)
        if takes_options and arguments and isinstance(last := arguments[-1], dict):
            options, arguments = dict(last), arguments[:-1]
        for parameter in parameters:
            name, value = parameter.text.lstrip("*:&"), self._value(parameter.parts[0], frame)
            mark = parameter.text.removesuffix(name)
            if mark == "*":
                value, arguments = arguments, []
            elif mark:
                value = (
                    options.pop(name, value) if mark == ":" else given if mark == "&" else options
                )
            elif arguments:
                value = arguments.pop(0)
            frame.names[name] = value

    def _value(self, code: Code, frame: Frame) -> object:
        self.steps -= 1
        if code.kind == "symbol":
            return Name(code.text)
        if code.kind == "string":
            return code.text
        if code.kind in _FIXED:
            return _FIXED[code.kind]
        if self.steps < 0 or self._depth > _DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            is_call = code.kind == "call"
            return values.bounded(self._call(code, frame) if is_call else self._other(code, frame))
        finally:
            self._depth -= 1

    def _other(self, code: Code, frame: Frame) -> object:
        kind, parts = code.kind, code.parts
        if kind == "list":
            items: list[object] = []
            for it in parts:
                is_spread = it.kind == "splat" and it.parts
                items += (
                    values.listed(self._value(it.parts[0], frame))
                    if is_spread
                    else [self._value(it, frame)]
                )
            return items
        if kind == "hash":
            return self._hash(parts, frame)
        if kind == "do":
            if code.text == "?":
                self._either((*parts, Code("nil")), frame)
                return UNKNOWN
            results = [self._value(it, frame) for it in parts]
            return results[-1] if results else None
        if kind == "joined":
            joined = "".join([text(self._value(it, frame)) for it in parts])
            return Name(joined) if code.text else joined
        if kind in ("name", "constant") and code.text in frame.names:
            return frame.names[code.text]
        if kind == "name":
            return self._send(Message(code.text, [], {}, None, frame.module, code.line), frame)
        if kind == "constant":
            held = self.project.network.text(frame.module, (code.term,))
            return Constant(code.text, frame.module, code.term) if held == HOLE else held
        if kind == "assign":
            value = self._value(parts[0], frame)
            self._set(frame, {code.text: value})
            return value
        if kind == "if":
            test = self._value(parts[0], frame)
            if is_known(test):
                return self._value(parts[1 if is_true(test) else 2], frame)
            self._either(parts[1:], frame)
        elif kind == "def":
            self._methods[code.text] = Block(code, frame)
        elif kind == "leave":
            raise _LeftError
        return (
            Block(code, frame)
            if kind == "block"
            else Pattern(code.text)
            if kind == "regex"
            else UNKNOWN
        )

    def _either(self, branches: Sequence[Code], frame: Frame) -> None:
        """Run each branch. Afterwards, a text on which they do not agree is unknown."""
        before = {name: it for name, it in frame.names.items() if isinstance(it, str)}
        self.steps -= len(before) // 8
        outcomes = []
        for branch in branches:
            self._set(frame, before)
            self._perhaps(branch, frame)
            outcomes.append({name: it for name, it in frame.names.items() if isinstance(it, str)})
        for name in {name for it in outcomes for name in it}:
            held = {it[name] for it in outcomes if name in it}
            self._set(frame, {name: held.pop() if len(held) == 1 else UNKNOWN})

    def _set(self, frame: Frame, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            next((it for it in frame.names.maps if name in it), frame.names)[name] = value

    def _perhaps(self, code: Code, frame: Frame) -> object:
        """Run code that may be skipped. A `next` or `return` in it ends only that code."""
        with suppress(_LeftError):
            return self._value(code, frame)
        return UNKNOWN

    def _hash(self, parts: Sequence[Code], frame: Frame) -> Options:
        made: Options = {}
        for key, held in zip(parts[::2], parts[1::2], strict=True):
            value = self._value(held, frame)
            if key.kind != "splat":
                name = self._value(key, frame)
                made[name if isinstance(name, str | Constant) else UNKNOWN] = value
            elif isinstance(value, dict):
                made |= value
        return made

    def _call(self, code: Code, frame: Frame) -> object:
        name, receiver = code.text, self._value(code.parts[0], frame)
        if name in ("||", "or", "&&", "and"):
            if is_known(receiver) and is_true(receiver) == (name in ("||", "or")):
                return receiver
            other = values.listed(self._perhaps(code.parts[1], frame))[:1] or [None]
            # A setting counts as its default.
            is_default = name in ("||", "or") and isinstance(other[0], str)
            return other[0] if is_known(receiver) or is_default else UNKNOWN
        arguments = list(values.listed(self._value(code.parts[1], frame)))
        block = self._value(code.parts[2], frame)
        if receiver is SELF:
            last = arguments[-1] if arguments else None
            options = last if isinstance(last, dict) else {}
            arguments = arguments[:-1] if isinstance(last, dict) else arguments
            return self._send(
                Message(name, arguments, self._defaults | options, block, frame.module, code.line),
                frame,
            )
        if name in _LOOPS:
            return [
                self.run(block, self.scope, it)
                for it in _turns(receiver, name, block)
                if self.steps > 0
            ]
        if name == "call":
            return self.run(receiver, self.scope, arguments)
        if isinstance(receiver, Constant):
            if receiver.written == "ENV" and name == "fetch":
                return arguments[1] if len(arguments) > 1 else self.run(block, self.scope)
            if receiver.written == "Rack::Builder":
                self.run(block, self.scope)
            if receiver.written in ("Rack::URLMap", "Rack::Cascade") and arguments:
                return arguments[0]
            if name in ("new", "app", "freeze"):
                return receiver
        if isinstance(receiver, str) and name in ("pluralize", "singularize"):
            inflector = self.project.inflector
            return (inflector.plural if name == "pluralize" else inflector.singular)(receiver)
        return values.apply(receiver, name, arguments)

    def _send(self, message: Message, frame: Frame) -> object:
        name, arguments = message.name, message.arguments
        if name in ("send", "public_send", "__send__") and arguments:
            name, arguments = text(arguments[0]), arguments[1:]
            message = replace(message, name=name, arguments=arguments)
        whole = [*arguments, message.options] if message.options else arguments
        if name == "yield":
            return self.run(frame.names.get("yield"), self.scope, whole)
        if name == "block_given?":
            return frame.names.get("yield") is not None
        if name in ("lambda", "proc"):
            return message.block
        if name == "Array":
            return values.listed(message.first)
        if name in _HOOKS:
            for mixin in filter(None, map(self.project.symbol, arguments)):
                self._mix_in(mixin, _HOOKS[name])
        elif name == "with_options":
            outer, self._defaults = self._defaults, message.options
            self.run(message.block, self.scope, [SELF])
            self._defaults = outer
        elif name != "draw" and (method := self._method(name)):
            return self.run(method, self.scope, whole, message.block)
        else:
            self.receive(message)
        return UNKNOWN

    def _mix_in(self, mixin: Symbol, hook: str) -> None:
        if mixin.id not in (it.id for it in self._mixins):
            self._mixins.insert(0, mixin)
        self.run(self._helper(f"{mixin.id}.{hook}"), self.scope, [SELF])
        for module, code in self.project.bodies.get(mixin.id, ()) if hook == "included" else ():
            self.start(module, code)

    def _method(self, name: str) -> Block | None:
        members = (self.project.network.member(it, name) for it in self._mixins)
        helpers = (self._helper(it.id) for it in members if it is not None)
        return self._methods.get(name) or next(filter(None, helpers), None)

    def _helper(self, symbol_id: str) -> Block | None:
        found = self.project.helpers.get(symbol_id)
        return found and Block(found[1], Frame(found[0], ChainMap()))


def _turns(collection: object, method: str, block: object) -> list[Sequence[object]]:
    """The arguments of each turn of a loop. One over something unknown has one turn."""
    count = len(block.code.parts[0].parts) if isinstance(block, Block) else 0
    if isinstance(collection, dict):
        return [it[method == "each_value" :] for it in collection.items()]
    if not isinstance(collection, list):
        return [[UNKNOWN] * max(count, 1)]
    if method == "each_with_index":
        return [(it, str(number)) for number, it in enumerate(collection)]
    return [it if isinstance(it, list) and count > 1 else [it] for it in collection]
