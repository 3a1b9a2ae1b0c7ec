"""Namespaces and `using` directives."""

import re

from thrice.extractor.languages.dotnet.csharp.context import context_of, key_of
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of
from thrice.extractor.reading.records import AS_IMPORT, NAMESPACE, NO_SYMBOL
from thrice.extractor.reading.scopes import Binding, Origin

_DECLARATION = re.compile(rb"\n[ \t]*namespace\s")


def _dotted(declarer: Declarer, node: Node) -> tuple[str, list[Node]]:
    """A name with the arity of each segment, and those segments."""
    segments = []
    while node.type == "qualified_name":
        segments.append(node.children[-1])
        node = node.children[0]
    segments.append(node.children[-1] if node.type == "alias_qualified_name" else node)
    segments.reverse()
    text = b".".join(key_of(declarer, segment) for segment in segments)
    return "".join(text.decode("utf-8", "replace").split()), segments


def namespace(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, context = node.child_by_field_name("name"), context_of(declarer)
    if written is None:
        return
    name, segments = _dotted(declarer, written)
    declarer.claimed.update(segment.start_byte for segment in segments)
    outer, number = declarer.scopes.current, NO_SYMBOL
    # A file's only namespace is its module's name. Several have to be symbols.
    if context.namespaces or _DECLARATION.search(declarer.source, written.end_byte):
        offset, owner = written.start_byte, outer.owner
        number = declarer.define(
            name.encode(), NAMESPACE, "namespace", offset, parent=owner, home=-id(outer)
        )
    else:
        declarer.notes.add("module", name)
    scope = declarer.enter_block(node, number)
    if scope is not None:
        if node.child_by_field_name("body") is None:
            scope.end = outer.end
        context.namespaces[id(scope)] = f"{context.place(outer)[1]}.{name}".lstrip(".")
        declarer.notes.add("namespaces", context.namespaces[id(scope)])


def using(declarer: Declarer, node: Node, captures: Captures) -> None:
    parts = children_of(node)
    if not parts:
        return
    words = {child.type for child in node.children}
    scope, target, alias = declarer.scopes.current, parts[-1], node.child_by_field_name("name")
    inside = context_of(declarer).place(scope)[1]
    name, segments = _dotted(declarer, target)
    reach = "global" if "global" in words else "local"
    if target.type.endswith(("name", "identifier")):
        declarer.add_import(name, "", node.start_byte)
    if alias is None and "static" not in words:
        declarer.claimed.update(segment.start_byte for segment in segments)
        declarer.notes.add(f"{reach} usings", inside, name)
        return
    declarer.roles[target.end_byte] = AS_IMPORT
    if alias is None:
        declarer.notes.add(f"{reach} statics", inside, name)
    elif alias != target:
        text, binding = declarer.claim(alias), Binding(0, None, Origin(None, target), True)
        scope.names[text] = scope.names[text + TYPE_MARK] = [binding]
        if reach == "global":
            declarer.exports.setdefault(declarer.string(alias), binding)
            declarer.notes.add("global aliases", declarer.string(alias))
