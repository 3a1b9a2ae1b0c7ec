"""Where F# uses a name, and the hook behind each capture."""

import re
from itertools import pairwise

from thrice.extractor.languages.dotnet.fsharp import bindings, modules, types
from thrice.extractor.languages.dotnet.fsharp.context import context_of, name_of, segments
from thrice.extractor.languages.dotnet.fsharp.values import FORMS, binding_for, typed
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_CALLEE, AS_CONSTRUCTOR, AS_TYPE, AS_VALUE
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Syntax

_OWN_OPERATORS = frozenset(b"= <> < > <= >= + - * / % && || :: @ >> << <| |> ||> := ** ..".split())
# The grammar stumbles over documentation comments, most directives and the `type` of `open type`.
_MISREAD = re.compile(
    rb"^([ \t]*+(?:open(?= type ))?)(?:///.*|#(?:time|nowarn|light|r|I)\b.*| type\b)",
    re.MULTILINE,
)
_LABEL = re.compile(rb"\s*+=\s")
_IN_ARGUMENTS = ("infix_expression", "tuple_expression", "sequential_expression")
_LONGEST_ARGUMENTS = 40


def _prepare(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    return _MISREAD.sub(lambda found: found[1] + b" " * (len(found[0]) - len(found[1])), source), []


def _use_path(declarer: Declarer, node: Node, sort: str) -> None:
    names, context = segments(node), context_of(declarer)
    if not names or names[0].start_byte in declarer.claimed:
        return
    at, last = names[0].start_byte, names[-1]
    sort = context.sorts.get(at, sort)
    role = declarer.roles.get(last.end_byte, AS_TYPE if sort == "type" else AS_VALUE)
    if sort == "type" and declarer.source.endswith(b"[<", 0, at):
        sort, role = "attribute", AS_CONSTRUCTOR
    declarer.claimed.update([it.start_byte for it in names])
    for before, name in pairwise(names):
        context.receivers[name.start_byte] = before
    if at not in context.receivers:
        first = sort if len(names) == 1 else "type" if role == AS_TYPE else "qualifier"
        context.sorts[at] = first
        binding = binding_for(declarer, name_of(declarer, names[0]), first, at)
        if binding is not None and not binding.is_linked:
            del names[0]
        elif len(names) == 1 and sort == "value" and _is_label(declarer, node):
            return
    inner = AS_TYPE if sort == "type" else AS_VALUE
    for name in names:
        origin = Origin(None, name)
        declarer.extra_uses.append((name.start_byte, origin, role if name is last else inner))


def _is_label(declarer: Declarer, node: Node) -> bool:
    """Whether this is the `a` of `F(a = 1)`, which names a parameter or a property."""
    if not _LABEL.match(declarer.source, node.end_byte):
        return False
    for _ in range(_LONGEST_ARGUMENTS):
        parent = node.parent
        if parent is None or parent.type not in _IN_ARGUMENTS:
            break
        node = parent
    before = declarer.source[max(node.start_byte - 200, 0) : node.start_byte].rstrip()
    return before.endswith(b"(") and (before[-2:-1].isalnum() or before[-2:-1] == b">")


def _value(declarer: Declarer, node: Node, captures: Captures) -> None:
    _use_path(declarer, node, "value")


def _type_name(declarer: Declarer, node: Node, captures: Captures) -> None:
    if node.start_byte not in declarer.claimed:
        parent = node.parent
        is_case = parent is not None and parent.type == "argument_patterns"
        _use_path(declarer, node, "value" if is_case else "type")


def _call(declarer: Declarer, callee: Node | None) -> None:
    if callee is not None and callee.type == "typed_expression":
        callee = callee.child(0)
    if callee is not None and callee.type in ("long_identifier_or_op", "dot_expression"):
        declarer.roles.setdefault(callee.end_byte, AS_CALLEE)


def _application(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = node.named_children
    _call(declarer, children[0] if children else None)
    # In `f a.G()` the grammar passes `a.G` and `()` to `f`.
    if len(children) > 1 and declarer.source.startswith(b"(", children[1].end_byte):
        _call(declarer, children[1])


def _dot(declarer: Declarer, node: Node, captures: Captures) -> None:
    base, field = node.child_by_field_name("base"), node.child_by_field_name("field")
    if base is not None and field is not None:
        context = context_of(declarer)
        context.receivers[field.start_byte] = base
        if base.type == "long_identifier_or_op":
            context.sorts.setdefault(base.start_byte, "qualifier")


def _operator(declarer: Declarer, node: Node, captures: Captures) -> None:
    text = declarer.text(node).strip()
    if text == b"|>":
        _call(declarer, node.next_named_sibling)
    elif text == b"<|":
        _call(declarer, node.prev_named_sibling)
    elif text and text not in _OWN_OPERATORS:
        declarer.extra_uses.append((node.end_byte - 1, Origin(None, node), AS_CALLEE))


SYNTAX = Syntax(
    forms=FORMS,
    hooks={
        "abbreviation": modules.abbreviation,
        "application": _application,
        "base": types.base,
        "binder": bindings.binder,
        "body": bindings.body,
        "braces": types.braces,
        "declaration": bindings.declaration,
        "dot": _dot,
        "exception": types.exception,
        "let": bindings.let,
        "load": modules.load,
        "member": types.member,
        "module": modules.module,
        "open": modules.open_,
        "operator": _operator,
        "type": types.type_,
        "type_name": _type_name,
        "types": types.types,
        "value": _value,
    },
    type_form=typed,
    prepare=_prepare,
)
