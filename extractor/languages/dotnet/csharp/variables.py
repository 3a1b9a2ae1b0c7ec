"""Parameters, type parameters and locals: the names that shadow members."""

from thrice.extractor.languages.dotnet.csharp.context import context_of
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK, child_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import ELEMENT, INSTANCE
from thrice.extractor.reading.scopes import Binding, Origin

_NOTHING = Origin()
_VISITING = (
    b"Where Select SelectMany Any All Count First FirstOrDefault Last LastOrDefault Single"
    b" SingleOrDefault OrderBy OrderByDescending ThenBy ThenByDescending GroupBy Sum Min Max MinBy"
    b" MaxBy DistinctBy ToDictionary ForEach Find FindAll RemoveAll TakeWhile SkipWhile Include"
)
# Methods of sequences that pass each element to a lambda.
_VISITORS = frozenset(_VISITING.split())


def origin_of(declared: Node | None, value: Node | None = None) -> Origin:
    if declared is None or declared.type == "implicit_type":
        return Origin(None, value)
    return Origin(None, declared, (INSTANCE,))


def bind_local(declarer: Declarer, name: Node, origin: Origin) -> None:
    binding = Binding(name.start_byte, None, origin)
    declarer.bind(declarer.scopes.current, declarer.claim_local(name).removeprefix(b"@"), binding)


def parameters_in(listed: Node | None) -> list[tuple[Node, Node | None]]:
    """Each name and its type. The grammar puts those of `params` straight into the list."""
    found = []
    for holder in (*listed.named_children, listed) if listed is not None else ():
        name = holder.child_by_field_name("name")
        if (
            name is not None
            and not name.is_missing
            and (holder is listed or holder.type == "parameter")
        ):
            found.append((name, holder.child_by_field_name("type")))
    return found


def bind_parameters(declarer: Declarer, listed: Node | None) -> list[Node | None]:
    """Return their types."""
    parameters = parameters_in(listed)
    for name, declared in parameters:
        bind_local(declarer, name, origin_of(declared))
    return [declared for _, declared in parameters]


def bind_type_parameters(declarer: Declarer, node: Node) -> dict[bytes, Node | None]:
    """Bind each to a value of its first constraint, and return those constraints."""
    listed = child_of_type(node, "type_parameter_list")
    if listed is None:
        return {}
    names = [it.child_by_field_name("name") for it in listed.named_children]
    bounds: dict[bytes, Node | None] = {
        declarer.claim_local(it): None for it in names if it is not None
    }
    for clause in node.named_children:
        if clause.type == "type_parameter_constraints_clause" and clause.named_child_count:
            name, *constraints = clause.named_children
            types = (it.child_by_field_name("type") for it in constraints)
            bounds[declarer.claim(name)] = next((it for it in types if it is not None), None)
    scope = declarer.scopes.current
    for text, bound in bounds.items():
        scope.names[text] = scope.names[text + TYPE_MARK] = [Binding(0, None, origin_of(bound))]
    return bounds


def block(declarer: Declarer, node: Node, captures: Captures) -> None:
    declarer.enter_block(node)


def loop(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, origin = node.child_by_field_name("left"), origin_of(node.child_by_field_name("type"))
    if declarer.enter_block(node) is not None and name is not None and name.type == "identifier":
        if origin.value is None:
            origin = Origin(None, node.child_by_field_name("right"), (ELEMENT,))
        bind_local(declarer, name, origin)


def _visited(declarer: Declarer, node: Node) -> Origin:
    call: Node | None = node
    for _ in ("argument", "argument_list", "invocation_expression"):
        call = call and call.parent
    callee = call and call.child_by_field_name("function")
    method = callee and callee.child_by_field_name("name")
    if callee and method and declarer.text(method).removesuffix(b"Async") in _VISITORS:
        return Origin(None, callee.child_by_field_name("expression"), (ELEMENT,))
    return _NOTHING


def closure(declarer: Declarer, node: Node, captures: Captures) -> None:
    listed = node.child_by_field_name("parameters") or child_of_type(node, "parameter_list")
    scope = declarer.enter_block(node)
    if scope is None:
        return
    context_of(declarer).results[id(scope)] = None
    if listed is not None and listed.type == "implicit_parameter":
        bind_local(declarer, listed, _visited(declarer, node))
    else:
        bind_parameters(declarer, listed)


def local(declarer: Declarer, node: Node, captures: Captures) -> None:
    declared, sort = node.child_by_field_name("type"), node.type
    names, origin = node.children_by_field_name("name"), origin_of(declared)
    if sort.endswith("_clause"):
        names = names or [it for it in node.named_children if it != declared][:1]
        source = next((it.next_sibling for it in node.children if it.type in ("in", "=")), None)
        if declared is None:
            origin = Origin(None, source, () if sort == "let_clause" else (ELEMENT,))
    for name in names:
        if name.type == "identifier":
            bind_local(declarer, name, origin)
