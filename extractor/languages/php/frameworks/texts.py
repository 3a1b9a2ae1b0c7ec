"""PHP's own ways to build a string."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.languages.php.context import context_of
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import node_at
from thrice.extractor.reading.records import NO_SYMBOL, SYMBOL, UNKNOWN

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

# What Laravel's path helpers start from. `~` is the application's root.
_FOLDERS = {"base_path": "~/", "app_path": "~/app/", "module_path": "~/"}
_UNCHANGED = ("rtrim", "ltrim", "trim", "realpath")


def text_of(texts: Texts, node: Node) -> Text | None:
    if node.type == "name":
        return (".",) if texts.declared.text(node) == b"__DIR__" else None
    if node.type == "member_access_expression":
        default = _default(texts, node)
        return None if default is None else texts.text(default)
    if node.type != "function_call_expression" or node.named_child_count != 2:
        return None
    function, arguments = node.named_children
    name, values = texts.declared.string(function).lstrip("\\"), arguments.named_children
    if not values:
        return None
    if name == "sprintf":
        return texts.formatted(texts.text(values[0]), "%[sd]", values[1:])
    if name in _FOLDERS:
        return (_FOLDERS[name], *texts.text(values[-1]))
    if name == "dirname" and len(values) == 1:
        is_own = texts.declared.text(values[0]) == b"__FILE__"
        return (".",) if is_own else (*texts.text(values[0]), "/..")
    if name in ("env", "config") and len(values) == 2:
        return texts.text(values[1])
    return texts.text(values[0]) if name in _UNCHANGED else None


def own_member(texts: Texts, inside: Node, name: str) -> Draft | None:
    """A member that the class around a node declares."""
    declared = texts.declared
    home = context_of(declared).class_at(inside.start_byte)
    binding = None if home == NO_SYMBOL else declared.drafts[home].members.get(name.encode())
    operation, number = declared.terms.parts((binding and binding.term) or UNKNOWN)
    return declared.drafts[number] if operation == SYMBOL else None


def _default(texts: Texts, node: Node) -> Node | None:
    """What the declaration of `$this->name` gives it."""
    declared = texts.declared
    holder, _, name = declared.string(node).partition("->")
    member = own_member(texts, node, f"${name}") if holder == "$this" else None
    if member is None:
        return None
    line = member.sites[0][1]
    start = declared.line_ends[line - 2] if line > 1 else 0
    at = declared.source.find(member.name.encode(), start, declared.line_ends[line - 1])
    sign = node_at(texts.roots, at, at + 1)
    element = sign and sign.parent and sign.parent.parent
    return element and element.child_by_field_name("default_value")
