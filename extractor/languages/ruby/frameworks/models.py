"""The model that an association, or an expression such as `@user.posts.first`, stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from thrice.extractor.languages.ruby.frameworks.inflector import Inflector
from thrice.extractor.languages.ruby.macros import arguments_of
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.native.core import Node
from thrice.extractor.services.conventions import Conventions, File

_ASSOCIATIONS = ("belongs_to", "has_one", "has_many", "has_and_belongs_to_many")
# ActiveRecord's methods that give records of the model that they are called on.
_QUERY = re.compile(
    r"(?:find(?:_by\w*|_sole_by|_or_\w+)?|first(?:_or_\w+)?|last|take|sole|new|build|create|all"
    r"|where|not|or|(?:re)?order|limit|offset|distinct|unscoped|lock|reload|load)!?"
)
JOINS = ("includes", "preload", "eager_load", "joins", "left_joins", "left_outer_joins")
_ASSIGNMENTS = ("assignment", "operator_assignment")
_INFLECTOR = Inflector([], [], [])
_LONGEST_CHAIN = 40


class Macro:
    """A call in the body of a class."""

    def __init__(self, file: File, call: Node) -> None:
        self.name = _field(file, call, "method")
        self.lines = file.lines(call)
        arguments = arguments_of(call)
        self.symbols = [file.text(it)[1:] for it in arguments if it.type == "simple_symbol"]
        self.options = {
            _field(file, it, "key").strip(":"): _field(file, it, "value").strip(":\"'")
            for it in arguments
            if it.type == "pair"
        }


class Models:
    def __init__(self, conventions: Conventions) -> None:
        self._conventions, self._graph = conventions, conventions.graph
        self._known: dict[tuple[str, int, int], str | None] = {}
        self._assignments: dict[str, dict[str, list[Node]]] = {}
        self._depth = 0

    def macro(self, symbol: SymbolFact | None) -> Macro | None:
        """The call that defines a method, if one does."""
        if symbol is None or symbol.symbol_kind != "method":
            return None
        node = self._conventions.declaration(symbol)
        return Macro(self._conventions.file(symbol), node) if node and node.type == "call" else None

    def member(self, model: str, *names: str) -> SymbolFact | None:
        """A method of a record, or of its class: a relation has those."""
        lineage = self._graph.lineage(model)
        members = (it for holder in lineage for it in self._graph.members.get(holder, ()))
        singletons = [it.id for it in members if it.symbol_kind == "singleton"]
        return self._graph.member([*lineage, *singletons], *names)

    def through(self, association: SymbolFact) -> SymbolFact | None:
        macro = self.macro(association)
        name = macro.options.get("through") if macro and macro.name in _ASSOCIATIONS else None
        return self.member(association.parent, name) if name else None

    def associated(self, symbol: SymbolFact, depth: int = 0) -> str | None:
        macro = self.macro(symbol)
        if not macro or macro.name not in _ASSOCIATIONS or "polymorphic" in macro.options:
            return None
        if written := macro.options.get("class_name") or macro.options.get("source_type"):
            return self._named(re.sub(r"\.(?:name|to_s)$", "", written), symbol.parent)
        name = macro.options.get("source", symbol.name)
        singular = _INFLECTOR.singular(name) if "many" in macro.name else name
        if depth < _LONGEST_CHAIN and (through := self.through(symbol)):
            # The model in the middle says what the name means.
            middle = self.associated(through, depth + 1)
            source = self.member(middle, name, singular) if middle else None
            return self.associated(source, depth + 1) if source else None
        return self._named(singular, symbol.parent)

    def _named(self, written: str, inside: str) -> str | None:
        """Rails looks in the modules around a model, from the innermost out."""
        scopes, name = _key(inside).split("."), _key(written.replace("::", "."))
        keys = (".".join([*scopes[:end], name]) for end in range(len(scopes), -1, -1))
        return next((self._by_name[it] for it in keys if it in self._by_name), None)

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {_key(model): model for model, it in self._graph.tables.items() if not it.test}

    def of(self, node: Node | None, method: SymbolFact) -> str | None:
        """The model of an expression in a method, be it one record or many."""
        if node is None or self._depth > _LONGEST_CHAIN:
            return None
        key = (method.id, *node.byte_range)
        if key not in self._known:
            self._known[key] = None
            self._depth += 1
            self._known[key] = self._of(node, method)
            self._depth -= 1
        return self._known[key]

    def receiver(self, call: Node, method: SymbolFact) -> str | None:
        if not _is_on_self(call):
            return self.of(call.child_by_field_name("receiver"), method)
        holder = self._graph.holder(method)
        return holder.id if holder and holder.id in self._graph.tables else None

    def _of(self, node: Node, method: SymbolFact) -> str | None:
        file, graph = self._conventions.file(method), self._graph
        text = file.text(node)
        match node.type:
            case "constant" | "scope_resolution":
                uses = graph.uses_within(method.id, method.file, file.lines(node))
                named = (it.target for it in uses if it.name == text.rpartition(":")[2])
                return next((it for it in named if it in graph.tables), None)
            case "instance_variable":
                holders = graph.lineage(self._class_of(method))
                return self._assigned(text, [it for h in holders for it in graph.members[h]])
            case "identifier":
                return self._assigned(text, [method]) or self._own(text, method)
            case "assignment" | "operator_assignment":
                return self.of(node.child_by_field_name("right"), method)
            case "call":
                name, model = _field(file, node, "method"), self.receiver(node, method)
                if model is None:
                    return self._own(name, method) if _is_on_self(node) else None
                if name in JOINS or _QUERY.fullmatch(name):
                    return model
                return self._result(self.member(model, name), model)
        return None

    def _assigned(self, variable: str, methods: list[SymbolFact]) -> str | None:
        """What these methods put in a variable, if those that are known agree."""
        found = {
            self.of(node, method)
            for method in methods
            if method.symbol_kind == "method"
            for node in self._assignments_in(method).get(variable, ())
        } - {None}
        return found.pop() if len(found) == 1 else None

    def _assignments_in(self, method: SymbolFact) -> dict[str, list[Node]]:
        if method.id not in self._assignments:
            found = self._assignments[method.id] = {}
            file = self._conventions.file(method)
            for node in nodes_in(self._conventions.declaration(method), *_ASSIGNMENTS):
                found.setdefault(_field(file, node, "left"), []).append(node)
        return self._assignments[method.id]

    def _class_of(self, method: SymbolFact) -> str:
        """A base or a module of the controller runs as part of that controller."""
        own = self._conventions.own_classes
        return own[0] if method.parent in own else method.parent

    def _own(self, name: str, method: SymbolFact) -> str | None:
        if called := self.member(self._class_of(method), name):
            return self._result(called, None)
        # Devise defines `current_user` for a model that calls `devise`.
        model = self._named(name[8:], "") if name.startswith("current_") else None
        source = self._conventions.file(self._graph.symbols[model]).source if model else b""
        return model if re.search(rb"(?m)^\s*devise\b", source) else None

    def _result(self, called: SymbolFact | None, model: str | None) -> str | None:
        if called is None:
            return None
        if macro := self.macro(called):
            return model if macro.name == "scope" else self.associated(called)
        node = self._conventions.declaration(called)
        body = node.child_by_field_name("body") if node else None
        last = body.named_children[-1:] if body and body.type == "body_statement" else [body]
        return self.of(last[0], called) if last else None


def nodes_in(root: Node | None, *types: str) -> Iterator[Node]:
    pending = [root] if root else []
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        pending += reversed(node.named_children)


def _is_on_self(call: Node) -> bool:
    receiver = call.child_by_field_name("receiver")
    return receiver is None or receiver.type == "self"


def _field(file: File, node: Node, name: str) -> str:
    return file.text(node.child_by_field_name(name))


def _key(name: str) -> str:
    """Without case and underscores, so acronyms need not be known."""
    return name.rpartition(":")[2].replace("_", "").lower()
