"""Bind Go's variables, constants and parameters."""

from thrice.extractor.languages.go.nodes import Slot
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer, home_of
from thrice.extractor.reading.nodes import Captures, children_of
from thrice.extractor.reading.records import ELEMENT, KEYED
from thrice.extractor.reading.scopes import Binding, Origin


def publish(declarer: Declarer, name: bytes, number: int, at: int = 0) -> None:
    """Bind a definition: for the whole package at the top level, and from `at` on elsewhere."""
    scope, binding = declarer.scopes.current, declarer.binding_of(number, at)
    if name == b"_":
        return
    if scope.parent is None:
        declarer.exports.setdefault(name.decode("utf-8", "replace"), binding)
    else:
        binding.is_hoisted = False
    declarer.bind(scope, name, binding)


def bind_local(declarer: Declarer, name: Node, origin: Origin, at: int) -> None:
    names, text = declarer.scopes.current.names, declarer.claim_local(name)
    # `:=` only assigns to a name that its scope already has.
    if text not in names and text != b"_":
        names[text] = [Binding(at, None, origin, is_hoisted=False)]


def bind_parameters(declarer: Declarer, parameters: list[Slot], at: int) -> None:
    for declaration, name, declared in parameters:
        if name is not None:
            is_variadic = declaration.type == "variadic_parameter_declaration"
            bind_local(declarer, name, Origin(declared, None, (KEYED,) if is_variadic else ()), at)


def _declare(declarer: Declarer, name: Node, origin: Origin, at: int) -> None:
    scope = declarer.scopes.current
    is_closure = origin.value is not None and origin.value.id in declarer.nameless
    if scope.parent is not None and not is_closure:
        bind_local(declarer, name, origin, at)
    elif (text := declarer.claim(name)) not in (b"_", b""):
        number = declarer.define_value(
            text, "variable", name.start_byte, origin, parent=scope.owner, home=home_of(scope)
        )
        publish(declarer, text, number, at)


def _origins(values: list[Node], count: int) -> list[Origin]:
    origins = [Origin(None, value) for value in values[:count]]
    if len(values) == 1 < count and values[0].type == "call_expression":
        # A function keeps its later results as members named by their position.
        callee = values[0].child_by_field_name("function")
        origins += [Origin(None, callee, (b"%d" % position,)) for position in range(1, count)]
    return origins + [Origin()] * (count - len(origins))


def variables(declarer: Declarer, node: Node, captures: Captures) -> None:
    names = [name for name in node.children_by_field_name("name") if name.is_named]
    declared, values = node.child_by_field_name("type"), node.child_by_field_name("value")
    if declared is not None:
        origins = [Origin(declared)] * len(names)
    elif values is None:
        origins = [_repeated(declarer)] * len(names)
    else:
        origins = _origins(children_of(values), len(names))
    for name, origin in zip(names, origins, strict=True):
        _declare(declarer, name, origin, node.end_byte)


def _repeated(declarer: Declarer) -> Origin:
    """A constant with no value repeats the one before it."""
    if declarer.scopes.current.parent is None and declarer.drafts and declarer.drafts[-1].origins:
        return declarer.drafts[-1].origins[0]
    return Origin()


def _declared_names(node: Node) -> list[Node]:
    left = node.child_by_field_name("left")
    if left is None or not any(child.type == ":=" for child in node.children):
        return []
    return children_of(left)


def short_variables(declarer: Declarer, node: Node, captures: Captures) -> None:
    right = node.child_by_field_name("right")
    if node.type == "receive_statement":
        names, values = _declared_names(node), [right] if right else []
    else:
        names, values = children_of(node.child_by_field_name("left")), children_of(right)
    for name, origin in zip(names, _origins(values, len(names)), strict=True):
        if name.type == "identifier":
            _declare(declarer, name, origin, node.end_byte)


def range_variables(declarer: Declarer, node: Node, captures: Captures) -> None:
    # Only a channel gives its contents first. The clause's own form gives the second value.
    origins = Origin(None, node.child_by_field_name("right"), (ELEMENT,)), Origin(None, node)
    for name, origin in zip(_declared_names(node), origins, strict=False):
        bind_local(declarer, name, origin, node.end_byte)


def type_switch(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The variable has the type of each case that names just one."""
    for alias in children_of(node.child_by_field_name("alias"))[:1]:
        name, value = declarer.claim(alias), node.child_by_field_name("value")
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = case.children_by_field_name("type")
                origin = Origin(types[0]) if len(types) == 1 else Origin(None, value)
                at = types[-1].end_byte if types else case.start_byte
                binding = Binding(at, None, origin, is_hoisted=False)
                declarer.bind(declarer.scopes.current, name, binding)
