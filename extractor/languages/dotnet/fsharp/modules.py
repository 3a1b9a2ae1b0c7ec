"""Namespaces, modules, `open` and `#load`."""

import re

from thrice.extractor.languages.dotnet.fsharp.context import (
    Container,
    bring,
    claim_path,
    container_of,
    context_of,
    has_attribute,
    name_of,
    publish,
    segments,
)
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK, child_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import LITERAL, NAMESPACE, NO_SYMBOL
from thrice.extractor.reading.scopes import Binding, Origin

_NAMESPACE = re.compile(rb"\nnamespace\s")
_OPEN = re.compile(rb"open\s++(?:type\s++)?(?:global\.)?([\w.`\x80-\xff]++)")
_LOAD = re.compile(rb'#load(?:\s++@?"[^"\n]*+")++')
_QUOTED = re.compile(rb'"([^"\n]+)"')


def module(declarer: Declarer, node: Node, captures: Captures) -> None:
    if not node.named_child_count:
        return  # The keyword has the node's name.
    written = node.child_by_field_name("name") or child_of_type(node, "identifier")
    name, context = claim_path(declarer, written), context_of(declarer)
    at = (written or node).start_byte
    is_recursive = b" rec " in declarer.source[max(at - 20, node.start_byte) : at]
    if node.type == "namespace":
        inner = _namespace(declarer, name, at)
    elif written is None or not name:
        return
    else:
        if node.type == "named_module":
            namespace, _, name = name.rpartition(".")
            context.containers[id(declarer.scopes.current)] = Container(namespace, namespace)
            _note_namespace(declarer, namespace, is_only=True)
            bring(declarer, "inside", namespace, 0)
        inner = _module(declarer, node, name, segments(written)[-1].start_byte)
    inner.is_recursive = is_recursive or container_of(declarer)[0].is_recursive
    outer, scope = declarer.scopes.current, declarer.enter_block(node, inner.number)
    if scope is not None:
        if node.type != "module_defn":
            # A syntax error cuts the node short, but only the next namespace ends it.
            following = _NAMESPACE.search(declarer.source, at)
            scope.end = min(following.start() + 1 if following else outer.end, outer.end)
        context.containers[id(scope)] = inner
        bring(declarer, "inside", inner.name, node.start_byte)
        if node.type == "namespace":
            inner.number = NO_SYMBOL


def _note_namespace(declarer: Declarer, name: str, *, is_only: bool) -> None:
    declarer.notes["module"] = ((is_only and name) or "global",)
    if name:
        declarer.notes.add("namespaces", name)


def _namespace(declarer: Declarer, name: str, at: int) -> Container:
    """As in C#, a file's only namespace is its module's name, and several are symbols."""
    is_only = "module" not in declarer.notes
    is_only = is_only and not _NAMESPACE.search(declarer.source, at)
    _note_namespace(declarer, name, is_only=is_only)
    if is_only or not name:
        return Container(name, name)
    number = declarer.define(name.encode(), NAMESPACE, "namespace", at, parent=NO_SYMBOL, home=-1)
    return Container(name, name, number)


def _module(declarer: Declarer, node: Node, name: str, at: int) -> Container:
    outer, scope = container_of(declarer)
    number = declarer.define(
        name.encode(), NAMESPACE, "module", at, parent=scope.owner, home=-id(scope)
    )
    # A module may add to a library's of the same name, as many do to `List`.
    declarer.drafts[number].bases.append(declarer.stand_in(LITERAL))
    offer_type(declarer, number, node.end_byte)
    full, is_auto = f"{outer.name}.{name}".lstrip("."), has_attribute(declarer, node, b"AutoOpen")
    declarer.notes.add("modules", outer.name, name, "auto" * is_auto)
    return Container(full, outer.namespace, number, outer.is_open and is_auto)


def offer_type(declarer: Declarer, number: int, at: int, arity: int = 0) -> None:
    """Publish a type or a module, also to the other languages if a namespace holds it."""
    publish(declarer, number, "type", at)
    container, draft = container_of(declarer)[0], declarer.drafts[number]
    key, binding = draft.name + f"`{arity}" * bool(arity), declarer.binding_of(number)
    if container.number == NO_SYMBOL:
        declarer.exports[key] = binding
        declarer.notes.add("types", container.namespace, key, "")
    elif arity:
        declarer.drafts[container.number].members[key.encode()] = binding


def abbreviation(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, target = child_of_type(node, "identifier"), child_of_type(node, "long_identifier")
    if name is not None and target is not None:
        binding = Binding(node.end_byte, None, Origin(None, target), True, False, False)
        declarer.bind(declarer.scopes.current, name_of(declarer, name) + TYPE_MARK, binding)


def open_(declarer: Declarer, node: Node, captures: Captures) -> None:
    found = _OPEN.match(declarer.source, node.start_byte)
    if found is not None:
        name = found[1].replace(b"`", b"").decode("utf-8", "replace")
        declarer.claimed.update(range(*found.span()))
        declarer.add_import(name, "", node.start_byte)
        bring(declarer, "open", name, node.start_byte)


def load(declarer: Declarer, node: Node, captures: Captures) -> None:
    if found := _LOAD.match(declarer.source, node.start_byte):
        for path in _QUOTED.findall(found[0]):
            declarer.add_import(path.decode("utf-8", "replace"), "", node.start_byte)
            declarer.notes.add("loads", path.decode("utf-8", "replace"))
