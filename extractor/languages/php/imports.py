"""Namespaces, `use` statements and included files."""

from posixpath import normpath

from thrice.extractor.languages.php.context import CLASSES, Namespace, alias_key, context_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named

# Paths that begin with a dot are relative to the file's folder. Its own name never matters.
_KNOWN = {b"__DIR__": ".", b"__FILE__": "./file", b"DIRECTORY_SEPARATOR": "/"}
_LONGEST_PATH = 300
_MOST_LEVELS = 20


def namespace(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    prefix = "" if name is None else declarer.string(name) + "\\"
    context_of(declarer).namespaces.append(Namespace(node.start_byte, prefix))
    declarer.notes.add("namespaces", prefix[:-1])


def _table(node: Node, otherwise: str) -> str:
    keyword = node.child_by_field_name("type")
    return otherwise if keyword is None else f"{keyword.type} "


def use(declarer: Declarer, node: Node, captures: Captures) -> None:
    space, group = context_of(declarer).namespaces[-1], node.child_by_field_name("body")
    prefix, table = "", _table(node, CLASSES)
    if group is not None and (shared := first_named(node)):
        prefix = declarer.string(shared) + "\\"
    for clause in (group or node).named_children:
        name = first_named(clause)
        if name is None or clause.type != "namespace_use_clause":
            continue
        own_table = _table(clause, table)
        if group is None:
            # In `use function a, b`, the grammar gives the keyword to the first clause alone.
            table = own_table
        full = (prefix + declarer.string(name)).lstrip("\\")
        last, alias = full.rpartition("\\")[2], clause.child_by_field_name("alias")
        written = last if alias is None else declarer.string(alias)
        term = declarer.add_import(own_table + full, last, name.start_byte)
        space.aliases[alias_key(own_table, written)] = full
        space.terms[own_table, written] = term
        declarer.use_imported(name, term)


def include(declarer: Declarer, node: Node, captures: Captures) -> None:
    operand = first_named(node)
    if operand is not None and (path := _path(declarer, operand)):
        path = normpath(path)
        is_plain = path.partition("/")[0] not in ("", ".", "..")
        # The slash tells a path from the name of a class.
        declarer.add_import(f"./{path}" if is_plain else path, "", node.start_byte)


def _path(declarer: Declarer, node: Node) -> str | None:
    text, children = declarer.text(node), node.named_children
    if text in _KNOWN or len(text) > _LONGEST_PATH:
        return _KNOWN.get(text)
    if node.type == "string_content":
        return declarer.string(node)
    if node.type == "function_call_expression" and text.lstrip(b"\\").startswith(b"dirname("):
        arguments = children[-1].named_children
        levels = declarer.text(arguments[1]) if len(arguments) > 1 else b"1"
        path = _path(declarer, arguments[0]) if arguments and levels.isdigit() else None
        return path and path + "/.." * min(int(levels), _MOST_LEVELS)
    is_joined = node.type == "binary_expression" and any(it.type == "." for it in node.children)
    if is_joined or node.type in (
        "string",
        "encapsed_string",
        "parenthesized_expression",
        "argument",
    ):
        parts = [_path(declarer, child) for child in children]
        return None if None in parts else "".join(filter(None, parts))
    return None
