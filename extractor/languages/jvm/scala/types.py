"""The values that Scala's types describe."""

from thrice.extractor.languages.jvm import values
from thrice.extractor.languages.jvm.library import SCALA_CONTAINERS
from thrice.extractor.languages.jvm.members import TYPE
from thrice.extractor.languages.jvm.names import find
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import INSTANCE, MANY, UNKNOWN

NAMED = ("type_identifier", "stable_type_identifier", "projected_type")

_WRAPPERS = ("generic_type", "annotated_type", "applied_constructor_type", "lazy_parameter_type")
_JOINED = ("compound_type", "infix_type")
_TYPE_DEPTH = 8


def heads(written: list[Node]) -> list[Node]:
    """The names of the classes that types stand for: `A` and `B` of `A[X] with B`."""
    found, pending = [], written[::-1]
    while pending:
        node = pending.pop()
        if node.type in NAMED:
            found.append(node)
        elif node.type in _JOINED:
            pending += reversed(node.named_children)
        elif node.type in _WRAPPERS:
            pending += node.named_children[:1]
    return found


def typed(expressions: Expressions, node: Node | None, depth: int = 0) -> int:
    """The term for a value of the type that `node` spells."""
    if node is None or depth > _TYPE_DEPTH:
        return UNKNOWN
    kind, terms = node.type, expressions.terms
    if kind in NAMED:
        return terms.apply(INSTANCE, expressions.term(node))
    first = first_named(node)
    if first is None:
        return UNKNOWN
    if kind == "generic_type" and _is_container(expressions, first):
        arguments = node.named_children[-1].named_children
        item = typed(expressions, arguments[-1], depth + 1) if arguments else UNKNOWN
        return values.container(expressions, first, item)
    if kind == "singleton_type":
        return expressions.term(first)
    if kind == "repeated_parameter_type":
        return terms.apply(MANY, typed(expressions, first, depth + 1))
    is_bracketed = kind == "tuple_type" and node.named_child_count == 1
    if kind in _WRAPPERS or kind == "compound_type" or is_bracketed:
        return typed(expressions, first, depth + 1)
    return UNKNOWN


def _is_container(expressions: Expressions, name: Node) -> bool:
    """A type parameter that takes a type, as in `F[User]`, is an effect that yields it."""
    declared, start = expressions.declared, name.start_byte
    text = declared.text(name)
    if text.rpartition(b".")[2] in SCALA_CONTAINERS:
        return True
    binding, _ = find(declared.scopes.at(start), text + TYPE, start)
    return binding is not None and not binding.is_linked
