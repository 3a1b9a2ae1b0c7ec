"""Kotlin's types: the values they describe, and the names they use."""

from thrice.extractor.languages.jvm import members, names, values
from thrice.extractor.languages.jvm.members import NO_ORIGIN, TYPE, spelling
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_TYPE, INSTANCE, UNKNOWN
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Hook

TYPES = frozenset(
    ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
)

_TYPE_DEPTH = 8


def by_type(node: Node) -> dict[str, Node]:
    return {child.type: child for child in node.children}


def type_in(node: Node | None) -> Node | None:
    """The type that is written as a child of `node`."""
    for child in node.named_children if node is not None else ():
        if child.type in TYPES:
            return child
    return None


def typed(declared: Declarations, node: Node | None, *outer: int) -> Origin:
    """The origin of a value of the type that `node` spells."""
    while node is not None and node.type != "function_type":
        if node.type != "user_type":
            node = type_in(node)
            continue
        children = node.named_children
        is_generic = len(children) == 2 and children[1].type == "type_arguments"
        if is_generic and values.is_container(declared, children[0]):
            return Origin(None, children[1], outer)
        return Origin(None, node, (INSTANCE, *outer))
    return NO_ORIGIN


def _segments(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type == "type_identifier"]


def use_types(expressions: Expressions, types: list[Node]) -> None:
    declared, plain = expressions.declared, []
    for node in types:
        segments = _segments(node) if node.child_count > 1 else node.named_children
        if len(segments) > 1:
            _use_path(declared, segments, declared.roles.get(node.end_byte, AS_TYPE))
        elif segments:
            plain.append(segments[0])
            if role := declared.roles.get(node.end_byte):
                declared.roles[segments[0].end_byte] = role
    names.use_all(expressions, plain, AS_TYPE, TYPE)


def _use_path(declarer: Declarations, segments: list[Node], role: int) -> None:
    texts = [spelling(declarer, segment) for segment in segments]
    first = next((at for at, text in enumerate(texts) if text[:1].isupper()), 0)
    if first:
        declarer.settled[segments[first].id] = names.qualified(
            declarer, b".".join(texts[:first]), texts[first]
        )
    steps: tuple[bytes, ...] = ()
    for at in range(first, min(len(segments), first + _TYPE_DEPTH)):
        if at > first:
            steps += (texts[at] + TYPE, texts[at])
        origin, is_last = Origin(None, segments[first], steps), at == len(segments) - 1
        declarer.extra_uses.append((segments[at].start_byte, origin, role if is_last else AS_TYPE))


def _named(expressions: Expressions, node: Node) -> int:
    term, segments = UNKNOWN, _segments(node)
    for segment in segments:
        text = spelling(expressions.declared, segment)
        if term:
            term = names.member(expressions, term, text, TYPE)
        elif text[:1].isupper() or len(segments) == 1:
            term = expressions.term(segment)
    return term


def _parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    for parameter in node.named_children:
        name = by_type(parameter).get("type_identifier")
        if name is not None:
            members.bind_type_parameter(declarer, name, typed(declarer, type_in(parameter)))


def _labels(declarer: Declarer, node: Node, captures: Captures) -> None:
    """In `(name: String) -> Unit`, the name is only documentation."""
    starts = [it.start_byte for it in node.named_children if it.type == "parameter"]
    declarer.claimed.update(starts)
    declarer.locals += starts


HOOKS: dict[str, Hook] = {
    "kotlin_parameter_labels": _labels,
    "kotlin_type_parameters": _parameters,
}
FORMS: dict[str, Form] = {"user_type": _named}
