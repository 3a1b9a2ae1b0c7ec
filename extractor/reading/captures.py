"""The ready-made hooks that a query can name. docs/contributing/adding-a-language.md lists them."""

from __future__ import annotations

from collections.abc import Callable

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    ALIAS,
    AS_BASE,
    CLASS,
    ELEMENT,
    FUNCTION,
    NAMESPACE,
    NO_SYMBOL,
    SELF,
    SYMBOL,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.scopes import (
    BLOCK,
    MEMBERS,
    ROUTINE,
    TOP,
    Binding,
    Origin,
    Scope,
    look_up,
)

# A handler gets the captured node, the whole match, and what follows the capture's second dot.
Handler = Callable[["Declarer", Node, Captures, str], None]

_SORTS = {FUNCTION: ROUTINE, CLASS: MEMBERS, NAMESPACE: TOP, ALIAS: BLOCK, VARIABLE: MEMBERS}
_RETURNS_READ = 8


def part(node: Node, captures: Captures, name: str) -> Node | None:
    """A part of a construct: the capture of that name, or else the grammar's field."""
    return captures.get(name) or node.child_by_field_name(name)


def home_of(scope: Scope) -> int:
    """Bodies of one merged definition share a home. Any other scope has its own."""
    if scope.symbol != NO_SYMBOL and scope.sort != ROUTINE:
        return scope.symbol
    return -id(scope)


class Declarer(Declarations):
    """Turns the matches of a query into declarations."""

    def function(self, node: Node, captures: Captures, kind: str) -> None:
        if self.scopes.current.sort == MEMBERS:
            kind = kind or "method"
            if self.traits.get(node.id) == "property":
                kind = "property"
        self._open(node, FUNCTION, self._named(node, captures, FUNCTION, kind or "function"))

    def class_(self, node: Node, captures: Captures, kind: str) -> None:
        self._open(node, CLASS, self._named(node, captures, CLASS, kind or "class"))

    def namespace(self, node: Node, captures: Captures, kind: str) -> None:
        self._open(node, NAMESPACE, self._named(node, captures, NAMESPACE, kind or "namespace"))

    def alias(self, node: Node, captures: Captures, kind: str) -> None:
        number = self._named(node, captures, ALIAS, kind or "type")
        value = part(node, captures, "value")
        if number != NO_SYMBOL and value is not None:
            if value.id in self.nameless and self.nameless[value.id][0] == VARIABLE:
                self.adopted[value.id] = (number, None)
                self.drafts[number].is_type = True
            else:
                self.drafts[number].alias = value
        self._open(node, ALIAS, number)

    def variable(self, node: Node, captures: Captures, flavour: str) -> None:
        name = part(node, captures, "name") or node
        origin = Origin(part(node, captures, "type"), part(node, captures, "value"))
        if flavour == "element":
            origin = Origin(None, origin.value, (ELEMENT,))
        scope = self.scopes.enclosing_routine() if flavour == "hoisted" else self.scopes.current
        self.declare(scope, name, origin, (origin.value or name).end_byte)

    def declare(self, scope: Scope, name: Node, origin: Origin, at: int, kind: str = "") -> None:
        """Bind a variable: a definition at the top level and in a class, a local elsewhere."""
        if scope.names.get(self.text(name)) == []:
            return
        text = self.claim(name)
        if scope.sort in (ROUTINE, BLOCK):
            value = None if origin.steps else origin.value
            if value is None or self.nameless.get(value.id, (VARIABLE,))[0] == VARIABLE:
                self.locals.append(name.start_byte)
                self._bind_local(scope, text, origin, at)
                return
        elif scope.sort == MEMBERS and scope.symbol == NO_SYMBOL:
            return
        kind = kind or ("field" if scope.sort == MEMBERS else "variable")
        number = self.define_value(
            text, kind, name.start_byte, origin, parent=scope.owner, home=home_of(scope)
        )
        self._publish(scope, text, self.binding_of(number, at), name.start_byte)

    def _bind_local(self, scope: Scope, name: bytes, origin: Origin, at: int) -> None:
        earlier = scope.names.get(name)
        if earlier and origin.type is None and earlier[-1].origin and not earlier[-1].origin.steps:
            # Assigning to a name does not take its declared type away.
            declared = earlier[-1].origin.type
            if declared is not None:
                origin = Origin(declared, None if origin.steps else origin.value)
        self.bind(scope, name, Binding(at, None, origin))

    def parameter(self, node: Node, captures: Captures, flavour: str) -> None:
        name = part(node, captures, "name") or node
        scope, text = self.scopes.current, self.claim_local(name)
        if flavour == "receiver":
            # Listed after the plain pattern for the same name, so this binding is the later one.
            if scope.receiver and scope.parent is not None and scope.parent.sort == MEMBERS:
                scope.names[text] = [Binding(0, scope.receiver)]
        elif text not in scope.names:
            origin = Origin(part(node, captures, "type"), part(node, captures, "value"))
            self.bind(scope, text, Binding(0, None, origin))

    def assign_field(self, written: Node | None, name: Node, origin: Origin) -> None:
        """An assignment to a member of the receiver declares it, if nothing else has."""
        receiver: int | None = self.scopes.current.receiver
        if written is not None:
            binding = look_up(self.scopes.current, self.text(written), written.start_byte)
            receiver = binding.term if binding is not None and not binding.is_linked else None
        if receiver:
            operation, number = self.terms.parts(receiver)
            if operation in (SELF, SYMBOL):
                self.assigned_fields.append((number, name, origin))

    def attach(self, holder: int, name: Node, origin: Origin) -> int:
        """Give a definition a member, or tell one that it has of another value."""
        text, members = self.text(name), self.drafts[holder].members
        known = members.get(text)
        if known is not None:
            if known.is_linked and known.term:
                operation, number = self.terms.parts(known.term)
                if operation == SYMBOL and self.drafts[number].nature == VARIABLE:
                    self.drafts[number].origins.append(origin)
            return NO_SYMBOL
        self.claim(name)
        number = self.define_value(
            text, "field", name.start_byte, origin, parent=holder, home=holder
        )
        members[text] = self.binding_of(number)
        value = self.unwrap(origin.value)
        if value is not None and value.id in self.adopted:
            self.adopted[value.id] = (number, self.terms.add(SELF, holder))
        return number

    def assign(self, name: Node, value: Node, *, keeps_type: bool = False) -> None:
        """Give a name that is declared elsewhere a further value."""
        binding = look_up(self.scopes.current, self.text(name), name.start_byte)
        if binding is None:
            return
        origin = Origin(None, value)
        if binding.origin is not None:
            home, text = self.scopes.current, self.text(name)
            while text not in home.names and home.parent is not None:
                home = home.parent
            declared = None if binding.origin.steps else binding.origin.type
            if binding.at and binding.origin.value is None and not binding.origin.steps:
                # A function that was written earlier may run after this.
                binding.origin = Origin(declared, value)
            else:
                later = Binding(value.end_byte, None, Origin(declared, value))
                later.keeps_earlier = keeps_type
                self.bind(home, text, later)
        elif binding.is_linked and binding.term:
            operation, number = self.terms.parts(binding.term)
            if operation == SYMBOL and self.drafts[number].nature == VARIABLE:
                self.drafts[number].origins.append(origin)

    def base(self, node: Node, captures: Captures, flavour: str) -> None:
        scope = self.scopes.current
        if scope.sort == MEMBERS and scope.symbol != NO_SYMBOL:
            self.drafts[scope.symbol].bases.append(node)
        self.roles[node.end_byte] = AS_BASE

    def returned(self, node: Node, captures: Captures, flavour: str) -> None:
        if node.named_child_count:
            self.add_result(node.named_children[0])

    def add_result(self, node: Node) -> None:
        scope = self.scopes.enclosing_routine()
        if scope.sort == ROUTINE and scope.symbol != NO_SYMBOL:
            origins = self.drafts[scope.symbol].origins
            if len(origins) < _RETURNS_READ:
                origins.append(Origin(None, node))

    def block(self, node: Node, captures: Captures, flavour: str) -> None:
        if node.start_byte != self.scopes.current.body_start and self.has_room(node):
            self.scopes.open(BLOCK, node)

    def body(self, node: Node, captures: Captures, flavour: str) -> None:
        """A function, class or object that is an expression. A variable may give it a name."""
        outer = self.scopes.current
        number, receiver = self.adopted.get(node.id, (NO_SYMBOL, None))
        nature, kind = self.nameless[node.id]
        name = node.child_by_field_name("name")
        # A class needs a definition even without a name, or its methods could have none.
        if number == NO_SYMBOL and (name is not None or nature == CLASS):
            text = b"<anonymous>" if name is None else self.text(name)
            offset = (name or node).start_byte
            number = self.define(text, nature, kind, offset, parent=outer.owner, home=-node.id)
        scope = self._open(node, nature, number)
        if scope is None:
            return
        if flavour == "closure" or (scope.sort == MEMBERS and number == NO_SYMBOL):
            scope.receiver = outer.receiver
        elif receiver is not None and scope.sort == ROUTINE:
            scope.receiver = receiver
        if flavour == "closure" and number != NO_SYMBOL:
            for result in node.children_by_field_name("body"):
                self.add_result(result)
        if name is not None:
            self.bind(scope, self.claim(name), self.binding_of(number))

    def _named(self, node: Node, captures: Captures, nature: int, kind: str) -> int:
        scope, name = self.scopes.current, part(node, captures, "name")
        if name is None or name.is_missing or (scope.sort == MEMBERS and scope.symbol == NO_SYMBOL):
            return NO_SYMBOL
        text = self.claim(name)
        number = self.define(
            text, nature, kind, name.start_byte, parent=scope.owner, home=home_of(scope)
        )
        body = None if self.syntax.signature_in_scope else node.child_by_field_name("body")
        at = (body or node).start_byte
        self._publish(scope, text, self.binding_of(number, at), name.start_byte)
        return number

    def _publish(self, scope: Scope, name: bytes, binding: Binding, offset: int) -> None:
        if scope.sort != MEMBERS or self.syntax.member_reach is not MemberReach.NOWHERE:
            self.bind(scope, name, binding)
        if scope.parent is None:
            if offset in self.exporting:
                self.exports.setdefault(name.decode("utf-8", "replace"), binding)
        elif scope.symbol != NO_SYMBOL and scope.sort in (MEMBERS, TOP):
            self.drafts[scope.symbol].members[name] = binding

    def enter_block(self, node: Node, owner: int = NO_SYMBOL) -> Scope | None:
        """Open a block whose uses belong to `owner`. None if there is no new scope."""
        outer = self.scopes.current
        self.block(node, {}, "")
        scope = self.scopes.current
        if scope is outer:
            return None
        if owner != NO_SYMBOL:
            scope.owner = owner
        return scope

    def _open(self, node: Node, nature: int, number: int) -> Scope | None:
        if not self.has_room(node):
            return None
        outer, scope = self.scopes.current, self.scopes.open(_SORTS[nature], node)
        body = node.child_by_field_name("body")
        if body is not None:
            scope.body_start = body.start_byte
            if not self.syntax.signature_in_scope:
                scope.visible_from = scope.body_start
        if number != NO_SYMBOL:
            scope.symbol = scope.owner = number
        if nature == CLASS:
            scope.hidden_from_routines = self.syntax.member_reach is MemberReach.CLASS_BODY
            scope.receiver = UNKNOWN if number == NO_SYMBOL else self.terms.add(SELF, number)
        elif nature == FUNCTION:
            scope.receiver = self._receiver(node, outer)
            declared = node.child_by_field_name("return_type")
            if declared is not None and number != NO_SYMBOL:
                self.drafts[number].origins.append(Origin(declared))
        return scope

    def _receiver(self, node: Node, outer: Scope) -> int:
        if outer.sort != MEMBERS or outer.symbol == NO_SYMBOL:
            return UNKNOWN
        trait = self.traits.get(node.id)
        if trait == "static":
            return UNKNOWN
        return self.terms.add(SYMBOL if trait == "class" else SELF, outer.symbol)


HANDLERS: dict[str, Handler] = {
    "define.function": Declarer.function,
    "define.class": Declarer.class_,
    "define.namespace": Declarer.namespace,
    "define.alias": Declarer.alias,
    "define.variable": Declarer.variable,
    "define.parameter": Declarer.parameter,
    "scope.block": Declarer.block,
    "scope.body": Declarer.body,
    "flow.base": Declarer.base,
    "flow.return": Declarer.returned,
}

# The nature and kind that each flavour of `@scope.body` lends to the variable that holds it.
BODIES = {
    "function": (FUNCTION, "function"),
    "closure": (FUNCTION, "function"),
    "class": (CLASS, "class"),
    "object": (VARIABLE, "variable"),
}
