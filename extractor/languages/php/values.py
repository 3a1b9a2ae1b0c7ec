"""The terms of PHP's expressions and declared types."""

from functools import reduce

from thrice.extractor.languages.php.context import FUNCTIONS, NAME_NODES, Context, context_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import first_named
from thrice.extractor.reading.records import (
    CALL,
    INSTANCE,
    ITEM,
    LITERAL,
    MANY,
    MEMBER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import BLOCK, Scope

CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")
_STATIC = (
    "scoped_call_expression",
    "scoped_property_access_expression",
    "class_constant_access_expression",
)
_LITERALS = "string encapsed_string heredoc nowdoc integer float boolean"


def class_of(context: Context, node: Node | None) -> int:
    """What stands before `::` or after `new`: a class's name, or any expression."""
    if node is not None and (node.type in NAME_NODES or node.type == "relative_scope"):
        return context.class_named(context.declared.string(node), node.start_byte)
    return context.expressions.term(node)


def member_of(context: Context, node: Node) -> tuple[int, Node | None]:
    """The member that an access names, and its name. A property's begins with `$`."""
    kind = node.type
    if kind == "class_constant_access_expression":
        name = node.named_child(node.named_child_count - 1) if node.named_child_count else None
    else:
        name = node.child_by_field_name("name")
    wanted = "variable_name" if kind == "scoped_property_access_expression" else "name"
    if name is None or name.type != wanted or name.is_missing:
        return UNKNOWN, None
    text = context.declared.text(name)
    if kind in _STATIC:
        holder = class_of(context, first_named(node))
        if text == b"class":
            return holder, None
    else:
        holder = context.expressions.term(node.child_by_field_name("object"))
    return context.terms.add(MEMBER, holder, b"$" + text if kind in _PROPERTIES else text), name


def _member(expressions: Expressions, node: Node) -> int:
    term, _ = member_of(context_of(expressions.declared), node)
    if node.type not in CALLS:
        return term
    # What a method of an unknown value returns is unknown, and needs no term.
    return expressions.terms.add(CALL, term) if expressions.terms.parts(term)[1] else UNKNOWN


def _call(expressions: Expressions, node: Node) -> int:
    function = node.child_by_field_name("function")
    if function is None or function.type not in NAME_NODES:
        return UNKNOWN
    declared = expressions.declared
    term = context_of(declared).name(FUNCTIONS, declared.string(function), node.start_byte)
    return expressions.terms.add(CALL, term)


def _new(expressions: Expressions, node: Node) -> int:
    made = class_of(context_of(expressions.declared), first_named(node))
    return expressions.terms.apply(INSTANCE, made)


def local(expressions: Expressions, scope: Scope | None, name: bytes, offset: int) -> int:
    """Only an arrow function sees the variables around it."""
    while scope is not None:
        for binding in reversed(scope.names.get(name, ())):
            if binding.at <= offset:
                return expressions.local(name, binding, offset)
        scope = scope.parent if scope.sort == BLOCK else None
    return UNKNOWN


def _variable(expressions: Expressions, node: Node) -> int:
    declared, offset = expressions.declared, node.start_byte
    name, scope = declared.text(node), declared.scopes.at(offset)
    return scope.receiver if name == b"$this" else local(expressions, scope, name, offset)


def _named_type(expressions: Expressions, node: Node) -> int:
    written, offset = expressions.declared.string(node), node.start_byte
    if written == "static":
        return expressions.receiver(offset)
    named = context_of(expressions.declared).class_named(written, offset)
    return expressions.terms.apply(INSTANCE, named)


def _primitive_type(expressions: Expressions, node: Node) -> int:
    is_open = expressions.declared.text(node) in (b"mixed", b"object", b"callable", b"null")
    return UNKNOWN if is_open else LITERAL


def _union(expressions: Expressions, node: Node) -> int:
    members = node.named_children
    named = [it for it in members if it.type != "primitive_type"] or members
    return reduce(expressions.terms.any_of, map(expressions.term, named), UNKNOWN)


def _binary(expressions: Expressions, node: Node) -> int:
    operator = node.child_by_field_name("operator")
    return _EITHER_SIDE(expressions, node) if operator and operator.type == "??" else UNKNOWN


def _conditional(expressions: Expressions, node: Node) -> int:
    first = node.child_by_field_name("body") or node.child_by_field_name("condition")
    second = node.child_by_field_name("alternative")
    return expressions.terms.any_of(expressions.term(first), expressions.term(second))


def _subscript(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(ITEM, forms.first_child(expressions, node))


def _array(expressions: Expressions, node: Node) -> int:
    """A list counts as holding what its first element is. Keyed arrays are often mixed."""
    first = first_named(node)
    item = UNKNOWN
    if first is not None and first.named_child_count == 1:
        item = forms.first_child(expressions, first)
    return expressions.terms.apply(MANY, item) or LITERAL


_EITHER_SIDE = forms.either("left", "right")

FORMS: dict[str, Form] = {
    "variable_name": _variable,
    "function_call_expression": _call,
    "object_creation_expression": _new,
    "binary_expression": _binary,
    "conditional_expression": _conditional,
    "subscript_expression": _subscript,
    "array_creation_expression": _array,
    "assignment_expression": forms.field("right"),
    "augmented_assignment_expression": _EITHER_SIDE,
    "named_type": _named_type,
    "primitive_type": _primitive_type,
    **dict.fromkeys(("union_type", "intersection_type", "disjunctive_normal_form_type"), _union),
    **dict.fromkeys(
        ("parenthesized_expression", "clone_expression", "optional_type"), forms.first_child
    ),
    **dict.fromkeys((*CALLS, *_PROPERTIES, *_STATIC), _member),
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
