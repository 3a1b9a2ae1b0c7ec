"""`let`, and the patterns that bind locals."""

from thrice.extractor.languages.dotnet.fsharp.context import (
    claim_path,
    context_of,
    name_of,
    publish,
    segments,
)
from thrice.extractor.languages.dotnet.nodes import child_of_type
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import ELEMENT, FUNCTION, ITEM, VARIABLE
from thrice.extractor.reading.scopes import Binding, Origin

NOTHING = Origin()
_LEFT = ("function_declaration_left", "value_declaration_left")
_WRAPPERS = ("paren_pattern", "value_declaration_left", "optional_pattern", "attribute_pattern")


def is_type(node: Node) -> bool:
    return node.type.endswith("_type") or node.type == "type_argument"


def type_in(node: Node) -> Node | None:
    return next(filter(is_type, node.named_children), None)


def variables_in(declarer: Declarer, pattern: Node, origin: Origin) -> list[tuple[Node, Origin]]:
    """The names that a pattern binds, with what is known of each."""
    found, pending = [], [(pattern, origin, 0)]
    while pending:
        node, origin, depth = pending.pop()
        sort, children = node.type, node.named_children
        if sort in ("identifier", "long_identifier", "long_identifier_or_op"):
            names = segments(node)
            if len(names) == 1 and not _is_case(declarer, names[0], pattern):
                declarer.claimed.add(names[0].start_byte)
                found.append((names[0], origin))
            continue
        if is_type(node) or sort == "attributes" or depth > limits.SCOPE_DEPTH or not children:
            continue
        if sort in ("typed_pattern", "type_check_pattern"):
            origin = Origin(type_in(node))
        elif sort in ("field_pattern", "named_field_pattern"):
            claim_path(declarer, children[0])
            children, origin = children[1:], NOTHING
        elif sort == "identifier_pattern" and len(children) > 1 and _is_union(declarer, children):
            is_option = declarer.text(children[0]) in (b"Some", b"ValueSome", b"Ok")
            held = Origin(origin.type, origin.value, (*origin.steps, ITEM))
            children, origin = children[1:], held if is_option else NOTHING
        elif len(children) > 1 and sort not in _WRAPPERS:
            origin = NOTHING
        pending += [(child, origin, depth + 1) for child in reversed(children)]
    return found


def _is_union(declarer: Declarer, children: list[Node]) -> bool:
    """The grammar also reads the parameters in `member _.F a b` as a case and its argument."""
    return not declarer.text(children[0]).islower()


def _is_case(declarer: Declarer, name: Node, pattern: Node) -> bool:
    if pattern.type == "value_declaration_left" and name.end_byte == pattern.end_byte:
        return False
    return declarer.source[name.start_byte : name.start_byte + 1].isupper()


def bind_pattern(declarer: Declarer, pattern: Node, origin: Origin = NOTHING, at: int = 0) -> None:
    for name, held in variables_in(declarer, pattern, origin):
        _bind(declarer, name, held, at)


def _bind(declarer: Declarer, name: Node, origin: Origin, at: int) -> None:
    binding = Binding(at, None, origin, is_hoisted=False)
    declarer.bind(declarer.scopes.current, name_of(declarer, name), binding)


def _is_local(declarer: Declarer) -> bool:
    context, key = context_of(declarer), id(declarer.scopes.current)
    return key not in context.containers and key not in context.types


def declaration(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Each `let` holds the rest of its block, so one scope does for a run of them."""
    scope, context = declarer.scopes.current, context_of(declarer)
    if id(scope) not in context.containers and (
        scope.end > node.end_byte or not _is_local(declarer)
    ):
        declarer.enter_block(node)
    children = node.named_children
    if len(children) > 1 and children[0].type == "identifier":
        steps = (ITEM,) if declarer.source.startswith(b"use!", node.start_byte) else ()
        _bind(declarer, children[0], Origin(None, children[1], steps), children[1].end_byte)


def let(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Bind all the names of a group, since with `rec` each is in scope in the others."""
    words = {child.type for child in node.children[:3]}
    at = node.start_byte if "rec" in words else node.end_byte
    for left, declared, body in _group(node):
        if left.type == "function_declaration_left":
            number = _function(declarer, left, Origin(declared, body), at)
        else:
            origin = (
                Origin(declared) if declared else Origin(None, body, (ITEM,) * ("let!" in words))
            )
            number = _values(declarer, left, origin, at)
        context_of(declarer).bodies[left.id] = (number, body or left)


def _group(node: Node) -> list[tuple[Node, Node | None, Node | None]]:
    group: list[tuple[Node, Node | None, Node | None]] = []
    for child in node.named_children:
        if child.type in _LEFT:
            group.append((child, None, None))
        elif group and not child.is_extra:
            left, declared, body = group[-1]
            group[-1] = (left, child, body) if is_type(child) else (left, declared, child)
    return group


def _define(declarer: Declarer, name: Node, nature: int, origin: Origin, at: int) -> int:
    scope, text = declarer.scopes.current, name_of(declarer, name)
    is_shared = id(scope) in context_of(declarer).containers
    kind = "function" if nature == FUNCTION else "variable" if is_shared else "field"
    number = declarer.define(
        text, nature, kind, name.start_byte, parent=scope.owner, home=-id(scope)
    )
    declarer.drafts[number].origins.append(origin)
    cases = name.named_children if name.type == "active_pattern" else []
    for key in [text, *(declarer.text(it) for it in cases)]:
        if is_shared:
            publish(declarer, number, "value", at, key)
        else:
            term = declarer.drafts[number].term
            declarer.bind(scope, key, Binding(at, term, None, True, True, False))
    return number


def _function(declarer: Declarer, left: Node, origin: Origin, at: int) -> int | None:
    names = segments(left)
    return _define(declarer, names[0], FUNCTION, origin, at) if names else None


def _values(declarer: Declarer, left: Node, origin: Origin, at: int) -> int | None:
    if _is_local(declarer):
        bind_pattern(declarer, left, origin, at)
        return None
    found = variables_in(declarer, left, origin)
    numbers = [_define(declarer, name, VARIABLE, held, at) for name, held in found]
    return numbers[0] if numbers else None


def body(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Open the scope of one binding of a group, which runs from its name to its body's end."""
    number, last = context_of(declarer).bodies.get(node.id, (None, node))
    if number is None:
        return
    outer, scope = declarer.scopes.current, declarer.enter_block(node, number)
    if scope is not None:
        scope.end = min(last.end_byte, outer.end)
        if arguments := child_of_type(node, "argument_patterns"):
            bind_pattern(declarer, arguments)


def binder(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A lambda, a loop, a rule of a `match`, or an accessor."""
    children = node.named_children
    if not children or declarer.enter_block(node) is None:
        return
    origin, at = NOTHING, 0
    if node.type == "for_expression" and len(children) > 2:
        origin, at = Origin(None, children[1], (ELEMENT,)), children[1].end_byte
    elif node.type == "rule" and (rules := node.parent) and (match := rules.parent):
        if match.type == "match_expression":
            is_awaited = declarer.source.startswith(b"match!", match.start_byte)
            origin = Origin(None, match.named_child(0), (ITEM,) * is_awaited)
    elif node.type == "property_accessor" and children[0].type != "argument_patterns":
        return
    bind_pattern(declarer, children[0], origin, at)
