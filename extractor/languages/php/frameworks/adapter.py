"""How PHP writes calls and text."""

from __future__ import annotations

from thrice.extractor.languages.php.context import context_of
from thrice.extractor.languages.php.frameworks import loops
from thrice.extractor.languages.php.values import CALLS
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.frameworks.calls import Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import argument, by_name, format_function
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import children_of, node_at
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN


def _call(view: Calls, node: Node) -> Invocation | None:
    word = node.child_by_field_name("name") or node.child_by_field_name("function")
    holder = node.child_by_field_name("object") or node.child_by_field_name("scope")
    return word and view.invocation(node, word, _arguments(node), holder)


def construction(view: Calls, node: Node) -> Invocation:
    """A `new` or an attribute, for its arguments."""
    return view.invocation(node, node, _arguments(node))


def _arguments(node: Node) -> list[Node]:
    listed = (it for it in node.named_children if it.type == "arguments")
    return [it for it in children_of(next(listed, None)) if it.type == "argument"]


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type == "name":
        return (".",) if texts.declared.text(node) == b"__DIR__" else None
    default = _default(texts, node) if node.type == "member_access_expression" else None
    return None if default is None else texts.text(default)


def _in_folder(texts: Texts, call: Invocation) -> Text | None:
    """Laravel's path helpers. `~` stands for the application's root."""
    folder = "~/app/" if call.name.endswith("app_path") else "~/"
    return (folder, *texts.text(call.arguments[-1])) if call.arguments else None


def _dirname(texts: Texts, call: Invocation) -> Text | None:
    if len(call.arguments) != 1:
        return None
    is_own = texts.string(call.arguments[0]) == "__FILE__"
    return (".",) if is_own else (*texts.text(call.arguments[0]), "/..")


def own_member(texts: Texts, inside: Node, name: str) -> Draft | None:
    """A member that the class around a node declares."""
    declared = texts.declared
    home = context_of(declared).class_at(inside.start_byte)
    binding = None if home == NO_SYMBOL else declared.drafts[home].members.get(name.encode())
    return texts.draft((binding and binding.term) or UNKNOWN)


def _default(texts: Texts, node: Node) -> Node | None:
    """What the declaration of `$this->name` gives it."""
    declared = texts.declared
    holder, _, name = declared.string(node).partition("->")
    member = own_member(texts, node, f"${name}") if holder == "$this" else None
    if member is None:
        return None
    at = declared.source.find(member.name.encode(), *declared.line_span(member.sites[0][1]))
    sign = node_at(texts.roots, at, at + 1)
    element = sign and sign.parent and sign.parent.parent
    return element and element.child_by_field_name("default_value")


CALL_SYNTAX = CallSyntax(
    nodes=(*CALLS, "function_call_expression"),
    call=_call,
    labels={"argument": "name"},
    after=rb"\s{0,9}\(",
)
_TEXT_CALLS: dict[str, TextRule] = {
    "sprintf": format_function("%[sd]"),
    "rtrim ltrim trim realpath": argument(0),
    "env config": argument(1, "default"),
    "base_path app_path module_path": _in_folder,
    "dirname": _dirname,
}
TEXT_SYNTAX = TextSyntax(calls=by_name(_TEXT_CALLS), expression=_expression)
LOOP_SYNTAX = loops.LOOP_SYNTAX
