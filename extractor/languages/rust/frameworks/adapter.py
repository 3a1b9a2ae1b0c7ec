"""How Rust writes calls, attributes and text."""

from __future__ import annotations

import re

from thrice.extractor.languages.rust.frameworks import loops
from thrice.extractor.languages.rust.frameworks.tokens import (
    Tokens,
    macro_name,
    path_term,
    settings,
    split,
)
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Annotated, Calls, CallSyntax, Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.text_rules import by_name, receiver
from thrice.extractor.reading.frameworks.texts import TextRule, Texts, TextSyntax
from thrice.extractor.reading.nodes import node_at
from thrice.extractor.reading.records import GLOBAL, UNKNOWN
from thrice.extractor.reading.scopes import look_up

VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "connect")

_CONVERTERS = ("String::from", "Url::parse", "Uri::from_static")
_PLACE = re.compile(r"(\{\{|\}\}|\{\w*+(?::[^{}]*+)?\})")
_PIECES = 40


def _call(view: Calls, node: Node) -> Invocation | None:
    callee, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if callee is None or listed is None:
        return None
    if callee.type == "generic_function":
        callee = callee.children[0]
    word = callee.child_by_field_name("field") or callee.child_by_field_name("name") or callee
    holder = callee.child_by_field_name("value") if callee.type == "field_expression" else None
    return view.invocation(node, word, operands(listed), holder, callee)


def _attribute(view: Calls, word: Node) -> Annotated | None:
    """Its one argument is the bracket of bare tokens, which `tokens.settings` reads."""
    path = word.parent if word.parent and word.parent.type == "scoped_identifier" else word
    if (node := path.parent) is None or (item := annotated(node)) is None:
        return None
    return view.invocation(node, word, node.children_by_field_name("arguments"), None, path), item


def operands(node: Node) -> list[Node]:
    return [it for it in node.named_children if not it.is_extra and it.type != "attribute_item"]


def annotated(inside: Node) -> Node | None:
    """The item that follows the attribute that a node is in."""
    node: Node | None = inside
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None or node.type == "attribute_item":
            break
        node = node.parent if node.type in ("token_tree", "attribute") else None
    for _ in range(limits.EXPRESSION_DEPTH):
        node = node and node.next_named_sibling
        if node is None or not (node.type == "attribute_item" or node.is_extra):
            return node
    return None


def method_named(texts: Texts, node: Node | None) -> str:
    """`POST` for `Method::POST`, `MethodFilter::POST` or `guard::Post()`."""
    if call := texts.call(node):
        name = call.name
    else:
        name = texts.string(node and (node.child_by_field_name("name") or node))
    return name.upper() if name.lower() in VERBS and name[0].isupper() else ""


def _expression(texts: Texts, node: Node) -> Text | None:
    if node.type == "macro_invocation":
        name, tree = macro_name(texts.expressions, node), node.children[-1]
        if name in ("concat", "concatcp"):
            parts = split(tree)[:_PIECES]
            return tuple(piece for it in parts for piece in of_tokens(texts, it)) or ("",)
        return _formatted(texts, tree) if name in ("format", "formatcp") else (UNKNOWN,)
    is_closure = node.type == "closure_expression"
    return texts.text(node.child_by_field_name("body")) if is_closure else None


def _converted(texts: Texts, call: Invocation) -> Text:
    is_converted = call.receiver is None and texts.string(call.callee).endswith(_CONVERTERS)
    return texts.text(call.argument(0)) if is_converted else (UNKNOWN,)


def _joined(texts: Texts, call: Invocation) -> Text | None:
    """The items of an array, or else a URL and a path below it."""
    entries = texts.loops.entries(call.receiver) if call.receiver else None
    if entries is None:
        path = texts.text(call.argument(0))
        return (*texts.text(call.receiver), "/", *path) if call.name == "join" else None
    glue = texts.optional(call.argument(0))
    pieces = (piece for it in entries[:_PIECES] for piece in (*glue, *texts.text(it.value)))
    return tuple(pieces)[len(glue) :] or ("",)


def of_tokens(texts: Texts, tokens: Tokens) -> Text:
    tokens = tokens[1:] if tokens and tokens[0].type == "&" else tokens
    if len(tokens) == 1:
        return texts.text(tokens[0])
    return (path_term(texts.expressions, tokens),)


def _formatted(texts: Texts, tree: Node) -> Text:
    given = settings(texts.expressions, tree)
    template = texts.literal(given[0][1][0]) if given else None
    if template is None:
        return (UNKNOWN,)
    named = {name: value for name, value in given if name}
    named |= {str(number): value for number, (_, value) in enumerate(given[1:])}
    pieces: list[str | int] = []
    position = 0
    for number, part in enumerate(_PLACE.split(template, _PIECES)):
        name = part[1:-1].partition(":")[0]
        if number % 2 == 0 or part in ("{{", "}}"):
            pieces.append(part[0] if number % 2 else part)
            continue
        if not name:
            name, position = str(position), position + 1
        value = named.get(name)
        pieces += of_tokens(texts, value) if value else _captured(texts, name.encode(), tree)
    return tuple(piece for piece in pieces if piece != "") or ("",)


def _captured(texts: Texts, name: bytes, tree: Node) -> Text:
    """What `{name}` stands for. No node spells the name, so it is looked up here."""
    if (text := texts.captured(name, tree)) is not None:
        return text
    binding = look_up(texts.declared.scopes.at(tree.start_byte), name, tree.start_byte)
    if binding is None:
        return (texts.expressions.terms.add(GLOBAL, 0, name),)
    if binding.is_linked:
        return (texts.expressions.bound(binding),)
    if binding.at:
        # A `let` binds from its end on.
        mark = node_at(texts.roots, binding.at - 1, binding.at)
        statement = mark and mark.parent
        pattern = statement and statement.child_by_field_name("pattern")
        if statement is None or pattern is None or texts.declared.text(pattern) != name:
            return (UNKNOWN,)
        return texts.text(statement.child_by_field_name("value"))
    around: Node | None = tree
    for _ in range(limits.EXPRESSION_DEPTH):
        around = around and around.parent
        listed = around and around.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else ():
            pattern = parameter.child_by_field_name("pattern") or parameter
            if texts.declared.text(pattern) == name:
                return texts.text(pattern)
    return (UNKNOWN,)


CALL_SYNTAX = CallSyntax(
    nodes=("call_expression",),
    call=_call,
    callees=("field_expression", "scoped_identifier", "generic_function"),
    after=rb"(?:\(|::<)",
    annotation_pattern=rb"#\[(?:\w++::){0,2}(%b)\b",
    annotation=_attribute,
)
_TEXT_CALLS: dict[str, TextRule] = {
    ".as_str .as_ref .to_string .to_owned .into .clone .parse .trim_end_matches": receiver,
    ".unwrap .expect .map_err .context": receiver,
    ".unwrap_or .unwrap_or_else": lambda texts, it: texts.first_known(
        (it.receiver, it.argument(0))
    ),
    ".join .concat": _joined,
    "*": _converted,
}
TEXT_SYNTAX = TextSyntax(
    calls=by_name(_TEXT_CALLS), expression=_expression, http_method=method_named
)
LOOP_SYNTAX = loops.LOOP_SYNTAX
