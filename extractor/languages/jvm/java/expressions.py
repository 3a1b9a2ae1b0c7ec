"""What Java's expressions use, and the values they have."""

from operator import attrgetter

from thrice.extractor.languages.jvm import names, values
from thrice.extractor.languages.jvm.java.declarations import raw_type, typed
from thrice.extractor.languages.jvm.library import GIVES_ARGUMENT
from thrice.extractor.languages.jvm.members import VALUE, adopt, call_probe
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_TYPE,
    AS_VALUE,
    INSTANCE,
    ITEM,
    LITERAL,
    MANY,
    SUPER,
    SYMBOL,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding, Origin
from thrice.extractor.reading.syntax import Hook

_LITERALS = (
    "enum string_literal character_literal class_literal integral_type floating_point_type"
    " boolean_type binary_expression"
)


def _probe_of(call: Node) -> bytes:
    arguments = call.child_by_field_name("arguments")
    count = arguments.named_child_count if arguments is not None else 0
    # Comments are named children too. The count of all children shows if there is one.
    if arguments is not None and count and arguments.child_count != 2 * count + 1:
        count = len(children_of(arguments))
    return call_probe(count)


def use_calls(expressions: Expressions, calls: list[Node]) -> None:
    uses = expressions.declared.extra_uses
    # Inner calls first, so that a long chain never recurses.
    for call in sorted(calls, key=attrgetter("end_byte")):
        name = call.child_by_field_name("name")
        if name is not None and not name.is_missing:
            uses.append((name.start_byte, _callee(expressions, call, name), AS_CALLEE))


def _callee(expressions: Expressions, call: Node, name: Node) -> int:
    declared, receiver = expressions.declared, call.child_by_field_name("object")
    start, end = name.byte_range
    text, probe = declared.source[start:end], _probe_of(call)
    if receiver is None:
        term = names.bare(expressions, text, probe, start)
    else:
        holder = expressions.term(receiver)
        if call.child_count > 5 and call.children[2].type == "super":
            # An enclosing class's base, or else the interface that is named.
            outer = names.labelled_receiver(expressions, declared.text(receiver), call.start_byte)
            holder = expressions.terms.apply(SUPER, outer) or holder
        term = names.member(expressions, holder, text, probe)
    declared.settled[name.id] = term
    return term


def _result(expressions: Expressions, node: Node) -> int:
    declared, name = expressions.declared, node.child_by_field_name("name")
    if name is None:
        return UNKNOWN
    if declared.text(name) in GIVES_ARGUMENT:
        listed = node.child_by_field_name("arguments")
        if given := expressions.term(listed and first_named(listed)):
            return given
    callee = declared.settled.get(name.id) or _callee(expressions, node, name)
    return values.result(
        expressions,
        callee,
        node.child_by_field_name("object"),
        declared.text(name),
        values.shape(expressions, name, _probe_of(node)),
    )


def _identifier(expressions: Expressions, node: Node) -> int:
    declared, start = expressions.declared, node.start_byte
    text, trait = declared.text(node), declared.traits.get(node.id)
    if trait is None:
        return names.bare(expressions, text, VALUE, start)
    subject, _ = names.find(declared.scopes.at(start), b"case", start)
    holder = UNKNOWN if subject is None else expressions.bound(subject)
    if _is_no_constant(expressions, names.find(declared.scopes.at(start), text, start)[0]):
        return names.member(expressions, holder, text, VALUE)
    return names.bare(expressions, text, VALUE, start, holder)


def _is_no_constant(expressions: Expressions, binding: Binding | None) -> bool:
    """Whether a field is of a class, and so cannot be what a `case` names."""
    declared = expressions.declared
    operation, number = declared.terms.parts((binding and binding.term) or UNKNOWN)
    origins = declared.drafts[number].origins if operation == SYMBOL else []
    written = origins[0].type if origins else None
    return (
        written is not None
        and written.type == "type_identifier"
        and declared.text(written) != b"String"
    )


def _new(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, last = node.child_by_field_name("type"), node.child(node.child_count - 1)
    if written is None or last is None:
        return
    written, outer = raw_type(written), node.children[0]
    if outer.is_named and written.type == "type_identifier":
        text = declarer.claim(written)
        origin = Origin(None, outer, (text + VALUE, text))
        declarer.extra_uses.append((written.start_byte, origin, AS_CONSTRUCTOR))
    elif last.type == "class_body":
        adopt(declarer, last, written, declarer.scopes.current.owner)
        declarer.roles[written.end_byte] = AS_BASE
    else:
        declarer.roles[written.end_byte] = AS_CONSTRUCTOR


def _created(expressions: Expressions, node: Node) -> int:
    written, outer = node.child_by_field_name("type"), node.child(0)
    if written is not None and outer is not None and outer.is_named:
        text = expressions.declared.text(raw_type(written))
        inner = names.member(expressions, expressions.term(outer), text, VALUE)
        return expressions.terms.apply(INSTANCE, inner)
    return _of_type(expressions, node)


def _of_type(expressions: Expressions, node: Node) -> int:
    return expressions.origin(typed(expressions.declared, node.child_by_field_name("type")))


def _reference(declarer: Declarer, node: Node, captures: Captures) -> None:
    holder, name = node.children[0], node.children[-1]
    if name.type == "new":
        declarer.roles[raw_type(holder).end_byte] = AS_CONSTRUCTOR
    elif name.type == "identifier" and not name.is_missing:
        origin = Origin(None, raw_type(holder), (declarer.claim(name),))
        declarer.extra_uses.append((name.start_byte, origin, AS_VALUE))


def _member(declarer: Declarer, node: Node, captures: Captures) -> None:
    holder, name = node.child(0), node.child(node.child_count - 1)
    if holder is None or name is None or name.start_byte in declarer.claimed or name.is_missing:
        return
    if name.type == "this":
        return
    is_type = node.type != "field_access"
    declarer.claim(name)
    names.settle_qualified(declarer, node, holder.end_byte, name, is_type)
    role = AS_TYPE if is_type else AS_VALUE
    role = declarer.roles.get(name.end_byte, role)
    declarer.extra_uses.append((name.start_byte, Origin(None, node), role))


def _selected(expressions: Expressions, node: Node) -> int:
    holder, name = node.child(0), node.child(node.child_count - 1)
    if holder is None or name is None:
        return UNKNOWN
    declared = expressions.declared
    if name.type == "this":
        label = declared.text(holder).rpartition(b".")[2]
        return names.labelled_receiver(expressions, label, node.start_byte)
    return names.member(expressions, expressions.term(raw_type(holder)), declared.text(name), VALUE)


def _use_path(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The query leaves dotted names alone, since nearly all of them are imports."""
    while node.type == "scoped_identifier" and node.child_count:
        _member(declarer, node, captures)
        node = node.children[0]
    if node.type == "identifier":
        names.use(declarer, node, AS_TYPE)


def _services(declarer: Declarer, node: Node, captures: Captures) -> None:
    for child in node.named_children:
        _use_path(declarer, child, captures)


def _named_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    """An annotation or a record pattern, whose type the grammar takes for a plain name."""
    name, arguments = first_named(node), node.child_by_field_name("arguments")
    if name is None:
        return
    _use_path(declarer, name, captures)
    for pair in arguments.named_children if arguments is not None else ():
        key = pair.child_by_field_name("key")
        if key is not None and not key.is_missing:
            origin = Origin(None, name, (declarer.claim(key),))
            declarer.extra_uses.append((key.start_byte, origin, AS_VALUE))


def _case(declarer: Declarer, node: Node, captures: Captures) -> None:
    for label in node.named_children:
        if label.type == "identifier":
            declarer.traits[label.id] = "case"


def _array(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(MANY, _of_type(expressions, node)) or LITERAL


HOOKS: dict[str, Hook] = {
    "java_case": _case,
    "java_member": _member,
    "java_named_type": _named_type,
    "java_new": _new,
    "java_reference": _reference,
    "java_services": _services,
}
FORMS: dict[str, Form] = {
    "identifier": _identifier,
    "this": forms.receiver,
    "super": forms.super_receiver,
    "field_access": _selected,
    "scoped_identifier": _selected,
    "scoped_type_identifier": _selected,
    "method_invocation": _result,
    "object_creation_expression": _created,
    "array_creation_expression": _array,
    "array_access": forms.applied(ITEM, "array"),
    "cast_expression": _of_type,
    "assignment_expression": forms.field("left"),
    "ternary_expression": forms.either("consequence", "alternative"),
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
