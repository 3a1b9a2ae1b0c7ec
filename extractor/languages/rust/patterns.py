"""Parameters, patterns and type parameters: the names that shadow items."""

from thrice.extractor.languages.rust.context import enter
from thrice.extractor.languages.rust.values import first_bound, head_of, value_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of
from thrice.extractor.reading.records import AS_SHORTHAND, AS_VALUE, ELEMENT
from thrice.extractor.reading.scopes import Binding, Origin

_NOTHING = Origin()
_SAME_VALUE = frozenset(
    {"ref_pattern", "mut_pattern", "reference_pattern", "or_pattern", "captured_pattern"}
)
# Methods of options, results and iterators that pass each element to a closure.
_VISITORS = (
    b"map and_then filter filter_map flat_map for_each find find_map any all position inspect"
    b" is_some_and retain take_while skip_while sort_by_key max_by_key min_by_key"
).split()


def _then(origin: Origin, step: int | bytes) -> Origin:
    return origin if origin.value is None else Origin(None, origin.value, (*origin.steps, step))


def _bind(declarer: Declarer, pattern: Node | None, origin: Origin, at: int) -> None:
    pending = [] if pattern is None else [(pattern, origin)]
    while pending:
        node, origin = pending.pop()
        sort = node.type
        if sort in ("identifier", "shorthand_field_identifier"):
            # Only its case tells a constant or a variant from a new name.
            if not declarer.source[node.start_byte : node.start_byte + 1].isupper():
                binding = Binding(at, None, origin)
                declarer.bind(declarer.scopes.current, declarer.claim_local(node), binding)
        elif sort in _SAME_VALUE:
            pending += [(child, origin) for child in node.named_children]
        elif sort == "slice_pattern":
            pending += [(child, _NOTHING) for child in node.named_children]
        elif sort == "tuple_pattern" and (counted := _enumerated(declarer, origin)):
            # A `_` is no named child, so the item is the part that stands last.
            last = node.children[-2]
            pending += [(it, counted if it == last else _NOTHING) for it in children_of(node)]
        elif sort == "tuple_pattern":
            call = None if origin.steps else origin.value
            pending += _positions(node.children[1:], call and call.child_by_field_name("function"))
        elif sort in ("tuple_struct_pattern", "struct_pattern") and node.named_child_count:
            pending += _fields(declarer, node, origin)


def _enumerated(declarer: Declarer, origin: Origin) -> Origin | None:
    """The `item` of each `(index, item)` that `enumerate` yields."""
    call = origin.value if origin.steps == (ELEMENT,) else None
    if call is None or not declarer.source.endswith(b".enumerate()", 0, call.end_byte):
        return None
    callee = call.child_by_field_name("function")
    return Origin(None, callee and callee.child_by_field_name("value"), (ELEMENT,))


def _positions(tokens: list[Node], holder: Node | None) -> list[tuple[Node, Origin]]:
    found, position = [], 0
    for token in tokens:
        if token.type == ",":
            position += 1
        elif token.type == "remaining_field_pattern":
            holder = None
        elif token.is_named:
            found.append((token, _then(Origin(None, holder), b".%d" % position)))
    return found


def _fields(declarer: Declarer, node: Node, origin: Origin) -> list[tuple[Node, Origin]]:
    written, *parts = children_of(node) or [node]
    declarer.roles[written.end_byte] = AS_VALUE
    if node.type == "tuple_struct_pattern":
        if declarer.text(written) in (b"Some", b"Ok"):
            return [(part, _then(origin, ELEMENT)) for part in parts]
        return _positions(node.children[1:], written)
    found = []
    for part in parts:
        name = part.child_by_field_name("name")
        if name is not None:
            field = Origin(None, head_of(written), (b"." + declarer.text(name),))
            role = AS_SHORTHAND if name.type == "shorthand_field_identifier" else AS_VALUE
            declarer.extra_uses.append((name.start_byte, field, role))
            found.append((part.child_by_field_name("pattern") or name, field))
    return found


def bind_parameters(declarer: Declarer, parameters: Node | None, untyped: Origin) -> None:
    for parameter in parameters.named_children if parameters is not None else ():
        if parameter.type == "parameter":
            declared = parameter.child_by_field_name("type")
            origin = _NOTHING if declared is None else value_of_type(declared)
            _bind(declarer, parameter.child_by_field_name("pattern"), origin, 0)
        else:
            _bind(declarer, parameter, untyped, 0)


def block(declarer: Declarer, node: Node, captures: Captures) -> None:
    enter(declarer, node)


def let(declarer: Declarer, node: Node, captures: Captures) -> None:
    declared = node.child_by_field_name("type")
    if declared is None:
        origin = Origin(None, node.child_by_field_name("value"))
    else:
        origin = value_of_type(declared)
    _bind(declarer, node.child_by_field_name("pattern"), origin, node.end_byte)


def condition(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The names of an `if let` last to the end of its first branch."""
    statement = node.parent
    if statement is not None and statement.type == "let_chain":
        statement = statement.parent
    outer, scope = declarer.scopes.current, enter(declarer, node)
    if statement is not None and scope is not None:
        branch = statement.child_by_field_name("consequence") or statement
        scope.end = outer.end if branch.type == "match_pattern" else min(branch.end_byte, outer.end)
        let(declarer, node, captures)


def loop(declarer: Declarer, node: Node, captures: Captures) -> None:
    source = node.child_by_field_name("value")
    if source is not None and enter(declarer, node) is not None:
        origin = Origin(None, source, (ELEMENT,))
        _bind(declarer, node.child_by_field_name("pattern"), origin, source.end_byte)


def arm(declarer: Declarer, node: Node, captures: Captures) -> None:
    guarded = node.child_by_field_name("pattern")
    if guarded is not None and guarded.child_count and enter(declarer, node) is not None:
        match = node.parent
        match = match and match.parent
        origin = Origin(None, match and match.child_by_field_name("value"))
        _bind(declarer, guarded.child(0), origin, 0)


def closure(declarer: Declarer, node: Node, captures: Captures) -> None:
    if enter(declarer, node) is None:
        return
    origin, arguments = _NOTHING, node.parent
    call = arguments.parent if arguments is not None and arguments.type == "arguments" else None
    callee = call and call.child_by_field_name("function")
    method = callee and callee.child_by_field_name("field")
    if callee and method and declarer.text(method) in _VISITORS:
        origin = Origin(None, callee.child_by_field_name("value"), (ELEMENT,))
    bind_parameters(declarer, node.child_by_field_name("parameters"), origin)


def _bounded(declarer: Declarer, node: Node) -> Origin | None:
    bound = first_bound(declarer, node.child_by_field_name("bounds"))
    return None if bound is None else value_of_type(bound)


def type_parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, scope = node.child_by_field_name("name"), declarer.scopes.current
    if name is not None and scope.parent is not None:
        scope.names[declarer.claim_local(name)] = [Binding(0, None, _bounded(declarer, node))]


def predicate(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("left")
    bindings = name and declarer.scopes.current.names.get(declarer.text(name))
    if bindings and bindings[0].origin is None and not bindings[0].is_linked:
        bindings[0].origin = _bounded(declarer, node)
