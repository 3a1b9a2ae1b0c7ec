"""How names, types and expressions become terms."""

from collections.abc import Mapping

from thrice.extractor.languages.dotnet.fsharp.context import (
    context_of,
    name_of,
    opened_at,
    segments,
)
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK, child_of_type, plain_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.records import (
    CALL,
    GLOBAL,
    INSTANCE,
    ITEM,
    KEYED,
    MANY,
    MEMBER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding, look_up

_SEQUENCES = b"list seq array List IList IEnumerable IReadOnlyList ResizeArray Set"
# These wrap their last type argument, which is reached by an index, `let!` or the pattern `Some x`.
_HOLDERS = b"option voption Option Async Task ValueTask Map Dictionary IDictionary"
_GENERICS = dict.fromkeys(_SEQUENCES.split(), MANY) | dict.fromkeys(_HOLDERS.split(), KEYED)


def plain_type(declared: Declarations, written: Node) -> str:
    return plain_name(declared, written).lstrip("#")


def binding_for(declared: Declarations, name: bytes, sort: str, at: int) -> Binding | None:
    scope = declared.scopes.at(at)
    if sort == "type" or (sort == "qualifier" and not name[:1].islower()):
        binding = look_up(scope, name + TYPE_MARK, at)
        if binding is not None or sort == "type":
            return binding
    return look_up(scope, name, at)


def _ask(expressions: Expressions, sort: str, name: bytes, at: int) -> int:
    row = opened_at(expressions.declared.scopes.at(at), at)
    return expressions.terms.add(GLOBAL, 0, b"%b\0%d\0%b" % (sort.encode(), row, name))


def _name(expressions: Expressions, node: Node) -> int:
    declared, terms, at = expressions.declared, expressions.terms, node.start_byte
    context, name = context_of(declared), name_of(declared, node)
    receiver = context.receivers.get(at)
    if receiver is None:
        sort = context.sorts.get(at, "value")
        binding = binding_for(declared, name, sort, at)
        return _ask(expressions, sort, name, at) if binding is None else expressions.bound(binding)
    holder = expressions.term(receiver)
    if written := _written_type(declared, receiver):
        key = b"%b %b" % (plain_type(declared, written).encode(), name)
        holder = terms.either(_ask(expressions, "extension", key, at), holder)
    return terms.add(MEMBER, holder, name)


def _written_type(declared: Declarations, receiver: Node) -> Node | None:
    at = receiver.start_byte
    if receiver.end_byte - at > 100 or at in context_of(declared).receivers:
        return None
    binding = look_up(declared.scopes.at(at), declared.text(receiver), at)
    origin = binding and binding.origin
    return origin.type if origin and not origin.steps else None


def _path(expressions: Expressions, node: Node) -> int:
    names = segments(node)
    return expressions.term(names[-1]) if names else UNKNOWN


def _last(expressions: Expressions, node: Node) -> int:
    children = [child for child in node.named_children[-3:] if not child.is_extra]
    return expressions.term(children[-1]) if children else UNKNOWN


def typed(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(INSTANCE, expressions.term(node))


def _generic(expressions: Expressions, node: Node) -> int:
    """`List<T>` and `T list`."""
    name, terms = child_of_type(node, "long_identifier"), expressions.terms
    own, holds = expressions.term(name), name and _GENERICS.get(expressions.declared.text(name))
    if not holds:
        return own
    listed = child_of_type(node, "type_attributes")
    held = forms.first_child(expressions, node) if listed is None else _last(expressions, listed)
    return terms.either(own, terms.add(holds, terms.apply(INSTANCE, held)))


def _array(expressions: Expressions, node: Node) -> int:
    element = expressions.terms.apply(INSTANCE, forms.first_child(expressions, node))
    return expressions.terms.add(MANY, element)


def _application(expressions: Expressions, node: Node) -> int:
    """The arguments of a curried function make one call."""
    callee = node.named_child(0) if node.named_child_count else None
    term = expressions.term(callee)
    if callee is None or callee.type == "application_expression":
        return term
    return expressions.terms.apply(CALL, term)


def _infix(expressions: Expressions, node: Node) -> int:
    operator = child_of_type(node, "infix_op")
    if operator is None or expressions.declared.text(operator) != b"|>":
        return UNKNOWN
    last = node.named_children[-1]
    term = expressions.term(last)
    return term if last.type == "application_expression" else expressions.terms.apply(CALL, term)


def _prefixed(expressions: Expressions, node: Node) -> int:
    is_new = expressions.declared.source.startswith(b"new ", node.start_byte)
    return forms.first_child(expressions, node) if is_new else UNKNOWN


def _braces(expressions: Expressions, node: Node) -> int:
    """A new record's type is the latest in scope that has exactly its labels."""
    declared, inner = expressions.declared, node.child_by_field_name("block")
    if inner is None:
        return UNKNOWN
    if inner.type == "field_initializers":
        paths = [segments(it.child_by_field_name("field")) for it in inner.named_children]
        labels = b" ".join(sorted(name_of(declared, path[-1]) for path in paths if path))
        made = _ask(expressions, "record", labels, node.start_byte)
        return expressions.terms.apply(INSTANCE, made)
    first = forms.first_child(expressions, inner)
    return expressions.terms.apply(INSTANCE, first) if inner.type == "object_expression" else first


FORMS: Mapping[str, Form] = {
    "identifier": _name,
    "op_identifier": _name,
    "infix_op": _name,
    "long_identifier": _path,
    "long_identifier_or_op": _path,
    "dot_expression": forms.field("field"),
    "simple_type": forms.first_child,
    "atomic_type": forms.first_child,
    "paren_type": forms.first_child,
    "flexible_type": forms.first_child,
    "type_attribute": forms.first_child,
    "generic_type": _generic,
    "postfix_type": _generic,
    "list_type": _array,
    "application_expression": _application,
    "infix_expression": _infix,
    "prefixed_expression": _prefixed,
    "brace_expression": _braces,
    "typed_expression": forms.first_child,
    "paren_expression": forms.first_child,
    "declaration_expression": forms.field("in"),
    "sequential_expression": _last,
    "typecast_expression": lambda found, node: found.terms.apply(INSTANCE, _last(found, node)),
    "index_expression": lambda found, node: found.terms.apply(ITEM, forms.first_child(found, node)),
    "const": forms.literal,
}
