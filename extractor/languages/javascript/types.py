"""What TypeScript's declared types tell of parameters, overloads, tags and composed types."""

import re
from typing import Final

from thrice.extractor.languages.javascript import calls
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import AS_BASE, AS_KEY, FUNCTION, NO_SYMBOL, PARAMETER, SYMBOL
from thrice.extractor.reading.scopes import ROUTINE, Origin

# A value of one of these types has members of its first argument.
_BUILT_IN = b"Exclude Extract NonNullable Omit Partial Pick Readonly Required"
# Projects and libraries of types define these, and agree on what they mean.
_CUSTOMARY = (
    b"DeepPartial DeepReadonly DeepRequired Except Expand Immutable Maybe Mutable Nullable Optional"
    b" PartialDeep Prettify ReadonlyDeep SetOptional SetRequired Simplify Writable Writeable"
)
TRANSPARENT: Final = (*_BUILT_IN.split(), *_CUSTOMARY.split())

_JOINED = ("union_type", "intersection_type", "parenthesized_type")
_PICKING = re.compile(rb"(?:Omit|Pick|Except|(?:Set)?(?:Required|Optional))<")
# A mapped type that has the keys of another.
_KEYS_OF = re.compile(rb"(?:\{\s*(?:[-+]?readonly )?\[\w+ in |Record<)keyof (?:Required<)?(\w+)")
_MOST_PARTS = 64
_TAGS = ("literal_type", "nested_type_identifier", "string")


def _parts(node: Node) -> list[Node]:
    pending = [node]
    for it in pending:
        if it.type in _JOINED and len(pending) < _MOST_PARTS:
            pending += children_of(it)
    return sorted((it for it in pending if it.type not in _JOINED), key=lambda it: it.start_byte)


def unwrapped(declarer: Declarer, node: Node) -> Node:
    """The name of the type whose members a type has: the `A` of `Omit<A<T>, "x">`."""
    while node.type == "generic_type" and (name := node.child_by_field_name("name")):
        listed = node.child_by_field_name("type_arguments")
        inner = listed and declarer.text(name) in TRANSPARENT and first_named(listed)
        node = inner or name
    return node


def alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    """`type A = B & { x: T }` has members of its own, as a union of such literals has."""
    outer, value = declarer.scopes.current, node.child_by_field_name("value")
    declarer.alias(node, captures, "")
    number = declarer.scopes.current.symbol
    if value is None or number == NO_SYMBOL or declarer.scopes.current is outer:
        return
    if (keys := _KEYS_OF.match(declarer.source, value.start_byte)) is not None:
        source = value.descendant_for_byte_range(*keys.span(1))
        declarer.drafts[number].alias, declarer.drafts[number].is_type = None, True
        declarer.drafts[number].bases += [source] if source else []
    if value.type == "function_type":
        declarer.drafts[number].alias, declarer.drafts[number].is_type = None, True
        _offer_signature(declarer, number, value)
    if value.type not in _JOINED:
        return
    parts = _parts(value)
    named = [unwrapped(declarer, it) for it in parts if it.type != "object_type"]
    if len(named) == len(parts) or (named and value.type == "union_type"):
        return
    draft = declarer.drafts[number]
    draft.alias, draft.is_type = None, True
    draft.bases += named
    declarer.roles.update({it.end_byte: AS_BASE for it in named})
    declarer.adopted.update({it.id: (number, None) for it in parts if it.type == "object_type"})


def picking(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The strings of `A["x"]`, `Pick<A, "x">` and `Omit<A, "x">` name members."""
    parts = node.named_children
    if node.type == "generic_type":
        is_picking = _PICKING.match(declarer.source, node.start_byte)
        parts = children_of(node.child_by_field_name("type_arguments")) if is_picking else []
    for key in _parts(parts[1]) if len(parts) == 2 else ():
        if key.type == "literal_type":
            origin = Origin(parts[0], None, (declarer.text(key).strip(b"\"'"),))
            declarer.extra_uses.append((key.start_byte, origin, AS_KEY))


def guard(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A function whose result is `x is T` shows the type of its argument."""
    number, written = declarer.scopes.current.symbol, node.child_by_field_name("type")
    if number != NO_SYMBOL and declarer.drafts[number].nature == FUNCTION:
        declarer.drafts[number].add_hidden(calls.GUARDED, Origin(written))


def note_overload(declarer: Declarer, node: Node, listed: list[Node]) -> None:
    """Callers see only the signatures, and not the function that implements them."""
    scope = declarer.scopes.current
    is_bodiless = scope.sort == ROUTINE and scope.body_start < 0 and scope.symbol != NO_SYMBOL
    if is_bodiless and (result := node.next_named_sibling) is not None:
        fewest = sum(it.type == "required_parameter" for it in listed)
        is_open = b"..." in declarer.text(node)
        most = MOST_ARGUMENTS if is_open else len(listed)
        declarer.drafts[scope.symbol].add_overload(fewest - is_open, most, Origin(result), node)


def offer_parameter(declarer: Declarer, position: int, written: Node | None) -> None:
    """Let callers find the type that an argument is to have."""
    scope = declarer.scopes.current
    if written is not None and scope.sort == ROUTINE and scope.symbol != NO_SYMBOL:
        draft = declarer.drafts[scope.symbol]
        is_function = draft.nature == FUNCTION and draft.sites[0][0] != "property"
        if is_function and not declarer.text(written).islower():
            draft.add_hidden(PARAMETER % position, Origin(written))


def _offer_signature(declarer: Declarer, number: int, function: Node) -> None:
    """The same for a type or a property that is written as `(a: A) => B`."""
    for position, parameter in enumerate(children_of(function.child_by_field_name("parameters"))):
        written = parameter.child_by_field_name("type")
        if written is not None and not declarer.text(written).islower():
            declarer.drafts[number].add_hidden(PARAMETER % position, Origin(written))


def typed_field(declarer: Declarer, node: Node, captures: Captures) -> None:
    """One that can hold only one value tells its type from the others of a union."""
    declarer.variable(node, captures, "")
    holder, name = declarer.scopes.current.symbol, node.child_by_field_name("name")
    written = node.child_by_field_name("type")
    value = node.child_by_field_name("value") if written is None else first_named(written)
    if holder != NO_SYMBOL and name is not None and value is not None and value.type in _TAGS:
        members = declarer.drafts[holder].members
        if known := members.get(declarer.text(name)):
            members[calls.tag_of(declarer, name, value)] = known
    elif holder != NO_SYMBOL and name is not None and node.type == "property_signature":
        own = declarer.drafts[holder].members.get(declarer.text(name))
        if own and own.term and value is not None and value.type == "function_type":
            operation, number = declarer.terms.parts(own.term)
            if operation == SYMBOL:
                _offer_signature(declarer, number, value)
