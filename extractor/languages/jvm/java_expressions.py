"""What Java's expressions use, and the values they have."""

from tree_sitter import Node

from thrice.extractor.languages.jvm import names, values
from thrice.extractor.languages.jvm.java_declarations import parts, raw_type, typed
from thrice.extractor.languages.jvm.library import OBJECT_METHODS, PASSES_EACH
from thrice.extractor.languages.jvm.members import VALUE, adopt, call_probe
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_TYPE,
    AS_VALUE,
    ELEMENT,
    INSTANCE,
    ITEM,
    LITERAL,
    MANY,
    SUPER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding, Origin
from thrice.extractor.reading.syntax import Captures, Form, Hook, first_named

_LITERALS = (
    "enum string_literal character_literal class_literal integral_type floating_point_type"
    " boolean_type binary_expression"
)


def _probe_of(call: Node) -> bytes:
    arguments = call.child_by_field_name("arguments")
    count = arguments.named_child_count if arguments is not None else 0
    # Commas tell whether any of them are comments.
    if arguments is not None and count and arguments.child_count != 2 * count + 1:
        count = len(parts(arguments))
    return call_probe(count)


def _call(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, receiver = node.child_by_field_name("name"), node.child_by_field_name("object")
    if name is None or name.is_missing:
        return
    text, probe = declarer.claim(name), _probe_of(node)
    if receiver is None:
        declarer.traits[name.id] = probe.decode()
        origin = Origin(None, name)
    elif text in OBJECT_METHODS or _is_qualified_super(node):
        declarer.traits[name.id] = "callee"
        origin = Origin(None, name)
    else:
        origin = Origin(None, receiver, (text + probe, text))
    declarer.extra_uses.append((name.start_byte, origin, AS_CALLEE))
    if receiver is not None and text in PASSES_EACH:
        arguments = node.child_by_field_name("arguments")
        function = first_named(arguments) if arguments is not None else None
        if function is not None:
            each = Binding(0, None, Origin(None, receiver, (ELEMENT,)))
            declarer.scopes.current.names[b"%d" % function.id] = [each]


def _is_qualified_super(call: Node) -> bool:
    return call.child_count > 5 and call.children[2].type == "super"


def _callee(expressions: Expressions, call: Node) -> int:
    name, receiver = call.child_by_field_name("name"), call.child_by_field_name("object")
    if name is None:
        return UNKNOWN
    if receiver is None:
        return expressions.term(name)
    text, holder = expressions.declared.text(name), expressions.term(receiver)
    if _is_qualified_super(call):
        # An enclosing class's base, or else the interface that is named.
        label = expressions.declared.text(receiver)
        outer = names.labelled_receiver(expressions, label, call.start_byte)
        holder = expressions.terms.apply(SUPER, outer) or holder
    return names.member(expressions, holder, text, _probe_of(call))


def _result(expressions: Expressions, node: Node) -> int:
    name, receiver = node.child_by_field_name("name"), node.child_by_field_name("object")
    text = b"" if name is None else expressions.declared.text(name)
    return values.result(expressions, _callee(expressions, node), receiver, text)


def _identifier(expressions: Expressions, node: Node) -> int:
    declared, start = expressions.declared, node.start_byte
    text, trait = declared.text(node), declared.traits.get(node.id)
    if trait is None:
        return names.bare(expressions, text, VALUE, start)
    if trait == "callee":
        return _callee(expressions, node.parent or node)
    if trait == "case":
        subject, _ = names.find(declared.scopes.at(start), b"case", start)
        holder = UNKNOWN if subject is None else expressions.bound(subject)
        return names.bare(expressions, text, VALUE, start, holder)
    return names.bare(expressions, text, trait.encode(), start)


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


def _super(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(SUPER, expressions.receiver(node.start_byte))


def _array(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(MANY, _of_type(expressions, node)) or LITERAL


HOOKS: dict[str, Hook] = {
    "java_call": _call,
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
    "super": _super,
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
