"""Define structs, classes, enums, typedefs and namespaces."""

import re

from thrice.extractor.languages.c.declarators import unwrap
from thrice.extractor.languages.c.definitions import define
from thrice.extractor.languages.c.names import (
    dotted,
    home_scope,
    key_of,
    scope_key,
    steps_of,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    ALIAS,
    AS_BASE,
    AS_IMPORT,
    AS_TYPE,
    CLASS,
    GLOBAL,
    NAMESPACE,
    NO_SYMBOL,
    VARIABLE,
)
from thrice.extractor.reading.scopes import MEMBERS, TOP

_SCOPED = re.compile(rb"enum\s+(?:class|struct)\b")
_ENDS_HERE = re.compile(rb"\s*;")


def _key_here(declarer: Declarer, name: str) -> str:
    return f"{scope_key(declarer, home_scope(declarer).owner)}.{name}".lstrip(".")


def tag(declarer: Declarer, node: Node, captures: Captures) -> None:
    """C keeps tags apart from other names, and in one scope however they nest."""
    name = node.child_by_field_name("name")
    if node.child_by_field_name("body") is None:
        if name is not None:
            text = declarer.claim(name)
            term = declarer.settled[node.id] = declarer.terms.add(GLOBAL, 0, b"\0struct\0" + text)
            role = declarer.roles.get(name.end_byte, AS_TYPE)
            declarer.extra_uses.append((name.start_byte, term, role))
        return
    if name is None or name.is_missing:
        _open(declarer, node, _unnamed(declarer, node))
        return
    owner, kind = home_scope(declarer).owner, node.type.partition("_")[0]
    text = declarer.claim(name)
    number = declarer.define(text, CLASS, kind, name.start_byte, parent=owner, home=2 * owner)
    draft = declarer.drafts[number]
    # `typedef struct a a;` and `struct a {...}` are one symbol.
    draft.alias = None
    declarer.exports.setdefault(f"struct {draft.name}", declarer.binding_of(number))
    _open(declarer, node, number)


def class_(declarer: Declarer, node: Node, captures: Captures) -> None:
    names = steps_of(node.child_by_field_name("name"))
    if node.child_by_field_name("body") is None:
        if len(names) == 1 and _ENDS_HERE.match(declarer.source, node.end_byte):
            declarer.notes[f"declared {_key_here(declarer, dotted(declarer, names))}"] = ()
        elif len(names) == 1:
            scope = scope_key(declarer, declarer.scopes.current.owner).encode()
            name = b"%b\0struct\0%b" % (scope, declarer.claim(names[0]))
            term = declarer.settled[node.id] = declarer.terms.add(GLOBAL, 0, name)
            declarer.extra_uses.append((names[0].start_byte, term, AS_TYPE))
        return
    if not names or names[-1].is_missing:
        _open(declarer, node, _unnamed(declarer, node))
        return
    scope_name = scope_key(declarer, home_scope(declarer).owner)
    number = define(declarer, names, CLASS, node.type.partition("_")[0])
    draft = declarer.drafts[number]
    draft.alias = None
    declarer.notes.pop(f"same {key_of(draft.path)}", None)
    clauses = [child for child in node.named_children if child.type == "base_class_clause"]
    bases = [it for clause in clauses for it in clause.named_children]
    written = []
    for base in bases:
        if base.type != "access_specifier" and (steps := steps_of(base)):
            draft.bases.append(base)
            declarer.roles[steps[-1].end_byte] = AS_BASE
            written.append(dotted(declarer, steps))
    if written:
        declarer.notes[f"bases {key_of(draft.path)}"] = (scope_name, *written)
    _open(declarer, node, number)


def _unnamed(declarer: Declarer, node: Node) -> int:
    """A type with no tag takes its typedef's name, or else is called by its keyword."""
    if node.id in declarer.adopted:
        return declarer.adopted[node.id][0]
    scope, kind = home_scope(declarer), node.type.partition("_")[0]
    if kind == "enum":
        return NO_SYMBOL
    if scope.sort == MEMBERS and _ENDS_HERE.match(declarer.source, node.end_byte):
        return scope.symbol  # Its members are those of the type around it.
    return declarer.define(
        kind.encode(), CLASS, kind, node.start_byte, parent=scope.owner, home=-node.id
    )


def _open(declarer: Declarer, node: Node, number: int) -> None:
    if number != NO_SYMBOL:
        declarer.settled[node.id] = declarer.drafts[number].term
        scope = declarer.enter(MEMBERS, node, number)
        if scope is not None and _SCOPED.match(declarer.source, node.start_byte):
            declarer.traits[number] = "scoped"


def enumerator(declarer: Declarer, node: Node, captures: Captures, is_cpp: bool = False) -> None:
    name, scope = node.child_by_field_name("name"), home_scope(declarer)
    if name is None or name.is_missing:
        return
    number = define(declarer, [name], VARIABLE, "field" if scope.sort == MEMBERS else "variable")
    if scope.sort != MEMBERS or declarer.traits.get(scope.symbol) == "scoped":
        return
    # A plain enum's constants belong to the scope around it too; in C, past any struct.
    binding, text = declarer.binding_of(number), declarer.text(name)
    while scope.sort == MEMBERS and scope.parent is not None:
        is_enum = declarer.drafts[scope.symbol].sites[-1][0] == "enum"
        if not is_enum and is_cpp:
            break
        scope = scope.parent
    if scope.in_routine and scope.sort != MEMBERS:
        declarer.bind(scope, text, binding)
    else:
        key = f"{scope_key(declarer, scope.owner)}.{declarer.string(name)}".lstrip(".")
        declarer.exports.setdefault(key, binding)


def typedef(declarer: Declarer, node: Node, captures: Captures) -> None:
    original = node.child_by_field_name("type")
    for declarator in node.children_by_field_name("declarator"):
        found = unwrap(declarator)
        if found.name is None or original is None:
            continue
        is_plain = not found.steps and not found.is_callable
        is_unnamed = original.child_by_field_name("name") is None
        has_body = original.child_by_field_name("body") is not None
        if is_plain and is_unnamed and has_body and original.id not in declarer.adopted:
            number = define(declarer, [found.name], CLASS, original.type.partition("_")[0])
            declarer.adopted[original.id] = (number, None)
        else:
            spelling = original if is_plain else None if found.is_callable else declarator
            _alias(declarer, found.name, spelling, original)


def alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
    if name is not None and not name.is_missing:
        original = written.child_by_field_name("type") if written else node.named_children[-1]
        _alias(declarer, name, written, original)


def _alias(declarer: Declarer, name: Node, spelling: Node | None, original: Node | None) -> None:
    draft = declarer.drafts[define(declarer, [name], ALIAS, "type")]
    if draft.nature == ALIAS:
        draft.alias = draft.alias or spelling
        if original is not None and original.child_by_field_name("body") is None:
            scope = scope_key(declarer, home_scope(declarer).owner)
            is_tagged = original.type.endswith("_specifier")
            written = (is_tagged and original.child_by_field_name("name")) or original
            same = (scope, dotted(declarer, steps_of(written)))
            declarer.notes.setdefault(f"same {key_of(draft.path)}", same)


def namespace(declarer: Declarer, node: Node, captures: Captures) -> None:
    names = steps_of(node.child_by_field_name("name"))
    if not names:
        declarer.enter(TOP, node, NO_SYMBOL)
    for name in names:
        owner, text = declarer.scopes.current.owner, declarer.claim(name)
        number = declarer.define(
            text, NAMESPACE, "namespace", name.start_byte, parent=owner, home=2 * owner
        )
        key = key_of(declarer.drafts[number].path)
        declarer.notes.add("namespaces", key)
        if declarer.source.startswith(b"inline", node.start_byte):
            declarer.notes.add("inline", key)
        declarer.enter(TOP, node, number)


def using(declarer: Declarer, node: Node, captures: Captures) -> None:
    names = steps_of(node.named_children[-1]) if first_named(node) else []
    if not names:
        return
    scope, path = scope_key(declarer, home_scope(declarer).owner), dotted(declarer, names)
    if any(child.type in ("namespace", "enum") for child in node.children):
        declarer.claimed.update([name.start_byte for name in names])
        declarer.notes.add("using", scope, path)
        return
    declarer.roles[names[-1].end_byte] = AS_IMPORT
    if home_scope(declarer).sort != MEMBERS:
        key = _key_here(declarer, dotted(declarer, names[-1:]))
        declarer.notes[f"brought {key}"] = (scope, path)
