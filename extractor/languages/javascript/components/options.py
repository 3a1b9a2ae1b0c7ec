"""The members of a Vue component, and what the names in its template mean."""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.languages.javascript import bindings, modules
from thrice.extractor.languages.javascript.builtins import GLOBALS
from thrice.extractor.languages.javascript.components.component import Component
from thrice.extractor.languages.javascript.names import COMPONENT, camel_case, pascal_case
from thrice.extractor.native.core import Node, principal
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import GLOBAL, MEMBER, NO_SYMBOL, SELF, SYMBOL, UNKNOWN
from thrice.extractor.reading.scopes import Binding, Origin
from thrice.extractor.reading.syntax import Hook

# Tags, directives and `ref` attributes are not looked up as other names are, so they are marked.
TAG, DIRECTIVE, REFERENCE = b"tag$", b"directive$", b"ref$"

_REGISTRIES = {b"components": TAG, b"directives": DIRECTIVE}
_MIXED_IN = ((b"methods",), (b"computed",), (b"props",))
_WORD = re.compile(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_PROPS = re.compile(rb"\bdefineProps(?=[<(])")
_LOADED = re.compile(rb"""\bimport\(\s*["']([^"'\n]+)["']""")


class VueComponent(Component):
    def __init__(self, *, has_setup: bool, generics: list[bytes]) -> None:
        super().__init__()
        self._has_setup = has_setup
        self._generics = generics
        self._options = 0
        self._registered: dict[bytes, Node] = {}
        self._mixins: list[Node] = []

    def hooks(self) -> dict[str, Hook]:
        own = {"export": self._export, "entries": self._entries, "method": _method}
        return {**super().hooks(), **own}

    def program(self, declarer: Declarer, node: Node, captures: Captures) -> None:
        number = self.number(declarer)
        for generic in self._generics:
            declarer.bind(declarer.scopes.top, generic, Binding(0, UNKNOWN))
        for name in modules.names_at(declarer, node, _PROPS):
            call = name.parent or name
            # What it returns has the props as its members, with or without `withDefaults`.
            outer = (call.parent and call.parent.parent) or call
            is_wrapped = declarer.source.startswith(b"withDefaults(", outer.start_byte)
            declarer.settled[(outer if is_wrapped else call).id] = declarer.terms.add(SELF, number)
            for field in ("type_arguments", "arguments"):
                listed = call.child_by_field_name(field)
                props = first_named(listed) if listed is not None else None
                if props is None:
                    continue
                if props.type == "object_type":
                    declarer.adopted[props.id] = (number, None)
                elif props.type == "type_identifier":
                    declarer.drafts[number].bases.append(props)
                else:
                    self._fields(declarer, props)

    def _export(self, declarer: Declarer, node: Node, captures: Captures) -> None:
        if not any(child.type == "default" for child in node.children):
            modules.export_statement(declarer, node, captures)
            return
        declared = node.child_by_field_name("declaration")
        value = declarer.unwrap(node.child_by_field_name("value"))
        if value is not None and (arguments := value.child_by_field_name("arguments")):
            value = declarer.unwrap(first_named(arguments))  # As in `defineComponent({...})`.
        if value is not None and value.type == "object":
            self._options = value.id
            for key, option in _pairs(declarer, value):
                self._option(declarer, _name(declarer, key), option)
        elif base := (declared.child_by_field_name("name") if declared else value):
            declarer.drafts[self.number(declarer)].bases.append(base)

    def _entries(self, declarer: Declarer, node: Node, captures: Captures) -> None:
        if node.id == self._options:
            declarer.scopes.current.owner = self.number(declarer)
        bindings.entries(declarer, node, captures)

    def _option(self, declarer: Declarer, name: bytes, value: Node) -> None:
        number = self.number(declarer)
        self._lend_this(declarer, value)
        if name in (b"props", b"inject"):
            self._fields(declarer, value)
        elif name in (b"data", b"setup"):
            for result in _returned_objects(declarer, value):
                declarer.adopted[result.id] = (number, None)
        elif name in (b"mixins", b"extends"):
            self._mixins += value.named_children if value.type == "array" else [value]
        elif name in _REGISTRIES:
            for key, entry in _pairs(declarer, value):
                spelled = pascal_case(_name(declarer, key).decode("utf-8", "replace"))
                self._registered[_REGISTRIES[name] + spelled.encode()] = entry
        elif name in (b"methods", b"computed", b"watch") and value.type == "object":
            self._functions(declarer, name, value)

    def _functions(self, declarer: Declarer, option: bytes, functions: Node) -> None:
        if option != b"watch":
            declarer.adopted[functions.id] = (self.number(declarer), None)
        for _, function in _pairs(declarer, functions):
            self._lend_this(declarer, function)
            if option == b"computed":
                declarer.traits[function.id] = "property"
            for _, accessor in _pairs(declarer, function):
                self._lend_this(declarer, accessor)
        # Vuex and Pinia add members with `...mapState(["a"])` and its like.
        for spread in functions.named_children:
            call = first_named(spread) if declarer.text(spread).startswith(b"...map") else None
            arguments = call.child_by_field_name("arguments") if call is not None else None
            for listed in arguments.named_children if arguments is not None else ():
                self._fields(declarer, listed)

    def _lend_this(self, declarer: Declarer, function: Node) -> None:
        if function.type in ("method_definition", "function_expression"):
            receiver = declarer.terms.add(SELF, self.number(declarer))
            declarer.adopted[function.id] = (NO_SYMBOL, receiver)

    def _fields(self, declarer: Declarer, listed: Node) -> None:
        """Define a member for each key of an object, or each string of an array."""
        number, keys = self.number(declarer), [key for key, _ in _pairs(declarer, listed)]
        if listed.type == "array":
            keys = [item for item in listed.named_children if item.type == "string"]
        for key in keys:
            name = _name(declarer, key)
            if b"-" in name:
                name = camel_case(name.decode("utf-8", "replace")).encode()
            field = declarer.define_value(
                name, "field", key.start_byte, Origin(), parent=number, home=number
            )
            declarer.drafts[number].members[name] = declarer.binding_of(field)

    def template(self, declarer: Declarer, node: Node) -> None:
        number, scope, terms = self.number(declarer), declarer.scopes.current, declarer.terms
        draft = declarer.drafts[number]
        scope.receiver = terms.add(SELF, number)
        members, has_others = set(draft.members), bool(self._mixins)
        for base in draft.bases:
            operation, local = terms.parts(_top(declarer, declarer.text(base)))
            if operation == SYMBOL and not declarer.drafts[local].bases:
                members.update(declarer.drafts[local].members)
            else:
                has_others = True
        for mixin in self._mixins:
            if term := _top(declarer, declarer.text(mixin)):
                parts = [terms.follow(term, steps) for steps in _MIXED_IN]
                draft.bases += map(declarer.stand_in, [*parts, term])
        for name in dict.fromkeys(_WORD.findall(declarer.source, node.start_byte, node.end_byte)):
            if name.startswith((TAG, DIRECTIVE, REFERENCE)):
                term = self._marked(declarer, name)
            elif name in scope.names or (self._has_setup and name in declarer.scopes.top.names):
                continue
            elif name in members or (has_others and name.decode("latin-1") not in GLOBALS):
                term = terms.add(MEMBER, scope.receiver, name)
            elif name in declarer.scopes.top.names:
                # Only `<script setup>` lets the template see the names of the scripts.
                term = terms.add(GLOBAL, 0, name)
            else:
                continue
            declarer.bind(scope, name, Binding(0, term, None, True))

    def _marked(self, declarer: Declarer, marked: bytes) -> int:
        name = marked.partition(b"$")[2]
        if (value := self._registered.get(marked)) is not None:
            if loaded := _LOADED.search(declarer.text(value)):
                specifier = loaded[1].decode("utf-8", "replace")
                return declarer.add_import(specifier, "default", value.start_byte, implied=True)
            if term := _top(declarer, declarer.text(value)):
                return term
        if marked.startswith(REFERENCE):
            return _top(declarer, name) if self._has_setup else UNKNOWN
        is_tag = marked.startswith(TAG)
        spellings = (name, name[:1].lower() + name[1:]) if is_tag else (b"v" + name,)
        for spelling in spellings if self._has_setup else ():
            if term := _top(declarer, spelling):
                return term
        return declarer.terms.add(GLOBAL, 0, COMPONENT.encode() + name if is_tag else spellings[0])


def _method(declarer: Declarer, node: Node, captures: Captures) -> None:
    bindings.method(declarer, node, captures)
    _, receiver = declarer.adopted.get(node.id, (NO_SYMBOL, None))
    if receiver is not None:
        declarer.scopes.current.receiver = receiver


def _top(declarer: Declarer, name: bytes) -> int:
    found = declarer.scopes.top.names.get(name)
    return (principal(found).term or UNKNOWN) if found else UNKNOWN


def _name(declarer: Declarer, key: Node) -> bytes:
    return declarer.text(key).strip(b"\"'")


def _pairs(declarer: Declarer, node: Node) -> Iterator[tuple[Node, Node]]:
    """The keys and values of an object literal. A method is its own value."""
    for entry in node.named_children if node.type == "object" else ():
        if entry.type == "shorthand_property_identifier":
            yield entry, entry
        elif key := entry.child_by_field_name("key") or entry.child_by_field_name("name"):
            yield key, declarer.unwrap(entry.child_by_field_name("value")) or entry


def _returned_objects(declarer: Declarer, function: Node) -> list[Node]:
    body = declarer.unwrap(function.child_by_field_name("body")) or function
    returns = [it for it in body.named_children if it.type == "return_statement"]
    results = [body, *(declarer.unwrap(first_named(it)) for it in returns)]
    return [it for it in results if it is not None and it.type == "object"]
