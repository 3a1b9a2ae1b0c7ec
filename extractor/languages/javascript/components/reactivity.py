"""Svelte's additions to JavaScript: `$store`, `$: name = ...` and runes."""

from __future__ import annotations

import re
from functools import partial

from msgspec.structs import replace

from thrice.extractor.languages.javascript import modules
from thrice.extractor.languages.javascript.components.component import Component
from thrice.extractor.languages.javascript.syntax import SYNTAX
from thrice.extractor.native.core import Node, principal
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_VALUE, UNKNOWN
from thrice.extractor.reading.scopes import Origin, look_up
from thrice.extractor.reading.syntax import Hook, Syntax

_STORE = re.compile(rb"(?<![\w$])\$(?!(?:state|derived|props|effect|bindable)[(.<])[A-Za-z_][\w$]*")
# These runes stand for their argument.
_TRANSPARENT = (b"$state(", b"$state.raw(", b"$derived(")


class SvelteComponent(Component):
    def syntax(self) -> Syntax:
        return replace(super().syntax(), forms={**SYNTAX.forms, "call_expression": _call})

    def hooks(self) -> dict[str, Hook]:
        names = ("assignment", "declaring_assignment")
        return super().hooks() | {it: partial(_assignment, SYNTAX.hooks[it]) for it in names}

    def template(self, declarer: Declarer, node: Node) -> None:
        for name in modules.names_at(declarer, node.parent or node, _STORE):
            text, at = declarer.text(name), name.start_byte
            store = declarer.scopes.top.names.get(text[1:])
            if store and look_up(declarer.scopes.at(at), text, at) is None:
                # The store is used, but `$store.x` is a member of its content and not of it.
                declarer.claim(name)
                declarer.settled[name.id] = UNKNOWN
                declarer.extra_uses.append((at, principal(store).term or UNKNOWN, AS_VALUE))


def _call(expressions: Expressions, node: Node) -> int:
    if expressions.declared.source.startswith(_TRANSPARENT, node.start_byte):
        arguments = node.child_by_field_name("arguments")
        if arguments is not None and arguments.start_byte - node.start_byte <= len(b"$state.raw"):
            return forms.first_child(expressions, arguments)
    return SYNTAX.forms["call_expression"](expressions, node)


def _assignment(usual: Hook, declarer: Declarer, node: Node, captures: Captures) -> None:
    top, at = declarer.scopes.top, node.start_byte
    target = node.child_by_field_name("left")
    is_reactive = declarer.source.endswith((b"$: ", b"$:"), 0, at)
    if is_reactive and declarer.scopes.current is top and target and target.type == "identifier":
        name = declarer.text(target)
        if name not in top.names and not name.startswith(b"$"):
            declarer.declare(top, target, Origin(None, node.child_by_field_name("right")), at)
            return
    usual(declarer, node, captures)
