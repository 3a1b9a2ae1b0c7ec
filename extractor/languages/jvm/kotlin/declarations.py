"""What Kotlin's declarations define."""

import re

from thrice.extractor.languages.jvm import imports, members
from thrice.extractor.languages.jvm.kotlin import locals as kotlin_locals
from thrice.extractor.languages.jvm.kotlin import misreadings
from thrice.extractor.languages.jvm.kotlin.locals import INVOKED, after, variable_in
from thrice.extractor.languages.jvm.kotlin.types import by_type, type_in, typed
from thrice.extractor.languages.jvm.members import EXTENDS, VALUE, spelling
from thrice.extractor.languages.jvm.names import THIS
from thrice.extractor.model.renaming import capitalized
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import (
    AS_BASE,
    FUNCTION,
    INSTANCE,
    LABELLED,
    NO_SYMBOL,
    RECEIVER,
    VARIABLE,
)
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin, Scope
from thrice.extractor.reading.syntax import Hook

# Keys of a scope that no name can have.
_PARAMETERS = b" parameters"
_PROPERTY = b" property"

_JVM_NAME = re.compile(rb'JvmName\(\s*"(\w+)"')
_MODIFIERS = ("visibility_modifier", "member_modifier", "platform_modifier")


def _package(declarer: Declarer, node: Node, captures: Captures) -> None:
    if (path := by_type(node).get("identifier")) is not None:
        imports.set_package(declarer, path)


def _import(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = by_type(node)
    path, alias = children.get("identifier"), children.get("import_alias")
    if path is not None and "wildcard_import" in children:
        imports.import_all(declarer, path)
    elif path is not None:
        name = first_named(alias) if alias is not None else None
        renamed = spelling(declarer, name) if name else None
        imported = imports.import_one(declarer, path, alias=renamed)
        if name is None:
            imports.allow_factory(declarer, imported)


def _file_annotation(declarer: Declarer, node: Node, captures: Captures) -> None:
    if found := _JVM_NAME.search(declarer.text(node)):
        declarer.notes["facade"] = (found[1].decode(),)


def _has(declarer: Declarer, children: dict[str, Node], word: bytes) -> bool:
    modifiers = children.get("modifiers")
    return modifiers is not None and any(
        it.type in _MODIFIERS and declarer.text(it) == word for it in modifiers.named_children
    )


def _offer(declarer: Declarer, children: dict[str, Node], name: bytes, number: int) -> None:
    """Note whether other files see a top-level name, and attach an extension to its receiver."""
    scope, receiver = declarer.scopes.current, children.get("receiver_type")
    if receiver is not None:
        scope.names[name + EXTENDS] = [declarer.binding_of(number)]
        if declarer.drafts[number].nature == FUNCTION:
            declarer.drafts[number].add_hidden(RECEIVER.encode(), typed(declarer, receiver))
    if scope.parent is not None:
        return
    for word in ("expect", "actual"):
        if _has(declarer, children, word.encode()):
            declarer.notes.add(word, declarer.drafts[number].name)
    if receiver is not None:
        declarer.notes.add("extensions", declarer.drafts[number].name)
    if not _has(declarer, children, b"private"):
        declarer.notes.add("public", declarer.drafts[number].name)
        origin = typed(declarer, receiver)
        if origin.value is not None and origin.steps == (INSTANCE,):
            declarer.extensions.append((origin.value, number))


def _class(declarer: Declarer, node: Node, captures: Captures) -> None:
    children, outer = by_type(node), declarer.scopes.current
    name, is_companion = children.get("type_identifier"), node.type == "companion_object"
    at = name or children.get("companion")
    if at is None or at.is_missing:
        return
    text = spelling(declarer, name) if name else b"Companion"
    kind = "interface" if "interface" in children else "enum" if "enum" in children else "class"
    number = members.define_type(declarer, text, at, kind)
    _offer(declarer, children, text, number)
    draft = declarer.drafts[number]
    if is_companion and outer.sort == MEMBERS:
        # A class offers its companion's members as it offers those that it inherits.
        declarer.settled[node.id] = draft.term
        declarer.drafts[outer.symbol].bases.append(node)
    body = children.get("class_body") or children.get("enum_class_body")
    if body is None and outer.parent is None:
        misreadings.await_body(declarer, node, number)
    scope = members.enter_class(declarer, node, number, body)
    if scope is None:
        return
    scope.visible_from = at.end_byte
    _bases(declarer, node, number)
    if kind == "enum":
        draft.bases.append(children["enum"])
    elif node.type == "object_declaration":
        # Java's name for the object.
        draft.members[b"INSTANCE"] = draft.members[b"INSTANCE."] = Binding(0, scope.receiver)
    if (companion := by_type(body).get("companion_object") if body else None) is not None:
        scope.names[members.COMPANION] = [Binding(0, None, Origin(None, companion))]


def _bases(declarer: Declarer, node: Node, number: int) -> None:
    for child in node.named_children:
        base = first_named(child) if child.type == "delegation_specifier" else None
        if base is not None and base.type != "user_type":
            base = first_named(base)
        if base is not None and base.type == "user_type":
            declarer.drafts[number].bases.append(base)
            declarer.roles[base.end_byte] = AS_BASE
            if node.type != "object_literal" and (head := first_named(base)) is not None:
                declarer.traits[head.id] = "base"


def _object(declarer: Declarer, node: Node, captures: Captures) -> None:
    number = members.define_anonymous(declarer, node, declarer.scopes.current.owner)
    _bases(declarer, node, number)
    declarer.settled[node.id] = declarer.terms.add(INSTANCE, declarer.drafts[number].term)
    if (body := by_type(node).get("class_body")) is not None:
        declarer.adopted[body.id] = (number, None)


def _entry(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = by_type(node)
    if (name := children.get("simple_identifier")) is not None:
        members.define_constant(declarer, node, name, children.get("class_body"))


def _alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = by_type(node)
    if (name := children.get("type_identifier")) is not None:
        text, origin = spelling(declarer, name), typed(declarer, type_in(node))
        # As a variable that holds the class, it can be called and extended like the class.
        number = members.define_type(declarer, text, name, "type", VARIABLE)
        steps = () if origin.steps == (INSTANCE,) else origin.steps
        declarer.drafts[number].origins.append(Origin(None, origin.value, steps))
        _offer(declarer, children, text, number)
        declarer.enter_block(node, number)


def _initializer(declarer: Declarer, node: Node, captures: Captures) -> None:
    if _PARAMETERS in declarer.scopes.current.names:
        _enter_initializer(declarer, node, NO_SYMBOL)


def _enter_initializer(declarer: Declarer, node: Node, owner: int) -> Scope | None:
    """Open a scope that sees the primary constructor's plain parameters, as methods do not."""
    parameters = declarer.scopes.current.names.get(_PARAMETERS, ())
    scope = declarer.enter_block(node, owner)
    for binding in parameters if scope is not None else ():
        if binding.origin is not None and binding.origin.value is not None:
            kotlin_locals.bind(declarer, binding.origin.value, members.NO_ORIGIN)
    return scope


def _class_parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    children = by_type(node)
    name = next((it for it in node.named_children if it.type == "simple_identifier"), None)
    if name is None or declarer.scopes.current.sort != MEMBERS:
        return
    if "binding_pattern_kind" in children:
        number = _define_property(declarer, name, type_in(node), None)
        label = spelling(declarer, name) + LABELLED.encode()
        declarer.drafts[declarer.scopes.current.symbol].members[label] = declarer.binding_of(number)
    else:
        declarer.claim_local(name)
        declarer.bind(declarer.scopes.current, _PARAMETERS, Binding(0, None, Origin(None, node)))
    if "=" in children:
        _initializer(declarer, node, captures)


def _define_property(
    declarer: Declarer, name: Node, written: Node | None, value: Node | None
) -> int:
    scope, text = declarer.scopes.current, spelling(declarer, name)
    origin = Origin(None, value) if written is None else typed(declarer, written)
    kind = "field" if scope.sort == MEMBERS else "variable"
    number = members.define_field(declarer, name, origin, kind)
    binding, is_function = declarer.binding_of(number), False
    if kotlin_locals.holds_function(declarer, written, value):
        scope.names[text + INVOKED], is_function = [binding], True
    if scope.sort == MEMBERS:
        offered, holder = declarer.drafts[scope.symbol].members, Binding(0, scope.receiver)
        for probe in members.call_probes(0, MOST_ARGUMENTS) if is_function else ():
            offered.setdefault(text + probe, holder)
        # Java's names for its accessors.
        stem = text[:1].upper() + text[1:]
        getter = text if text.startswith(b"is") and text[2:3].isupper() else b"get" + stem
        setter = b"set" + (text[2:] if getter == text else stem)
        for accessor, count in () if text.isupper() else ((getter, 0), (setter, 1)):
            members.offer_accessor(declarer, accessor, count, number)
    elif scope.parent is None and not text.isupper():
        for verb in ("get", "set"):
            declarer.exports.setdefault(verb + capitalized(declarer.drafts[number].name), binding)
    return number


def _initial_value(declarer: Declarer, node: Node, children: dict[str, Node]) -> Node | None:
    """What follows `=`, or the last statement of `by lazy { ... }`."""
    if "=" in children:
        return after(node, "=")
    inner = children.get("property_delegate")
    call = first_named(inner) if inner is not None else None
    if call is None or not declarer.source.startswith(b"lazy", call.start_byte):
        return None
    inner = call
    for kind in ("call_suffix", "annotated_lambda", "lambda_literal", "statements"):
        inner = by_type(inner).get(kind) if inner is not None else None
    return inner.named_children[-1] if inner is not None and inner.named_child_count else None


def _property(declarer: Declarer, node: Node, captures: Captures) -> None:
    children, outer = by_type(node), declarer.scopes.current
    variable, value = variable_in(children), _initial_value(declarer, node, children)
    if variable is None:
        return
    name = first_named(variable)
    is_local = outer.sort != MEMBERS and outer.parent is not None
    if is_local or name is None or name.type != "simple_identifier":
        kotlin_locals.bind(declarer, variable, Origin(None, value), node.end_byte)
        return
    number = _define_property(declarer, name, type_in(variable), value)
    _offer(declarer, children, spelling(declarer, name), number)
    # An accessor on a line of its own is not a child of its property, but the next sibling.
    receiver = children.get("receiver_type")
    latest = [Binding(0, declarer.drafts[number].term, Origin(None, receiver))]
    outer.names[_PROPERTY] = latest
    scope = _enter_initializer(declarer, node, number)
    if scope is not None:
        scope.names[_PROPERTY] = latest


def _accessor(declarer: Declarer, node: Node, captures: Captures) -> None:
    latest, children = declarer.scopes.current.names.get(_PROPERTY), by_type(node)
    if not latest or not latest[0].term or latest[0].origin is None:
        return
    term, number = latest[0].term, declarer.terms.parts(latest[0].term)[1]
    scope = members.enter_function(declarer, node, number)
    if scope is None:
        return
    scope.names[b"field"] = [Binding(0, term)]
    _bind_receiver(declarer, scope, latest[0].origin.value)
    parameter = children.get("parameter_with_optional_type")
    if parameter is not None and (name := first_named(parameter)) is not None:
        scope.names[declarer.claim(name)] = [Binding(0, term)]
    elif "function_body" in children:
        declarer.drafts[number].origins.append(Origin(None, after(children["function_body"], "=")))


def _bind_receiver(declarer: Declarer, scope: Scope, receiver: Node | None) -> None:
    if receiver is not None:
        scope.names[THIS] = [Binding(receiver.end_byte, None, typed(declarer, receiver))]


def _function(declarer: Declarer, node: Node, captures: Captures) -> None:
    children, outer = by_type(node), declarer.scopes.current
    name, listed = children.get("simple_identifier"), children.get("function_value_parameters")
    if name is None or listed is None or name.is_missing:
        return
    text, kind = spelling(declarer, name), "method" if outer.sort == MEMBERS else "function"
    number = members.define(declarer, text, name, FUNCTION, kind)
    kinds = [child.type for child in listed.children]
    most = kinds.count("parameter")
    # An override takes the defaults of what it overrides.
    fewest = 0 if _has(declarer, children, b"override") else most - kinds.count("=")
    if "parameter_modifiers" in kinds and b"vararg" in declarer.text(listed):
        fewest, most = fewest - 1, MOST_ARGUMENTS
    members.publish_function(declarer, text, number, members.call_probes(fewest, most))
    if text[:1].isupper() and outer.sort == MEMBERS:
        # A call of such a name is looked up as that of a constructor.
        declarer.drafts[outer.symbol].members.setdefault(text + VALUE, Binding(0, outer.receiver))
    _offer(declarer, children, text, number)
    written, body = type_in(node), children.get("function_body")
    result = typed(declarer, written)
    if written is None and body is not None and declarer.source.startswith(b"=", body.start_byte):
        result = Origin(None, after(body, "="))
    if result.value is not None:
        declarer.drafts[number].origins.append(result)
        declarer.drafts[number].add_overload(fewest, most, result, listed)
    if written is not None and _is_sole_parameter(declarer, children, written):
        declarer.settled[listed.id] = declarer.drafts[number].term
        declarer.drafts[number].add_hidden(kotlin_locals.GIVES_TYPE, Origin(None, listed))
    if (passed := _passed_to_lambda(listed)) is not None:
        declarer.drafts[number].add_hidden(kotlin_locals.PASSED, typed(declarer, passed))
    if (scope := members.enter_function(declarer, node, number)) is not None:
        _bind_receiver(declarer, scope, children.get("receiver_type"))


def _is_sole_parameter(declarer: Declarer, children: dict[str, Node], written: Node) -> bool:
    listed = children.get("type_parameters")
    if listed is None or listed.named_child_count != 1:
        return False
    name = by_type(listed.named_children[0]).get("type_identifier")
    return name is not None and declarer.text(name) == declarer.text(written).rstrip(b"?")


def _passed_to_lambda(listed: Node) -> Node | None:
    """The `T` of a last parameter of the type `(T) -> R`."""
    last = next((it for it in reversed(listed.named_children) if it.type == "parameter"), None)
    written = type_in(last)
    taken = by_type(written).get("function_type_parameters") if written is not None else None
    if taken is None or taken.named_child_count != 1:
        return None
    return type_in(taken) or type_in(first_named(taken))


def _constructor(declarer: Declarer, node: Node, captures: Captures) -> None:
    keyword = by_type(node).get("constructor") or node
    members.enter_function(declarer, node, members.define_constructor(declarer, keyword))


HOOKS: dict[str, Hook] = {
    "kotlin_accessor": _accessor,
    "kotlin_alias": _alias,
    "kotlin_class": _class,
    "kotlin_class_parameter": _class_parameter,
    "kotlin_constructor": _constructor,
    "kotlin_entry": _entry,
    "kotlin_file_annotation": _file_annotation,
    "kotlin_function": _function,
    "kotlin_import": _import,
    "kotlin_initializer": _initializer,
    "kotlin_object": _object,
    "kotlin_package": _package,
    "kotlin_property": _property,
}
