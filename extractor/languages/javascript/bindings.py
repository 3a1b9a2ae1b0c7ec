"""How JavaScript and TypeScript bind names: variables, patterns, parameters and members."""

import re

from thrice.extractor.languages.javascript import keys, modules, types
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.records import (
    AS_KEY,
    AS_SHORTHAND,
    AS_VALUE,
    ELEMENT,
    FUNCTION,
    IMPORT,
    INSTANCE,
    ITEM,
    NO_SYMBOL,
    PARAMETER,
    SYMBOL,
    VARIABLE,
)
from thrice.extractor.reading.scopes import Binding, Origin, Scope, look_up

_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_PATTERN_STEPS = 8
_DOTTED = re.compile(rb"(?!this\.)[\w$]+(?:\.[\w$]+){1,8}")
_PARAMETER_PROPERTIES = ("accessibility_modifier", "override_modifier", "readonly")


def _bind_pattern(declarer: Declarer, scope: Scope, pattern: Node, origin: Origin, at: int) -> None:
    pending = [(pattern, origin)]
    while pending:
        node, origin = pending.pop()
        kind = node.type
        if kind in _NAMES:
            declarer.declare(scope, node, origin, at)
        elif kind == "object_pattern":
            entries = [_entry(declarer, entry, origin) for entry in node.named_children]
            pending += reversed(entries)
        elif kind == "array_pattern":
            pending += [(item, _step(origin, ITEM)) for item in reversed(node.named_children)]
        elif kind == "rest_pattern":
            pending += [(inner, Origin()) for inner in node.named_children]
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            pending += [(left, origin) for left in node.children_by_field_name("left")]


def _entry(declarer: Declarer, entry: Node, holder: Origin) -> tuple[Node, Origin]:
    """The target of one entry of an object pattern. Its key is a use of that member."""
    key = entry.child_by_field_name("key") or entry.child_by_field_name("left") or entry
    origin = Origin()
    if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
        origin = _step(holder, declarer.text(key))
        if origin.steps:
            declarer.extra_uses.append(
                (
                    key.start_byte,
                    origin,
                    AS_VALUE if key.type == "property_identifier" else AS_SHORTHAND,
                )
            )
    return entry.child_by_field_name("value") or entry, origin


def _step(origin: Origin, step: bytes | int) -> Origin:
    if len(origin.steps) >= _PATTERN_STEPS:
        return Origin()
    return Origin(origin.type, origin.value, (*origin.steps, step))


def variables(declarer: Declarer, node: Node, captures: Captures) -> None:
    is_hoisted = node.type == "variable_declaration"
    scope = declarer.scopes.enclosing_routine() if is_hoisted else declarer.scopes.current
    for declarator in node.named_children:
        name = declarator.child_by_field_name("name")
        if name is None:
            continue
        value = declarator.child_by_field_name("value")
        if value is not None:
            if modules.bind_required(declarer, scope, name, value):
                continue
            value = modules.export_through_variable(declarer, name, value)
        origin = Origin(declarator.child_by_field_name("type"), value)
        if value is not None and (props := keys.props_of(declarer, origin.type)):
            declarer.lent[value.end_byte] = [Origin(props)]
        _bind_pattern(declarer, scope, name, origin, name.start_byte)
        if origin.type is not None and value is not None:
            keys.use_satisfied(declarer, origin.type, value)
        if origin.type is not None and value is not None and value.id in declarer.adopted:
            # A function that is given a type has that type's members.
            draft = declarer.drafts[declarer.adopted[value.id][0]]
            draft.bases += [origin.type] if draft.nature == FUNCTION else []


def parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope = declarer.scopes.current
    lent = declarer.lent.pop(scope.end, ())
    listed = children_of(node) if node.type == "formal_parameters" else [node]
    if scope.body_start < 0:
        types.note_overload(declarer, node, listed)
    for position, parameter in enumerate(listed):
        origin = lent[position] if position < len(lent) else Origin()
        pattern = parameter.child_by_field_name("pattern")
        if pattern is None:
            _bind_pattern(declarer, scope, parameter, origin, 0)
            continue
        written = parameter.child_by_field_name("type")
        if written is not None or position >= len(lent):
            origin = Origin(written, parameter.child_by_field_name("value"))
        if pattern.type == "rest_pattern":
            pattern = first_named(pattern) or pattern
        elif origin.type is None and origin.value is None:
            origin = Origin(None, node, (PARAMETER % position,))
        _bind_pattern(declarer, scope, pattern, origin, 0)
        types.offer_parameter(declarer, position, origin.type)
        if pattern.start_byte > parameter.start_byte and scope.parent is not None:
            is_field = any(child.type in _PARAMETER_PROPERTIES for child in parameter.children)
            if is_field and scope.parent.symbol != NO_SYMBOL:
                number = declarer.attach(scope.parent.symbol, pattern, origin)
                if number != NO_SYMBOL:
                    # The parameter has the field's name, and so changes with it.
                    scope.names[declarer.text(pattern)] = [declarer.binding_of(number)]


def method(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Apply the keywords before a method's name, now that its scope is open."""
    scope, name = declarer.scopes.current, node.child_by_field_name("name")
    if name is None or name.start_byte == node.start_byte or scope.symbol == NO_SYMBOL:
        return
    keywords = declarer.source[node.start_byte : name.start_byte].split()[-3:]
    draft = declarer.drafts[scope.symbol]
    if b"get" in keywords or b"set" in keywords:
        draft.sites[-1] = ("property", draft.sites[-1][1])
    if b"static" in keywords and draft.parent != NO_SYMBOL:
        scope.receiver = declarer.drafts[draft.parent].term


def loop(declarer: Declarer, node: Node, captures: Captures) -> None:
    keyword, target = node.child_by_field_name("kind"), node.child_by_field_name("left")
    if keyword is None or target is None:
        return
    scopes, operator = declarer.scopes, node.child_by_field_name("operator")
    origin = Origin()
    if operator is not None and operator.type == "of":
        origin = Origin(None, node.child_by_field_name("right"), (ELEMENT,))
    scope = scopes.enclosing_routine() if keyword.type == "var" else scopes.current
    _bind_pattern(declarer, scope, target, origin, target.start_byte)


def catch(declarer: Declarer, node: Node, captures: Captures) -> None:
    for parameter in node.children_by_field_name("parameter"):
        _bind_pattern(declarer, declarer.scopes.current, parameter, Origin(), 0)


def entries(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The entries of an object literal are members of the definition that holds it."""
    _entries(declarer, node, is_typed=False)


def typed_entries(declarer: Declarer, node: Node, captures: Captures) -> None:
    _entries(declarer, node, is_typed=True)


def _entries(declarer: Declarer, node: Node, *, is_typed: bool) -> None:
    holder = declarer.scopes.current.symbol
    origins = () if holder == NO_SYMBOL else declarer.drafts[holder].origins
    are_aliases = holder != NO_SYMBOL and not any(it.type for it in origins)
    are_exports = are_aliases and modules.is_the_module(declarer, holder)
    keys.use_keys(declarer, node, is_typed=is_typed, are_exports=are_exports)
    if holder == NO_SYMBOL:
        return
    for entry in node.named_children:
        key = value = entry if entry.type == "shorthand_property_identifier" else None
        if entry.type == "pair":
            key, value = entry.child_by_field_name("key"), entry.child_by_field_name("value")
        if key is None or value is None or not key.type.endswith("property_identifier"):
            continue
        if value.type.endswith("identifier") or modules.required(declarer, value):
            alias = Binding(0, None, Origin(None, value))
            if are_aliases or declarer.text(key) != declarer.text(value):
                declarer.drafts[holder].members.setdefault(declarer.text(key), alias)
        else:
            number = declarer.attach(holder, key, Origin(None, value))
            if number != NO_SYMBOL and declarer.drafts[number].nature == VARIABLE:
                typed = [
                    _step(Origin(it.type, None, it.steps), declarer.text(key))
                    for it in origins
                    if it.type
                ]
                declarer.drafts[number].origins += typed


def assignment(declarer: Declarer, node: Node, captures: Captures) -> None:
    """In TypeScript a variable keeps the type of its first value."""
    _assign(declarer, node, keeps_type=True)


def _assign(declarer: Declarer, node: Node, *, keeps_type: bool) -> None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or value is None:
        return
    if target.type == "identifier":
        declarer.assign(target, value, keeps_type=keeps_type)
    elif target.type == "member_expression" and not modules.export_assigned(declarer, node):
        _extend_definition(declarer, target, modules.final_value(declarer, value))


def declaring_assignment(declarer: Declarer, node: Node, captures: Captures) -> None:
    _assign(declarer, node, keeps_type=False)
    if declarer.source.startswith(b"this", node.start_byte):
        target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        holder = target.child_by_field_name("object") if target is not None else None
        name = target.child_by_field_name("property") if target is not None else None
        if holder is not None and holder.type == "this" and name is not None:
            declarer.assign_field(None, name, Origin(None, value))


def field(declarer: Declarer, node: Node, captures: Captures) -> None:
    if name := node.child_by_field_name("property"):
        declarer.variable(node, {"name": name}, "")


def _extend_definition(declarer: Declarer, target: Node, value: Node) -> None:
    """`a.f = function`, `A.prototype.f = ...` and `A.prototype = {...}` add members."""
    holder, name = target.child_by_field_name("object"), target.child_by_field_name("property")
    if holder is None or name is None:
        return
    path = declarer.text(holder)
    root = path.removesuffix(b".prototype")
    if value.type == "function_expression" and _DOTTED.fullmatch(root):
        _extend_member(declarer, root, name, value)
        return
    binding = look_up(declarer.scopes.current, root, holder.start_byte)
    if binding is None or not binding.term or not binding.is_linked:
        return
    operation, number = declarer.terms.parts(binding.term)
    if operation == IMPORT and root != path and not declarer.scopes.current.in_routine:
        owner = holder.child_by_field_name("object")
        if owner is not None and value.type == "function_expression":
            member = declarer.extend(owner, name, FUNCTION, "method")
            declarer.adopted[value.id] = (member, declarer.terms.apply(INSTANCE, binding.term))
    # A function that replaces a method of a top-level definition, as a test does, defines nothing.
    if operation != SYMBOL or (
        declarer.scopes.current.in_routine and binding in declarer.scopes.top.names.get(root, ())
    ):
        return
    if declarer.text(name) == b"prototype":
        if value.type == "object":
            declarer.adopted[value.id] = (number, None)
    elif value.id in declarer.nameless or path.endswith(b".prototype"):
        declarer.attach(number, name, Origin(None, value))
        for base in declarer.drafts[number].bases[:1]:
            if base.type == "type_annotation":
                declarer.extra_uses.append(
                    (name.start_byte, Origin(base, None, (declarer.text(name),)), AS_KEY)
                )


def _extend_member(declarer: Declarer, path: bytes, name: Node, function: Node) -> None:
    """`a.b.f = function` defines `f`: in `a.b` if this file defines that, or else on its own."""
    scope, at = declarer.scopes.current, name.start_byte
    first, *steps = path.split(b".")
    holder = _defined(declarer, look_up(scope, first, at))
    for step in steps:
        if holder != NO_SYMBOL:
            holder = _defined(declarer, declarer.drafts[holder].members.get(step))
    if holder != NO_SYMBOL and not scope.in_routine:
        declarer.attach(holder, name, Origin(None, function))
    elif function.id not in declarer.adopted:
        # The name stays a use, as the function may replace one that is defined elsewhere.
        whole = path + b"." + declarer.text(name)
        number = declarer.define(
            whole, FUNCTION, "method", at, parent=scope.owner, home=-function.id
        )
        declarer.drafts[number].name = declarer.string(name)
        declarer.adopted[function.id] = (number, None)


def _defined(declarer: Declarer, binding: Binding | None) -> int:
    if binding is None or not binding.term or not binding.is_linked:
        return NO_SYMBOL
    operation, number = declarer.terms.parts(binding.term)
    return number if operation == SYMBOL else NO_SYMBOL


def enumerators(declarer: Declarer, node: Node, captures: Captures) -> None:
    for entry in node.named_children:
        if entry.type != "comment":
            name = entry.child_by_field_name("name") or entry
            declarer.declare(declarer.scopes.current, name, Origin(), 0, kind="field")


def type_parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = first_named(node) if node.type == "infer_type" else node.child_by_field_name("name")
    if name is None:
        return
    text, scope = declarer.claim(name), declarer.scopes.current
    if node.type != "index_signature" and scope.parent is not None:
        limit = node.child_by_field_name("constraint")
        origin = Origin(first_named(limit) if limit is not None else None)
        declarer.bind(scope, text, Binding(0, None, origin))


def labels(declarer: Declarer, node: Node, captures: Captures) -> None:
    for element in node.named_children:
        if element.type in ("required_parameter", "optional_parameter"):
            declarer.claimed.update((element.start_byte, element.start_byte + len("...")))


def bases(declarer: Declarer, node: Node, captures: Captures) -> None:
    for base in node.named_children:
        named = types.unwrapped(declarer, base)
        if named.type not in ("type_arguments", "comment"):
            declarer.base(named, captures, "")
            number = declarer.scopes.current.symbol
            if number != NO_SYMBOL and (props := keys.props_of(declarer, named)):
                declarer.drafts[number].add_hidden(PARAMETER % 0, Origin(props))
                declarer.drafts[number].add_hidden(b"props", Origin(props))


def import_alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    if node.named_child_count < 2:
        return
    name, value = node.named_children[:2]
    declarer.declare(declarer.scopes.current, name, Origin(None, value), name.start_byte)
