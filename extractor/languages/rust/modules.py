"""`mod`, `use`, `extern crate`, and the attributes that bear on them."""

import re

from thrice.extractor.languages.rust import texts
from thrice.extractor.languages.rust.context import (
    InlineModule,
    attributes_of,
    context_of,
    enter,
    implied_import,
    is_public,
    publish,
)
from thrice.extractor.languages.rust.unbuilt import note_unbuilt
from thrice.extractor.languages.rust.values import module_key, parent_module
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_IMPORT, NAMESPACE, NO_SYMBOL, STAR
from thrice.extractor.reading.scopes import Binding, Origin

_PATH = re.compile(rb'#\[\s*path\s*=\s*r?#*"([^"]*)"')
_CONDITIONAL_PATH = re.compile(rb'cfg_attr\([^\]]*?\bpath\s*=\s*"([^"]*)"')
_TEST_ONLY = re.compile(rb"#!?\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\s*[,)]|(?:\w+::)?test\b)")
_SEGMENTS = ("identifier", "self", "super", "crate")
_LONGEST_PATH = 32

Path = tuple[Node, ...]


def attribute(declarer: Declarer, node: Node, captures: Captures) -> None:
    note_unbuilt(declarer, node)
    context_of(declarer).done_until = node.end_byte
    start = node.start_byte
    texts.attribute(declarer, node)
    is_test = _TEST_ONLY.match(declarer.source, start)
    if not is_test and not declarer.source.startswith(b"#[cfg(", start):
        return
    item = node.parent if node.type == "inner_attribute_item" else node
    while item is not None and (item.type == "attribute_item" or item.is_extra):
        item = item.next_named_sibling
    if item is not None and not is_test:
        context_of(declarer).conditional_until = item.end_byte
    elif item is not None and start not in declarer.checking_only:
        # The program proper never loads these, so they close no cycle.
        declarer.checking_only = range(start, item.end_byte)
        declarer.test_lines.append((declarer.line(start), declarer.line(item.end_byte - 1)))


def module(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, context = node.child_by_field_name("name"), context_of(declarer)
    if name is None or name.is_missing:
        return
    scope, text = declarer.scopes.current, declarer.claim_local(name)
    outer = context.module_at(node.start_byte)
    path = (*(outer.path if outer else ()), declarer.string(name))
    attributes = attributes_of(declarer, node)
    placed = _PATH.search(attributes)
    has_body = node.child_by_field_name("body") is not None
    place = placed[1].decode("utf-8", "replace") if placed else ""
    declarer.notes.add("inline_modules" if has_body else "file_modules", "::".join(path), place)
    for other in () if has_body else _CONDITIONAL_PATH.findall(attributes):
        declarer.notes.add("file_modules", "::".join(path), other.decode("utf-8", "replace"))
    if b"macro_use" in attributes:
        declarer.notes.add("macro_use", "::".join(path))
    if has_body:
        number = declarer.define(
            text, NAMESPACE, "namespace", name.start_byte, parent=scope.owner, home=-id(scope) - 2
        )
        binding = declarer.binding_of(number)
    else:
        number = NO_SYMBOL
        # Declaring a child is no dependency on it, so it closes no cycle.
        term = declarer.add_import("::".join(("self", *path)), "", node.start_byte, type_only=True)
        binding = Binding(0, term, None, True)
    publish(declarer, scope, module_key(text), binding)
    publish(declarer, scope, text, binding, weak=True)
    inner = enter(declarer, node, number) if has_body else None
    if inner is not None:
        inner.symbol = number
        is_spilled = (id(scope), text) in context.globs
        context.modules.append(InlineModule(inner, node.start_byte, path, outer, False, is_spilled))
        above = parent_module(declarer, context.modules[-1])
        declarer.drafts[number].members[b"super::"] = Binding(0, above)


def extern_crate(declarer: Declarer, node: Node, captures: Captures) -> None:
    context_of(declarer).done_until = node.end_byte
    name = node.child_by_field_name("name")
    if name is not None:
        written, bound = declarer.string(name), node.child_by_field_name("alias") or name
        specifier = "crate" if written == "self" else f"::{written}"
        binding = Binding(0, declarer.add_import(specifier, "", node.start_byte), None, True)
        publish(declarer, declarer.scopes.current, module_key(declarer.text(bound)), binding)
        declarer.notes.add("aliases", declarer.string(bound), specifier)


def _segments(node: Node | None) -> Path:
    found = []
    while node is not None and node.type == "scoped_identifier":
        found.append(node.child_by_field_name("name"))
        node = node.child_by_field_name("path")
    return tuple(it for it in (node, *reversed(found)) if it is not None and it.type in _SEGMENTS)


def use(declarer: Declarer, node: Node, captures: Captures) -> None:
    context_of(declarer).done_until = node.end_byte
    tree = node.child_by_field_name("argument")
    pending: list[tuple[Node, Path]] = [] if tree is None else [(tree, ())]
    while pending:
        tree, prefix = pending.pop()
        sort = tree.type
        if len(prefix) > _LONGEST_PATH:
            continue
        if sort == "use_list":
            pending += [(child, prefix) for child in reversed(tree.named_children)]
        elif sort == "scoped_use_list":
            prefix += _segments(tree.child_by_field_name("path"))
            pending += [(child, prefix) for child in tree.children_by_field_name("list")]
        elif sort == "use_wildcard":
            if path := prefix + _segments(tree.child(0)):
                _use_all(declarer, node, path)
        elif sort == "use_as_clause":
            if last := _segments(tree.child_by_field_name("path")):
                _use_one(declarer, node, prefix + last, tree.child_by_field_name("alias"))
        elif last := _segments(tree):
            _use_one(declarer, node, prefix + last, None)


def _specifier(declarer: Declarer, path: Path) -> str:
    """The path as the file's own module would write it."""
    words = [declarer.string(segment) for segment in path]
    if declarer.source.endswith(b"::", 0, path[0].start_byte):
        return "::" + "::".join(words)
    inside = context_of(declarer).module_at(path[0].start_byte)
    if inside is not None and words[0] in ("self", "super"):
        place = list(inside.path)
        words = words[words[0] == "self" :]
        while place and words[:1] == ["super"]:
            del place[-1], words[0]
        if words[:1] != ["super"]:
            words = ["self", *place, *words]
    return "::".join(words)


def _origin(declarer: Declarer, path: Path, last: bytes) -> Origin:
    between = [module_key(declarer.text(segment)) for segment in path[1:-1]]
    return Origin(None, path[0], (*between, last) if len(path) > 1 else ())


def _use_one(declarer: Declarer, statement: Node, path: Path, alias: Node | None) -> None:
    if len(path) > 1 and path[-1].type == "self":
        path = path[:-1]
    scope, head, last = declarer.scopes.current, declarer.text(path[0]), declarer.text(path[-1])
    name = last if alias is None else declarer.text(alias)
    specifier = _specifier(declarer, path[:-1] or path)
    if specifier != "self" and not head[:1].isupper():
        wanted = declarer.string(path[-1]) if len(path) > 1 else ""
        declarer.add_import(specifier, wanted, statement.start_byte)
    if len(path) == 1 and path[0].type == "identifier" and name == head:
        # `pub use other_crate;` must not look itself up.
        if is_public(statement) and not head[:1].isupper():
            binding = Binding(0, implied_import(declarer, f"::{specifier.lstrip(':')}"), None, True)
            publish(declarer, scope, module_key(name), binding, weak=True)
            publish(declarer, scope, name, binding, weak=True)
            declarer.notes.add("aliases", declarer.string(path[0]), f"::{specifier.lstrip(':')}")
        return
    origin = _origin(declarer, path, last)
    if len(path) == 1 and path[0].type == "identifier" and not head[:1].isupper():
        origin = Origin(None, path[0].parent)
    declarer.extra_uses.append((path[-1].start_byte, origin, AS_IMPORT))
    if name == b"_":
        return
    # A mock for tests gives way to what the program proper imports.
    is_for_tests = statement.start_byte in declarer.checking_only and scope.parent is None
    publish(
        declarer,
        scope,
        name,
        Binding(0, None, origin, True),
        weak=is_for_tests,
        at=statement.start_byte + 1,
    )
    text = name.decode("utf-8", "replace")
    if scope.parent is None and not is_public(statement):
        declarer.notes.add("private", text)
    if not name[:1].isupper():
        context_of(declarer).imported[name] = (head, last)
        if name != head:
            as_module = _origin(declarer, path, module_key(last)) if len(path) > 1 else origin
            publish(
                declarer,
                scope,
                name + b"::",
                Binding(0, None, as_module, True),
                weak=True,
                at=statement.start_byte + 1,
            )
            declarer.notes.add("aliases", text, _specifier(declarer, path))


def _use_all(declarer: Declarer, statement: Node, path: Path) -> None:
    context, scope = context_of(declarer), declarer.scopes.current
    last, specifier = declarer.text(path[-1]), _specifier(declarer, path)
    inside = context.module_at(statement.start_byte)
    if last[:1].isupper():
        origin = _origin(declarer, path, last)
        declarer.extra_uses.append((path[-1].start_byte, origin, AS_IMPORT))
        start = statement.parent.start_byte if statement.parent and scope.parent else 0
        context.variant_globs.append((range(start, scope.end), Binding(0, None, origin)))
    elif inside is not None and len(path) == 1 and last == b"super":
        inside.sees_outer = True
        return
    elif len(path) == 1 or (len(path) == 2 and path[0].type == "self"):
        context.globs.add((id(scope), last))
        for inner in context.modules:
            if inner.scope.parent is scope and inner.path[-1].encode() == last:
                for key, bindings in inner.scope.names.items():
                    publish(declarer, scope, key, bindings[0], weak=True)
    if not declarer.text(path[0])[:1].isupper():
        declarer.add_import(specifier, STAR, statement.start_byte)
