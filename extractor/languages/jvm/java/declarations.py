"""What Java's declarations define and bind."""

from thrice.extractor.languages.jvm import imports, members, names, values
from thrice.extractor.languages.jvm.java import accessors
from thrice.extractor.languages.jvm.library import PASSES_EACH
from thrice.extractor.languages.jvm.members import NO_ORIGIN, bind_local, spelling
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import (
    AS_OVERRIDE,
    AS_VALUE,
    ELEMENT,
    FUNCTION,
    INSTANCE,
    MANY,
)
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin
from thrice.extractor.reading.syntax import Hook

_KINDS = {
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_PATHS = ("identifier", "scoped_identifier")
_TYPE_DEPTH = 8
_COMPONENTS = b"()"


def typed(declared: Declarations, node: Node | None, *outer: int) -> Origin:
    """The origin of a value of the type that `node` spells."""
    steps = outer
    while node is not None and len(steps) < _TYPE_DEPTH:
        kind = node.type
        if kind == "array_type":
            dimensions = node.child_by_field_name("dimensions")
            steps = (MANY,) * _rank(declared, dimensions) + steps
            node = node.child_by_field_name("element")
        elif kind == "generic_type":
            arguments, node = node.child(node.child_count - 1), first_named(node)
            if node is not None and arguments is not None and values.is_container(declared, node):
                return Origin(None, arguments, steps)
        elif kind in ("annotated_type", "wildcard") and node.named_child_count:
            node = node.named_children[-1]
        else:
            return Origin(None, node, (INSTANCE, *steps))
    return NO_ORIGIN


def _rank(declared: Declarations, dimensions: Node | None) -> int:
    return 0 if dimensions is None else min(declared.text(dimensions).count(b"["), _TYPE_DEPTH)


def type_form(expressions: Expressions, node: Node) -> int:
    return expressions.origin(typed(expressions.declared, node))


def _declared_as(declarer: Declarer, written: Node | None, declarator: Node) -> Origin:
    if written is not None and declarer.source[written.start_byte : written.end_byte] == b"var":
        declarer.claim(written)
        return Origin(None, declarator.child_by_field_name("value"))
    dimensions = declarator.child_by_field_name("dimensions")
    if dimensions is None:
        # Most variables are never a receiver, so the type is read only when it is needed.
        return Origin(written)
    return typed(declarer, written, *(MANY,) * _rank(declarer, dimensions))


def raw_type(node: Node) -> Node:
    """A type without its annotations and arguments."""
    if node.type == "annotated_type" and node.named_child_count:
        node = node.named_children[-1]
    return (first_named(node) or node) if node.type == "generic_type" else node


def _package(declarer: Declarer, node: Node, captures: Captures) -> None:
    for child in node.named_children:
        if child.type in _PATHS:
            imports.set_package(declarer, child)


def _import(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = {child.type: child for child in node.children}
    path = children.get("scoped_identifier") or children.get("identifier")
    if path is not None and declarer.source.startswith(b"lombok", path.start_byte):
        declarer.notes["lombok"] = ()
    if path is not None and "asterisk" in children:
        imports.import_all(declarer, path)
    elif path is not None:
        imports.import_one(declarer, path, is_static="static" in children)


def _type(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    kind = _KINDS.get(node.type, "class")
    number = members.define_type(declarer, declarer.text(name), name, kind)
    scope = members.enter_class(declarer, node, number, node.child_by_field_name("body"))
    if scope is None:
        return
    if kind == "enum":
        # The keyword stands for java.lang.Enum.
        declarer.drafts[number].bases += [it for it in node.children if it.type == "enum"]
    components = node.child_by_field_name("parameters")
    if components is not None:
        scope.visible_from = components.start_byte
        for component in components.named_children:
            _component(declarer, component)


def _component(declarer: Declarer, node: Node) -> None:
    """A record's component is a method and a field."""
    name, origin = _name_and_origin(declarer, node)
    if name is not None:
        text = declarer.text(name)
        number = members.define(declarer, text, name, FUNCTION, "method")
        declarer.drafts[number].origins.append(origin)
        members.publish_function(declarer, text, number, members.call_probes(0, 0))
        members.define_field(declarer, name, origin)
        declarer.extra_uses.append((name.start_byte, declarer.drafts[number].term, AS_OVERRIDE))
        declarer.bind(declarer.scopes.current, _COMPONENTS, Binding(0, None, Origin(None, node)))


def _bases(declarer: Declarer, node: Node, captures: Captures) -> None:
    for child in children_of(node):
        for base in children_of(child) if child.type == "type_list" else [child]:
            declarer.base(raw_type(base), captures, "")


def _method(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    text, listed = declarer.text(name), node.child_by_field_name("parameters")
    kinds = [child.type for child in listed.named_children] if listed else []
    count = kinds.count("formal_parameter")
    most = MOST_ARGUMENTS if "spread_parameter" in kinds else count
    number = members.define(declarer, text, name, FUNCTION, "method")
    written = node.child_by_field_name("type")
    if written is not None and written.type != "void_type":
        declarer.drafts[number].origins.append(typed(declarer, written))
        declarer.drafts[number].add_overload(count, most, typed(declarer, written), listed or node)
    members.publish_function(declarer, text, number, members.call_probes(count, most))
    accessors.offer_to_kotlin(declarer, text, count, number)
    if node.type != "method_declaration":
        # An annotation's element is set by its bare name.
        members.publish_value(declarer, text, number)
    _enter_function(declarer, node, number)


def _constructor(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    outer = declarer.scopes.current
    if name is None or outer.sort != MEMBERS:
        return
    _enter_function(declarer, node, members.define_constructor(declarer, name))
    if node.type == "compact_constructor_declaration":
        # Its parameters are the record's components.
        for component in outer.names.get(_COMPONENTS, ()):
            if component.origin is not None and component.origin.value is not None:
                written, _ = _name_and_origin(declarer, component.origin.value)
                if written is not None:
                    text = declarer.text(written)
                    declarer.scopes.current.names[text] = outer.names.get(text, [])[:]


def _enter_function(declarer: Declarer, node: Node, number: int) -> None:
    scope, body = members.enter_function(declarer, node, number), node.child_by_field_name("body")
    if scope is not None and body is not None:
        scope.body_start = body.start_byte


def _fields(declarer: Declarer, node: Node, captures: Captures) -> None:
    written = node.child_by_field_name("type")
    for declarator in node.children_by_field_name("declarator"):
        name = declarator.child_by_field_name("name")
        if name is not None and not name.is_missing:
            number = members.define_field(
                declarer, name, _declared_as(declarer, written, declarator)
            )
            accessors.offer_generated(declarer, node, number)


def _constant(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is not None and not name.is_missing:
        members.define_constant(declarer, node, name, body)


def _lambda(declarer: Declarer, node: Node, captures: Captures) -> None:
    listed = node.child_by_field_name("parameters")
    if declarer.enter_block(node) is None or listed is None:
        return
    bare = [it for it in listed.named_children or [listed] if it.type == "identifier"]
    origin = _passed_to(declarer, node) if len(bare) == 1 else NO_ORIGIN
    for name in bare:
        bind_local(declarer, name, origin)


def _passed_to(declarer: Declarer, function: Node) -> Origin:
    """What a container's method, such as `forEach`, passes to its first argument."""
    arguments = function.parent
    if arguments is None or arguments.type != "argument_list" or first_named(arguments) != function:
        return NO_ORIGIN
    call = arguments.parent or arguments
    name, receiver = call.child_by_field_name("name"), call.child_by_field_name("object")
    if name is None or receiver is None or declarer.text(name) not in PASSES_EACH:
        return NO_ORIGIN
    return Origin(None, receiver, (ELEMENT,))


def _loop(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, source = node.child_by_field_name("name"), node.child_by_field_name("value")
    if declarer.enter_block(node) is not None and name is not None and source is not None:
        origin = _declared_as(declarer, node.child_by_field_name("type"), node)
        if origin.value == source:
            origin = Origin(None, origin.value, (ELEMENT,))
        bind_local(declarer, name, origin, source.end_byte)


def _switch(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope = declarer.enter_block(node)
    if scope is not None:
        subject = Origin(None, node.child_by_field_name("condition"))
        scope.names[b"case"] = [Binding(0, None, subject)]


def _type_parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    for parameter in node.named_children:
        children = {child.type: child for child in parameter.named_children}
        if "type_identifier" in children:
            bound = first_named(children["type_bound"]) if "type_bound" in children else None
            members.bind_type_parameter(
                declarer, children["type_identifier"], typed(declarer, bound)
            )


def _locals(declarer: Declarer, node: Node, captures: Captures) -> None:
    written = node.child_by_field_name("type")
    for declarator in node.children_by_field_name("declarator"):
        name = declarator.child_by_field_name("name")
        if name is not None:
            bind_local(declarer, name, _declared_as(declarer, written, declarator), name.start_byte)


def _name_and_origin(declarer: Declarer, node: Node) -> tuple[Node | None, Origin]:
    if node.type == "formal_parameter":
        origin = _declared_as(declarer, node.child_by_field_name("type"), node)
        return node.child_by_field_name("name"), origin
    children = [child for child in children_of(node) if "annotation" not in child.type]
    if len(children) < 2:
        return None, NO_ORIGIN
    written, name = children[-2:]
    if name.type == "variable_declarator":
        return name.child_by_field_name("name"), typed(declarer, written, MANY)
    if written.type == "catch_type" and written.named_child_count == 1:
        written = written.named_children[0]
    return name, _declared_as(declarer, written, node)


def _parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None:
        if (resource := first_named(node)) is not None and resource.type == "identifier":
            names.use(declarer, resource, AS_VALUE)
    elif declarer.scopes.current.sort != MEMBERS:
        origin = _declared_as(declarer, node.child_by_field_name("type"), node)
        bind_local(declarer, name, origin, name.start_byte)


def _unfielded(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A type and then a name, for which the grammar has no fields."""
    name, origin = _name_and_origin(declarer, node)
    if name is not None and declarer.scopes.current.sort != MEMBERS:
        bind_local(declarer, name, origin, name.start_byte)


def _instanceof(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is not None and spelling(declarer, name):
        origin = typed(declarer, node.child_by_field_name("right"))
        bind_local(declarer, name, origin, name.start_byte)


HOOKS: dict[str, Hook] = {
    "java_bases": _bases,
    "java_constant": _constant,
    "java_constructor": _constructor,
    "java_fields": _fields,
    "java_import": _import,
    "java_instanceof": _instanceof,
    "java_lambda": _lambda,
    "java_locals": _locals,
    "java_loop": _loop,
    "java_method": _method,
    "java_package": _package,
    "java_parameter": _parameter,
    "java_switch": _switch,
    "java_type": _type,
    "java_type_parameters": _type_parameters,
    "java_unfielded": _unfielded,
}
